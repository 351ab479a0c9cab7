// Mistakes of host code that no call refuses.
LAB_DIAGNOSTIC(leak, finding, "leak", "memory that is never freed",
  "The program ends without freeing {array}, of {bytes} bytes.",
  "Call {free} after its last use, on every path.")
LAB_DIAGNOSTIC(repeated_leak, finding, "leak", "memory that is never freed",
  "This line allocates {array} {times} times, {bytes} bytes in all, and none is freed.",
  "Call {free} after its last use, on every path.")
LAB_DIAGNOSTIC(callers_memory_freed, finding, "invalid-pointer", "the caller's memory was freed",
  "This frees {array}, which belongs to the caller.",
  "Free only what you allocated. cudaDeviceReset() frees everything.")
LAB_DIAGNOSTIC(endless_host_loop, finding, "timeout", "a loop on the host that never ends",
  "This line has given the GPU work thousands of times in one call, and has not stopped.",
  "Check that each turn of the loop around it brings the end closer. A count that is divided and "
  "rounded up stops at 1, not at 0.")
LAB_DIAGNOSTIC(launch_too_long, finding, "limit", "too large to simulate",
  "{kernel}, with {blocks} blocks of {threads} threads, would take about {billions} billion warp "
  "instructions. The limit is {limit} billion.",
  "Try a smaller problem: most mistakes show at any size. --patience N multiplies the limit, and "
  "--gpu uses a real card.")

// Work in no fixed order.
LAB_DIAGNOSTIC(stream_race, finding, "stream-order", "two streams in no fixed order",
  "{work} {verb} {array} while {other} in another stream {other_verb} the same bytes.",
  "Streams do not wait for each other. Use one stream for both, or record an event after the first "
  "and cudaStreamWaitEvent before the second.")
LAB_ADVICE(non_blocking_stream,
  "Streams do not wait for each other. Use one stream for both, or record an event after the first "
  "and cudaStreamWaitEvent before the second. A non-blocking stream does not wait for the default "
  "stream either.")
LAB_DIAGNOSTIC(host_thread_race, finding, "stream-order", "two streams in no fixed order",
  "{work} {verb} {array} while {other}, which another host thread put in another stream, "
  "{other_verb} the same bytes.",
  "If the two threads' jobs are separate, give each its own part of the memory. If one needs the "
  "other's result, the first must wait for its stream and only then let the second go on: by "
  "ending and being joined, or by unlocking a mutex. A sleep does not order them.")
LAB_DIAGNOSTIC(upload_in_flight, finding, "stream-order", "an upload that may not have arrived",
  "{work} in a non-blocking stream {verb} {array}, but the bytes that this copy sends there may "
  "still be on their way.",
  "A copy from ordinary host memory returns once the driver has taken the bytes, before they reach "
  "the GPU, and a non-blocking stream does not wait for the default stream. Copy with "
  "cudaMemcpyAsync in the stream that uses them, or call cudaDeviceSynchronize() after the copy.")
LAB_DIAGNOSTIC(use_before_allocation, finding, "stream-order", "a buffer that may not exist yet",
  "{work} {verb} {array}, but does not wait for its cudaMallocAsync, in another stream.",
  "cudaMallocAsync returns the address at once, but the memory comes in the stream's own time. Use "
  "that stream, or record an event after the allocation and cudaStreamWaitEvent for it.")
LAB_DIAGNOSTIC(host_does_not_wait, finding, "stream-order", "the host does not wait",
  "The host {verb} {element} without waiting for {other} that {other_verb} it.",
  "A launch or an Async copy only joins a queue, and the host goes on at once. Wait first, with "
  "cudaDeviceSynchronize(), cudaStreamSynchronize() or an event.")
LAB_ADVICE(another_threads_work,
  "Another host thread queued that work, so waiting for this thread's own stream does not cover it. "
  "Give each thread its own part of the memory, or let the other wait for its stream before this "
  "one goes on.")
LAB_DIAGNOSTIC(exit_without_waiting, finding, "stream-order", "the program ends without waiting",
  "This kernel prints, but the program ends before anything has waited for it, so its output can "
  "be lost.",
  "A launch only joins a queue. Call cudaDeviceSynchronize() before main() returns.")

// Copies that overrun the host's memory.
LAB_DIAGNOSTIC(host_heap_overrun, finding, "out-of-bounds", "a copy past the end of host memory",
  "This copy {verb} {bytes} bytes of host memory, from byte {offset} of {array}, which has only "
  "{size}.",
  "The runtime does not know where host memory ends, so with a real GPU this goes unnoticed, or "
  "crashes later. Give the buffer room for all that is copied, or copy less. Copies and malloc "
  "count in bytes; new and std::vector count in elements.")
LAB_DIAGNOSTIC(host_variable_overrun, finding, "out-of-bounds",
  "a copy past the end of host memory",
  "This copy {verb} {bytes} bytes of host memory, from byte {offset} of {array}, which has only "
  "{size}.",
  "The runtime does not know where host memory ends, so with a real GPU this goes unnoticed, or "
  "crashes later. Give {array} room for all that is copied, or copy less. If it is a pointer or a "
  "std::vector, pass the pointer itself or its data(), not its address.")
LAB_DIAGNOSTIC(host_stack_overrun, finding, "out-of-bounds", "a copy past the end of host memory",
  "This copy {verb} {bytes} bytes of a local variable on the host, which cannot have more than "
  "{size}.",
  "The runtime does not know where host memory ends, so with a real GPU this goes unnoticed, or "
  "crashes later. Give the variable room for all that is copied, or copy less. If it is a pointer "
  "or a std::vector, pass the pointer itself or its data(), not its address.")
LAB_ADVICE(host_rows,
  "What {array} holds is pointers, as a float** or a vector of vectors does. The rows lie elsewhere, "
  "each on its own, and a copy does not follow pointers. Keep the matrix in one flat array, indexed "
  "by row * width + column, or copy it row by row.")
LAB_ADVICE(host_pitch,
  "The copy has {rows} rows of {width} bytes, which it takes to start {pitch} bytes apart on the "
  "host. The host's pitch is the length in bytes of its own rows, not the pitch that "
  "cudaMallocPitch gave. If that is right, the host's array needs room for all the rows.")

// Pitched rows that are taken to have no gaps. Each is only a clue where right code might do it.
#define LAB_PITCH_ERROR(id, message, advice) \
  LAB_DIAGNOSTIC(id, finding, "uninitialized", "the pitch is ignored", message, advice) \
  LAB_DIAGNOSTIC(id##_perhaps, clue, "wrong-result", "the pitch seems to be ignored", message, advice)
LAB_PITCH_ERROR(kernel_ignores_pitch,
  "The kernel writes into the padding between the rows of {array}, and nothing beyond row {row}. "
  "The copy then takes later rows too.",
  "The rows have {row_bytes} bytes, but start {pitch} bytes apart. Step from row to row by the "
  "pitch, not by the width: row y starts at (char*)pointer + y * pitch.")
LAB_PITCH_ERROR(copy_ignores_pitch,
  "This copies {bytes} bytes of {array} in one piece. That takes the padding between its rows, and "
  "nothing beyond row {row}.",
  "The rows have {row_bytes} bytes, but start {pitch} bytes apart. Use cudaMemcpy2D, and give it "
  "the pitch from cudaMallocPitch as the source's.")
#undef LAB_PITCH_ERROR

// A memset that cannot mean what it says.
LAB_DIAGNOSTIC(memset_value_too_wide, clue, "wrong-result", "a memset sets bytes, not elements",
  "The value {value} does not fit in a byte, so this sets every byte to {byte}. That makes each "
  "int {as_int}, and each float {as_float}.",
  "Only 0, and -1 in integers, come out the same at any width. For another value, fill the array "
  "with a small kernel or thrust::fill.")
LAB_DIAGNOSTIC(memset_read_as_elements, clue, "wrong-result", "a memset sets bytes, not elements",
  "This sets every byte of {array} to {byte}. A kernel then reads it {width} bytes at a time, and "
  "each such value is {became}, not {value}.",
  "Only 0, and -1 in integers, come out the same at any width. For another value, fill the array "
  "with a small kernel or thrust::fill.")
LAB_DIAGNOSTIC(memset_copied_to_host, clue, "wrong-result", "a memset sets bytes, not elements",
  "This sets every byte of {array} to {byte}. That makes each int {as_int}, and each float "
  "{as_float}, not {value}.",
  "Only 0, and -1 in integers, come out the same at any width. For another value, fill the array "
  "with a small kernel or thrust::fill.")
LAB_DIAGNOSTIC(memset_arguments_swapped, clue, "wrong-result", "a memset's arguments seem swapped",
  "This gives {value} as the value, and {bytes} as the number of bytes to set.",
  "The value comes before the size: cudaMemset(pointer, value, bytes).")
