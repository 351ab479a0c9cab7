// Why a call of the runtime, or a launch, returns an error.
#define LAB_CALL_ERROR(id, why, advice) \
  LAB_DIAGNOSTIC(id, finding, "api-error", "{call} failed", \
                 "{call} fails with {error}: " why ".", advice)
#define LAB_LAUNCH_ERROR(id, why, advice) \
  LAB_DIAGNOSTIC(id, finding, "launch-error", "a launch that failed", \
                 "The launch fails with {error}: " why ".", advice)

// Any call.
LAB_CALL_ERROR(null_argument, "a pointer that it needs is null", "")
LAB_CALL_ERROR(unknown_flag, "it has no flag {flags}", "It takes {known}.")
LAB_CALL_ERROR(conflicting_flags, "it cannot take {flags} as its flags",
  "It needs {needed}.")
LAB_CALL_ERROR(unknown_value, "{value} is not a {type} that it takes",
  "Pass one of that type's named values.")
LAB_CALL_ERROR(value_out_of_range, "{what} must be from {least} to {most}, and is given as {value}",
  "")
LAB_CALL_ERROR(no_such_device, "there is no device {device}",
  "Devices count from 0, and cudaGetDeviceCount says how many there are.")
LAB_CALL_ERROR(call_in_host_function, "a stream's host function must make no CUDA call",
  "Let it note what is to be done, and make the call after waiting for the stream.")
LAB_CALL_ERROR(no_such_symbol,
  "that is not a kernel, a __device__ variable or a __constant__ variable",
  "Pass it by its own name: not its address, and not a string.")
LAB_CALL_ERROR(not_a_variable, "that is not a __device__ or __constant__ variable", "")

// Streams and events.
LAB_CALL_ERROR(no_such_stream, "the stream was never created, or has been destroyed", "")
LAB_CALL_ERROR(default_stream_destroyed, "a default stream cannot be destroyed", "")
LAB_CALL_ERROR(no_such_event, "the event was never created, or has been destroyed", "")
LAB_CALL_ERROR(external_event, "that flag is only for a stream that a graph is capturing",
  "Pass 0 for the flags.")
LAB_CALL_ERROR(event_not_recorded, "one of the events has not been recorded", "")
LAB_CALL_ERROR(event_not_timed, "one of the events was created with cudaEventDisableTiming", "")
LAB_CALL_ERROR(elapsed_time_not_ready,
  "nothing has waited for the {which} event, so no time is written",
  "cudaEventRecord only joins a queue. Call cudaEventSynchronize on that event before asking for "
  "the time.")

// Memory.
LAB_CALL_ERROR(out_of_memory, "there is no room for {bytes} more bytes, with {in_use} in use",
  "Check how the size is worked out, and that earlier buffers are freed.")
LAB_CALL_ERROR(not_an_allocation, "the pointer did not come from a CUDA allocation",
  "Memory from new or malloc is freed with delete or free.")
LAB_CALL_ERROR(double_free, "{array} has been freed already",
  "Free each buffer once. An object that frees in its destructor must not be copied.")
LAB_CALL_ERROR(interior_free, "the pointer is not the start of its buffer",
  "Free the very pointer that the allocation gave.")
LAB_CALL_ERROR(mismatched_free, "{array} is of another kind",
  "cudaFree goes with cudaMalloc, and cudaFreeHost with cudaMallocHost.")
LAB_CALL_ERROR(empty_range, "the range is empty", "")
LAB_CALL_ERROR(already_registered, "some of the memory is registered already", "")
LAB_CALL_ERROR(registering_cuda_memory, "{array} came from a CUDA allocation",
  "Only ordinary host memory needs registering. Memory from cudaMallocHost is pinned already.")
LAB_CALL_ERROR(not_registered, "the memory is not registered", "")
LAB_CALL_ERROR(not_pinned, "the memory is not pinned", "")
LAB_CALL_ERROR(not_managed, "the range is not within one buffer from cudaMallocManaged", "")
LAB_CALL_ERROR(no_such_pool, "that is not a memory pool",
  "cudaDeviceGetDefaultMemPool gives the device's own.")
LAB_CALL_ERROR(read_only_attribute, "that attribute can only be read", "")
LAB_CALL_ERROR(obsolete_limit, "this GPU has no such limit", "")
LAB_CALL_ERROR(limit_in_use, "{kernel}, which calls {function}, has been launched already",
  "Set this limit before the first launch of any such kernel.")
LAB_CALL_ERROR(stack_too_large, "a thread's stack can have at most {kilobytes} KB", "")

// Copies and fills. The {end} is the source or the destination.
LAB_CALL_ERROR(null_end, "the {end} is a null pointer", "")
LAB_CALL_ERROR(pitch_below_width, "the {end}'s pitch is less than the width", "")
LAB_CALL_ERROR(freed_end, "the {end} has been freed", "")
LAB_CALL_ERROR(copy_does_not_fit,
  "{bytes} bytes from byte {offset} do not fit in the {end}, which has {size}",
  "Sizes are in bytes: the number of elements times sizeof one.")
LAB_CALL_ERROR(unknown_direction, "the last argument is not a cudaMemcpyKind", "")
LAB_CALL_ERROR(wrong_direction,
  "the direction says that the {end} is on the device, but it is host memory",
  "The destination comes first, then the source; the direction names the source first.")
LAB_CALL_ERROR(wrong_symbol_direction, "the direction is the wrong way round", "")
LAB_CALL_ERROR(memset_of_host_memory, "the destination is host memory",
  "Host memory is filled with std::fill or memset.")

// Kernels.
LAB_CALL_ERROR(occupancy_of_empty_block, "a block needs at least one thread", "")
LAB_CALL_ERROR(shared_limit_too_large,
  "a block can have at most {most} bytes of shared memory, and {kernel} would have {fixed} static "
  "and {dynamic} dynamic",
  "The value is for the dynamic part alone, and for one block: here, 0 to {room}.")

LAB_LAUNCH_ERROR(launch_in_host_function, "a stream's host function must make no CUDA call",
  "Let it note what is to be done, and make the call after waiting for the stream.")
LAB_LAUNCH_ERROR(launch_in_no_stream, "the stream was never created, or has been destroyed", "")
LAB_LAUNCH_ERROR(launch_of_no_kernel, "that is not a kernel",
  "Pass a __global__ function by its own name, not as a string.")
LAB_LAUNCH_ERROR(launch_without_arguments, "{kernel} has parameters, and the list of them is null",
  "Pass an array that holds the address of each argument.")
LAB_LAUNCH_ERROR(unknown_launch_attribute, "a launch has no attribute {value}",
  "Set the id of each of the first numAttrs attributes.")
LAB_LAUNCH_ERROR(empty_grid, "{kernel} is given 0 blocks",
  "A grid needs at least one block. Round the count up, and when there is no work either skip the "
  "launch or launch one block.")
LAB_LAUNCH_ERROR(bad_block_shape, "{kernel} is given blocks of {threads} threads",
  "A block has 1 to {most} threads, at most {depth} along z. The order is "
  "kernel<<<blocks, threads>>>.")
LAB_LAUNCH_ERROR(grid_too_large, "{kernel} is given a grid of {x} x {y} x {z} blocks",
  "A grid has at most 2147483647 blocks along x, and {height} along y and z.")
LAB_LAUNCH_ERROR(over_launch_bounds,
  "{kernel} is given blocks of {threads} threads, but its __launch_bounds__ allow {most}", "")
LAB_LAUNCH_ERROR(frame_too_large,
  "each thread of {kernel} needs {bytes} bytes for its local arrays. The card sets that much aside "
  "for all {threads} threads that it can hold, however few are launched, and has no room for it",
  "Make the arrays smaller, or use one buffer from cudaMalloc, with a part for each thread.")
LAB_LAUNCH_ERROR(too_many_registers,
  "each thread of {kernel} needs {registers} registers, and a block has {available} to share out. "
  "That is enough for {most} threads, and the launch asks for {threads}",
  "Launch more blocks of fewer threads, or keep fewer values alive in each thread. Or put "
  "__launch_bounds__({threads}) before the kernel's name: the compiler then makes do with fewer "
  "registers, and keeps the rest in slower memory.")
LAB_LAUNCH_ERROR(shared_needs_opt_in,
  "{kernel} asks for {dynamic} bytes of dynamic shared memory, and a block gets only {usual} unless "
  "the kernel opts in to more",
  "The third launch argument is for one block, not for the whole grid. If each block does need that "
  "much, call cudaFuncSetAttribute({kernel}, cudaFuncAttributeMaxDynamicSharedMemorySize, "
  "{dynamic}) before the launch.")
LAB_LAUNCH_ERROR(shared_sum_needs_opt_in,
  "{kernel} has {fixed} bytes of static shared memory and asks for {dynamic} of dynamic. Together "
  "they make {total}, and a block gets only {usual} unless the kernel opts in to more",
  "Its __shared__ arrays count towards the limit too. Call cudaFuncSetAttribute({kernel}, "
  "cudaFuncAttributeMaxDynamicSharedMemorySize, {dynamic}) before the launch, or ask for at most "
  "{allowed} bytes.")
LAB_LAUNCH_ERROR(shared_over_opt_in,
  "{kernel} asks for {dynamic} bytes of dynamic shared memory, and cudaFuncSetAttribute has set its "
  "limit to {allowed}",
  "Give cudaFuncSetAttribute at least the launch's third argument. Both count bytes, for one block.")
LAB_LAUNCH_ERROR(shared_over_card,
  "{kernel} asks for {dynamic} bytes of dynamic shared memory, and this GPU can give it at most "
  "{room}, even after cudaFuncSetAttribute",
  "The third launch argument is for one block, not for the whole grid. If each block does need that "
  "much, work on a smaller tile at a time.")
LAB_LAUNCH_ERROR(shared_sum_over_card,
  "{kernel} has {fixed} bytes of static shared memory and asks for {dynamic} of dynamic. Together "
  "they make {total}, and this GPU gives a block at most {most}",
  "Its __shared__ arrays count towards the limit too. Ask for at most {room} bytes, both in "
  "cudaFuncSetAttribute and in the launch.")
LAB_LAUNCH_ERROR(cooperative_grid_too_large,
  "{blocks} blocks must all be on the card at once, and it holds {room}",
  "Size the grid with cudaOccupancyMaxActiveBlocksPerMultiprocessor.")

#undef LAB_CALL_ERROR
#undef LAB_LAUNCH_ERROR
