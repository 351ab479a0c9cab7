// Where a kernel reaches.
LAB_DIAGNOSTIC(out_of_bounds, finding, "out-of-bounds", "out of bounds in {memory}",
  "{who} {verb} {element}{more}, but {array} {extent}.",
  "Check that this very index is tested against the length before it is used: the last block "
  "usually has more threads than there are elements left. In a matrix, test both the row and the "
  "column. A GPU often lets this go unnoticed.")
LAB_DIAGNOSTIC(dynamic_shared_overrun, finding, "out-of-bounds", "out of bounds in shared memory",
  "{who} {verb} {element}{more}, but {array} {extent}. The launch gave it {given}, which is room "
  "for {room} of {each}.",
  "Work out the largest index that a thread can reach here. The launch's third argument must make "
  "room for it.")
LAB_DIAGNOSTIC(local_array_overrun, finding, "out-of-bounds", "out of bounds in local memory",
  "{who} {verb} {element}, but {array} {extent}.",
  "A local array has the size that it was declared with, however many elements are used when the "
  "kernel runs. Declare it large enough for the largest index, or keep the index below {count}. On "
  "a GPU this silently reaches the thread's other arrays.")
LAB_DIAGNOSTIC(outside_local_memory, finding, "out-of-bounds", "out of bounds in local memory",
  "{who} {verb} far outside its local arrays.",
  "The index is wildly wrong. An unsigned index that goes below zero becomes huge.")
LAB_DIAGNOSTIC(wild_index, finding, "out-of-bounds", "out of bounds in {memory}",
  "{who} {verb} far outside every array.",
  "The index is wildly wrong. An unsigned index that goes below zero becomes huge.")
LAB_ADVICE(no_dynamic_size,
  "An `extern __shared__` array gets its size, in bytes, from the third argument of the launch: "
  "kernel<<<blocks, threads, bytes>>>.")
LAB_ADVICE(dynamic_size_in_elements,
  "The launch's third argument counts bytes, not elements. For {bytes} elements, multiply {bytes} "
  "by the size of one, with sizeof.")
LAB_ADVICE(dynamic_size_perhaps_in_elements,
  "Work out the largest index that a thread can reach here. The launch's third argument must make "
  "room for it: if {bytes} was meant as a number of elements, multiply it by the size of one.")
LAB_ADVICE(index_overflowed,
  "The index overflowed 32 bits: {meant} is more than an int can hold, so it became {value}. Use "
  "std::size_t, and convert before the arithmetic, as in std::size_t{{blockIdx.x}} * blockDim.x.")
LAB_ADVICE(index_probably_overflowed,
  "The index is far below zero, and the buffer has more elements than an int can count. So it has "
  "probably overflowed 32 bits: keep it in a std::size_t, on the host too.")
LAB_ADVICE(signed_char_index,
  "The index comes from a signed char, which is negative from 128 up: here it is {value}. If that "
  "stands for {meant}, use unsigned char (and uchar4, not char4). If it is meant to be negative, "
  "test the index before it is used.")
LAB_ADVICE(signed_short_index,
  "The index comes from a signed short, which is negative from 32768 up: here it is {value}. If "
  "that stands for {meant}, use unsigned short. If it is meant to be negative, test the index "
  "before it is used.")
LAB_ADVICE(negative_index,
  "The index is negative. Check what is subtracted from it, and for which threads.")
LAB_ADVICE(vector_tail,
  "A vector access must fit whole. Handle the last few elements one at a time.")
LAB_ADVICE(allocation_in_elements,
  "The size given to an allocation is in bytes: the number of elements times sizeof one.")
LAB_ADVICE(shared_overrun,
  "Work out the largest index that a thread can reach here, and compare it with the array's size. "
  "On a GPU this silently reaches whatever lies next to the array.")
LAB_ADVICE(pitch_in_bytes,
  "The rows of this buffer are {pitch} bytes apart, and the pitch counts bytes, not elements: row "
  "y starts at (char*)pointer + y * pitch. Check that, and that y is tested against the height.")

LAB_DIAGNOSTIC(null_pointer, finding, "invalid-pointer", "null pointer",
  "{who} {verb} through a null pointer.",
  "Check that the pointer was allocated, and that the allocation succeeded.")
LAB_ADVICE(heap_exhausted,
  "A kernel's malloc or new has returned null: it wanted {bytes} bytes, and all threads share one "
  "heap of {limit}, however large the card is. Make the heap larger before the first launch, with "
  "cudaDeviceSetLimit(cudaLimitMallocHeapSize, bytes), or free what is no longer used.")
LAB_ADVICE(heap_perhaps_exhausted,
  "Check that the pointer was allocated. It may be from a kernel's malloc or new, since one has "
  "returned null: it wanted {bytes} bytes, and all threads share one heap of {limit}. If so, make "
  "the heap larger before the first launch, with cudaDeviceSetLimit(cudaLimitMallocHeapSize, bytes).")
LAB_DIAGNOSTIC(host_pointer, finding, "invalid-pointer", "not a device pointer",
  "{who} {verb} address {address}, which is not device memory.",
  "A kernel cannot use memory from new, malloc or std::vector, or a host variable. Allocate with "
  "cudaMalloc and copy the data there. The host gets a __device__ variable's address from "
  "cudaGetSymbolAddress.")
LAB_ADVICE(host_object,
  "The object of this call is in the host's memory. If the function is virtual, copying the object "
  "will not help, since the copy still points to the host's functions. Construct it on the device, "
  "with new or placement new in a kernel, or do without virtual functions.")
LAB_DIAGNOSTIC(host_function_table, finding, "invalid-pointer", "not a device pointer",
  "{who} looks for the function to call at {address}, which is not device memory.",
  "The function pointers must be in device memory, and must point to __device__ functions, whose "
  "addresses the host cannot take. Declare the table __device__, with those functions as its "
  "initial values, or fill it in a kernel.")
LAB_DIAGNOSTIC(host_vtable, finding, "invalid-pointer", "a virtual call on the host's object",
  "{who} looks for the function to call in a table at {address}, which is not device memory.",
  "An object with virtual functions points to a table of them, and one that was constructed on the "
  "host points to the host's table, wherever it is copied. Construct it on the device, with new or "
  "placement new in a kernel, or do without virtual functions.")
LAB_DIAGNOSTIC(use_after_free, finding, "invalid-pointer", "use after free",
  "{who} {verb} {element} that has been freed.",
  "Free a buffer only after the last kernel that uses it.")
LAB_DIAGNOSTIC(write_to_constant, finding, "invalid-pointer", "write to constant memory",
  "{who} {verb} {element}, which is read-only.",
  "Only the host can change constant memory, with cudaMemcpyToSymbol.")
LAB_DIAGNOSTIC(misaligned, finding, "misaligned", "misaligned access",
  "{who} {verb} {bytes} bytes at once, starting at byte {offset} of {array}.",
  "An access of {bytes} bytes must start at a multiple of {bytes}. Casting a pointer to a wider "
  "type does not align it.")
LAB_DIAGNOSTIC(misaligned_local, finding, "misaligned", "misaligned access",
  "{who} {verb} {bytes} bytes at once, starting at byte {offset} of a local array.",
  "An access of {bytes} bytes must start at a multiple of {bytes}, and so must the array: declare "
  "it with alignas({bytes}). Casting a pointer to a wider type does not align it.")
LAB_ADVICE(misaligned_in_library,
  "An access of {bytes} bytes must start at a multiple of {bytes}. This one is inside Thrust or "
  "CUB, so check the pointers and the storage that you give it.")

LAB_DIAGNOSTIC(failed_assertion, finding, "launch-error", "failed assertion",
  "{who} finds that `{text}` is false.",
  "A failed assert ends the kernel, and every later CUDA call fails.")
LAB_DIAGNOSTIC(trap, finding, "launch-error", "the kernel trapped",
  "{who} stops the kernel with a trap.",
  "Besides __trap(), a grid-wide sync() does this in a kernel that was not started with "
  "cudaLaunchCooperativeKernel.")
LAB_DIAGNOSTIC(stack_overflow, finding, "out-of-bounds", "stack overflow",
  "{who} runs out of stack at call depth {depth}. A thread has only {limit} bytes of it, for the "
  "local arrays of the kernel and of every call in progress.",
  "Check that the recursion ends. If it does, write it as a loop, make its local arrays smaller, "
  "or ask for more before the launch, with cudaDeviceSetLimit(cudaLimitStackSize, bytes).")
LAB_DIAGNOSTIC(bad_free, finding, "invalid-pointer", "a bad free in a kernel",
  "{who} frees a pointer that is not from malloc, or is freed already.",
  "In a kernel, free and delete go only with a kernel's own malloc and new, once for each.")
LAB_DIAGNOSTIC(bad_function_pointer, finding, "invalid-pointer", "bad function pointer",
  "{who} calls something that is not a device function.",
  "Take a device function's address in device code, not on the host.")
LAB_DIAGNOSTIC(unknown_format, finding, "api-error", "a format that a kernel's printf lacks",
  "{who} prints with `{text}`, which a GPU does not know. It prints nonsense for that value, or for "
  "those after it.",
  "A kernel's printf has %d, %i, %u, %o and %x, each also with h, l or ll, and %f, %e, %g, %a, %c, "
  "%s and %p. Print a percent sign with %%.")
LAB_ADVICE(format_of_size,
  "A kernel's printf has only the sizes h, l and ll. Cast the value to unsigned long long and print "
  "it with %llu, or to long long with %lld.")
LAB_ADVICE(format_of_char,
  "A kernel's printf has no hh. Leave it out: a char is passed as an int anyway.")
LAB_ADVICE(format_of_long_double,
  "A kernel has no long double, and its printf has no L. Leave that out: %f prints a double.")
LAB_ADVICE(format_with_star,
  "A kernel's printf cannot take the precision as a value. Write it in the format, as in %.3f.")
LAB_DIAGNOSTIC(long_format, finding, "api-error", "a printf with too many values",
  "{who} prints {text} values in one call. A GPU prints nonsense after the first 32.",
  "Split it into several calls.")
