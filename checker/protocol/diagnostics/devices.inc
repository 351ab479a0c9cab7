// Several cards. Why their calls fail is in refusals.inc.
LAB_DIAGNOSTIC(no_peer_access, finding, "invalid-pointer", "memory of another device",
  "{who} {verb} {element}. The kernel runs on device {device}, and that memory is on device "
  "{owner}, to which it has no access.",
  "A kernel runs on the device that is current at its launch, and cudaMalloc takes memory from the "
  "one that is current then. Check the cudaSetDevice before each: every host thread starts with "
  "device 0. If the kernel is meant to reach across, call "
  "cudaDeviceEnablePeerAccess({owner}, 0) first, while device {device} is current.")
LAB_ADVICE(peer_access_one_way,
  "Peer access goes one way: device {owner} may reach device {device}, but not the reverse. If the "
  "kernel is meant to run on device {device}, call cudaDeviceEnablePeerAccess({owner}, 0) before "
  "it, while device {device} is current.")
LAB_ADVICE(pool_access,
  "Memory from cudaMallocAsync is on its stream's device, and cudaDeviceEnablePeerAccess does not "
  "cover it. Launch on device {owner}, or give device {device} access with cudaMemPoolSetAccess.")
LAB_ADVICE(graph_memory_access,
  "cudaDeviceEnablePeerAccess does not cover memory that a graph allocates. Run the kernel on "
  "device {owner}, or name device {device} in the allocation node's accessDescs. A captured "
  "allocation has the access that cudaMemPoolSetAccess had given its pool.")
LAB_ADVICE(variable_access,
  "Each device has its own copy of a __device__ variable, and cudaGetSymbolAddress gives the "
  "current device's. Ask for the address while device {device} is current.")
LAB_DIAGNOSTIC(variable_set_elsewhere, clue, "wrong-result", "a variable set on another device",
  "This kernel reads {array} on device {device}, where nothing has set it. The host set it on "
  "device {owner}.",
  "Each device has its own copy of a __constant__ or __device__ variable, and cudaMemcpyToSymbol "
  "sets only the current device's. Call it once for each device, after cudaSetDevice.")

LAB_DIAGNOSTIC(device_race, finding, "stream-order", "two devices in no fixed order",
  "{work} in a stream of device {device} {verb} {array} while {other} in a stream of device "
  "{other_device} {other_verb} the same bytes.",
  "Devices do not wait for each other, not even in their default streams, and "
  "cudaDeviceSynchronize() waits only for the current one. Record an event after the first and "
  "cudaStreamWaitEvent before the second, or let the host wait for the first.")
LAB_ADVICE(device_scope_atomics,
  "Plain atomics are atomic only among the threads of one device. Between devices, use the system's "
  "scope on both sides, as in atomicAdd_system or cuda::thread_scope_system.")
LAB_ADVICE(opt_in_on_another_device,
  "cudaFuncSetAttribute holds only for the device that is current when it is called, and was called "
  "for another. Call it once for each device, after cudaSetDevice.")
LAB_DIAGNOSTIC(peer_copy_names_wrong_device, note, "api-error", "a peer copy that names the wrong device",
  "This says that the {end} is on device {named}, but it is on device {owner}.",
  "Each pointer is followed by its own device: the destination first, then the source.")
LAB_ADVICE(another_devices_work,
  "That work is in a stream of device {device}, and the host goes on at once. Wait for that stream, "
  "or call cudaSetDevice({device}) and then cudaDeviceSynchronize(), which waits only for the "
  "current device.")
LAB_DIAGNOSTIC(peer_access_enabled_twice, note, "api-error", "peer access that is on already",
  "{call} returns {error}: device {device} can already reach device {peer}.",
  "That does no harm, but the next cudaGetLastError() returns it too.")
