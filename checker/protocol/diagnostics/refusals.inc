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
LAB_ADVICE(more_devices,
  "Devices count from 0, and cudaGetDeviceCount says how many there are. The simulator has one, "
  "unless --gpus N asks for more.")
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
LAB_CALL_ERROR(default_pool_destroyed, "a device's default pool cannot be destroyed", "")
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

// Several devices.
LAB_CALL_ERROR(event_of_another_device,
  "the event belongs to device {owner}, and the stream to device {device}",
  "An event belongs to the device that was current when it was created, and is recorded only in "
  "that device's streams. Create one for each device. Any device's stream may wait for it.")
LAB_CALL_ERROR(events_of_two_devices, "one event belongs to device {first}, and the other to device {last}",
  "Each device has its own clock. Time each with its own pair of events, or all of them with the "
  "host's clock.")
LAB_CALL_ERROR(own_peer, "device {device} cannot be its own peer",
  "Name another device. Peer access is from the current device to the one that is named.")
LAB_CALL_ERROR(peer_access_not_enabled, "device {device} has no peer access to device {peer}",
  "Disable it while the same device is current as when it was enabled.")

// Capture.
LAB_CALL_ERROR(capture_of_default_stream, "the default stream cannot be captured",
  "Capture a stream from cudaStreamCreate, and give that stream to every launch and Async call.")
LAB_CALL_ERROR(already_capturing, "the stream is being captured already",
  "End that capture first. A stream that has waited for a captured event is part of its capture.")
LAB_CALL_ERROR(not_capturing, "the stream is not being captured",
  "Pass the stream that cudaStreamBeginCapture was given, before its capture has ended.")
LAB_CALL_ERROR(wait_in_capture, "a stream is being captured, so its work is recorded and does not run",
  "There is nothing to wait for yet. Wait after cudaGraphLaunch instead. A Thrust algorithm waits "
  "by itself, unless it returns no result and is given thrust::cuda::par_nosync.on(stream).")
LAB_CALL_ERROR(unsafe_in_capture, "a stream is being captured, and a graph cannot record this call",
  "Make the call before cudaStreamBeginCapture or after cudaStreamEndCapture.")
LAB_CALL_ERROR(allocation_in_capture, "a stream is being captured, and a graph cannot record this call",
  "Allocate before the capture and free after the last launch, or use cudaMallocAsync and "
  "cudaFreeAsync in the stream. Where Thrust allocates, use CUB with scratch memory of your own.")
LAB_CALL_ERROR(unsafe_in_others_capture,
  "another thread is capturing a stream with cudaStreamCaptureModeGlobal, which forbids this call "
  "in every thread",
  "If the two threads' work is separate, begin the capture with cudaStreamCaptureModeThreadLocal.")
LAB_CALL_ERROR(device_wait_in_others_capture, "another thread is capturing one of the device's streams",
  "Wait only for this thread's own stream, and let the other begin its capture with "
  "cudaStreamCaptureModeThreadLocal.")
LAB_CALL_ERROR(not_capturable, "the stream is being captured, and a graph cannot record this call",
  "{instead}")
LAB_CALL_ERROR(default_stream_in_capture,
  "it uses the default stream, which would have to wait for a stream that is being captured",
  "Work that belongs in the graph needs an Async call that names the captured stream. Do anything "
  "else before cudaStreamBeginCapture or after cudaStreamEndCapture.")
LAB_CALL_ERROR(captured_event, "the event was last recorded in a capture",
  "Such an event only marks a dependency within that capture, and no launch of the graph records "
  "it. To wait for the graph or to time it, record events around cudaGraphLaunch. For one inside "
  "the graph, use cudaEventRecordWithFlags with cudaEventRecordExternal.")
LAB_CALL_ERROR(capture_isolation,
  "the stream is being captured, and the event was recorded outside the capture",
  "A stream joins a capture by waiting for an event recorded in it, and must do so before its own "
  "work. To follow work outside the graph, wait for the event before cudaGraphLaunch, or pass "
  "cudaEventWaitExternal.")
LAB_CALL_ERROR(capture_merge, "the stream and the event belong to two different captures",
  "For one graph, begin the capture in one stream only. Others join it by waiting for an event "
  "that is recorded there.")
LAB_CALL_ERROR(capture_unjoined, "another stream has captured work that this one does not wait for",
  "Join each stream back before the end: record an event after its last work, and "
  "cudaStreamWaitEvent for it in the stream that began the capture.")
LAB_CALL_ERROR(capture_unmatched, "the capture began in another stream",
  "End it in the stream that cudaStreamBeginCapture was given.")
LAB_CALL_ERROR(capture_wrong_thread, "another thread began the capture",
  "End it in that thread, or begin it with cudaStreamCaptureModeRelaxed.")
LAB_CALL_ERROR(graph_in_capture, "the graph is still being captured",
  "Call cudaStreamEndCapture first.")

// Graphs.
LAB_CALL_ERROR(no_such_object, "the {object} was never created, or has been destroyed", "")
LAB_CALL_ERROR(node_of_another_graph, "a node that it is given is not in that graph",
  "A clone, and each new capture, has nodes of its own.")
LAB_CALL_ERROR(node_not_instantiated,
  "the node was not in the graph from which this executable graph was instantiated",
  "Keep that graph, and name its node, even after cudaGraphExecUpdate.")
LAB_CALL_ERROR(wrong_node_type, "it does not apply to a node of this type: {type}",
  "cudaGraphGetNodes gives nodes of every type, and cudaGraphNodeGetType tells them apart.")
LAB_CALL_ERROR(repeated_dependency, "the same dependency is given twice", "")
LAB_CALL_ERROR(own_dependency, "a node cannot depend on itself", "")
LAB_CALL_ERROR(no_such_dependency, "the graph has no such dependency", "")
LAB_CALL_ERROR(graph_cycle, "the graph's dependencies form a cycle, so some nodes could never start",
  "In cudaGraphAddDependencies, the first list has the nodes that must run first.")
LAB_CALL_ERROR(child_graph_destroyed, "the graph belongs to a child node, and ends with it", "")
LAB_CALL_ERROR(bad_parameter, "{what}", "")
LAB_CALL_ERROR(graph_has_memory_nodes, "a graph that allocates or frees memory cannot {what}", "")
LAB_CALL_ERROR(not_graph_memory, "a graph can free only memory that a graph allocates",
  "Free other memory outside the graph, after its last launch.")
LAB_CALL_ERROR(graph_memory_absent, "{array} is allocated by a graph, and does not exist now",
  "It exists from a launch of that graph until it is freed, which the graph itself may do.")
LAB_CALL_ERROR(graph_memory_still_held, "the graph allocates {array}, which its last launch left allocated",
  "Free it between launches or in the graph, or instantiate the graph with "
  "cudaGraphInstantiateFlagAutoFreeOnLaunch.")
LAB_CALL_ERROR(update_impossible, "{why}",
  "An update can change the nodes' parameters, but not the graph's shape. Instantiate the graph "
  "again instead.")
LAB_CALL_ERROR(file_not_written, "it cannot write {path}", "")

// Kernels.
LAB_CALL_ERROR(occupancy_of_empty_block, "a block needs at least one thread", "")
LAB_CALL_ERROR(shared_limit_too_large,
  "a block can have at most {most} bytes of shared memory, and {kernel} would have {fixed} static "
  "and {dynamic} dynamic",
  "The value is for the dynamic part alone, and for one block: here, 0 to {room}.")

LAB_LAUNCH_ERROR(launch_in_host_function, "a stream's host function must make no CUDA call",
  "Let it note what is to be done, and make the call after waiting for the stream.")
LAB_LAUNCH_ERROR(launch_in_no_stream, "the stream was never created, or has been destroyed", "")
LAB_LAUNCH_ERROR(launch_on_another_device,
  "the stream belongs to device {owner}, and the current device is {device}",
  "A stream belongs to the device that was current when it was created. Call "
  "cudaSetDevice({owner}) before the launch, or use a stream created on device {device}.")
LAB_LAUNCH_ERROR(launch_outside_capture,
  "it goes to the default stream, which would have to wait for a stream that is being captured",
  "To put the kernel in the graph, name the captured stream: kernel<<<blocks, threads, 0, "
  "stream>>>. Otherwise launch it before the capture or after it.")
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
