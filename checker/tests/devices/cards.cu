// Several cards, of which there are eight. cases.cuh explains the comments.
#include <thread>
#include <vector>

#include "cases.cuh"

__constant__ int factor;
__device__ int tally;
__managed__ int total;

__global__ void scale(int* out) { out[threadIdx.x] = factor; }
__global__ void count() {
  ++tally;
  atomicAdd_system(&total, 1);
}

Buffer buffer_on(int device) {
  cudaSetDevice(device);
  return Buffer();
}

CASE(a_thread_for_each) {  // right
  int cards = 0;
  cudaGetDeviceCount(&cards);
  EXPECT(cards == 8);
  std::vector<std::thread> threads(cards);
  for (int card = 0; card < cards; ++card)
    threads[card] = std::thread([card] {
      const Buffer a = buffer_on(card);
      cudaMemcpyToSymbol(factor, &card, sizeof card);
      scale<<<1, n>>>(a);
      cudaPointerAttributes attributes{};
      cudaPointerGetAttributes(&attributes, a);
      EXPECT(attributes.device == card && first_of(a) == card);
    });
  for (std::thread& thread : threads) thread.join();
  cudaGetDevice(&cards);
  EXPECT(cards == 0);
}

CASE(variables_and_limits) {  // right
  for (const int card : {0, 1, 1}) {
    cudaSetDevice(card);
    count<<<1, 1>>>();
    cudaDeviceSynchronize();
  }
  int value = 0;
  cudaMemcpyFromSymbol(&value, tally, sizeof value);
  EXPECT(value == 2 && total == 3);
  size_t before = 0, after = 0, all = 0;
  cudaDeviceSetLimit(cudaLimitStackSize, 4096);
  cudaMemGetInfo(&before, &all);
  const Buffer a = buffer_on(0);
  cudaDeviceGetLimit(&all, cudaLimitStackSize);
  EXPECT(all == 1024);
  cudaSetDevice(1);
  cudaMemGetInfo(&after, &all);
  EXPECT(before == after);
  cudaDeviceReset();
  EXPECT(first_of(a) == 0);
}

CASE(peer_access) {  // right
  const Buffer a = buffer_on(0);
  set<<<1, n>>>(a, 3);
  cudaEvent_t written = nullptr;
  cudaEventCreate(&written);
  cudaEventRecord(written);
  const Buffer b = buffer_on(1);
  int can = 0;
  cudaDeviceCanAccessPeer(&can, 1, 0);
  EXPECT(can == 1 && cudaDeviceEnablePeerAccess(0, 0) == cudaSuccess);
  cudaStreamWaitEvent(nullptr, written);
  add<<<1, n>>>(b, a);
  EXPECT(first_of(b) == 3);
  EXPECT(cudaDeviceDisablePeerAccess(0) == cudaSuccess);
}

CASE(peer_copy_orders_both) {  // right
  const Buffer b = buffer_on(1), c, a = buffer_on(0);
  set<<<1, n, 0, new_stream()>>>(a, 5);
  cudaSetDevice(2);
  cudaMemcpyPeer(b, 1, a, 0, bytes);
  cudaSetDevice(1);
  add<<<1, n>>>(c, b);
  EXPECT(first_of(c) == 5);
}

CASE(uploads_from_one_device) {  // right
  const Buffer b = buffer_on(1), c, a = buffer_on(0);
  const std::vector<int> ones(n, 1);
  cudaMemcpy(b, ones.data(), bytes, cudaMemcpyHostToDevice);
  cudaMemset(c, 0, bytes);
  cudaSetDevice(1);
  add<<<1, n>>>(c, b);
  EXPECT(first_of(c) == 1);
}

CASE(host_memory_from_every_card) {  // right
  const Buffer shared(managed), host(pinned);
  host[0] = 1;
  for (int card = 0; card < 8; ++card) {
    cudaSetDevice(card);
#if CUDART_VERSION >= 13000
    cudaMemPrefetchAsync(shared, bytes, {cudaMemLocationTypeDevice, card}, 0);
#else
    cudaMemPrefetchAsync(shared, bytes, card);
#endif
    add<<<1, n>>>(shared, host);
    cudaDeviceSynchronize();
  }
  EXPECT(shared[0] == 8);
}

CASE(one_graph_on_two_cards) {  // right
  const Buffer b = buffer_on(1), c;
  cudaStream_t far = new_stream();
  const Buffer a = buffer_on(0);
  cudaStream_t near = new_stream();
  cudaStreamBeginCapture(near, cudaStreamCaptureModeGlobal);
  set<<<1, n, 0, near>>>(a, 2);
  order(near, far);
  cudaSetDevice(1);
  cudaMemcpyAsync(b, a, bytes, cudaMemcpyDefault, far);
  add<<<1, n, 0, far>>>(c, b);
  order(far, near);
  cudaSetDevice(0);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t exec = nullptr;
  cudaStreamEndCapture(near, &graph);
  cudaGraphInstantiate(&exec, graph, 0);
  cudaGraphLaunch(exec, near);
  cudaGraphLaunch(exec, near);
  cudaStreamSynchronize(near);
  EXPECT(first_of(c) == 4);
}

__global__ void send(int* cells) {
  cells[1] = 7;
  __threadfence_system();
  atomicExch_system(cells, 1);
}
__global__ void receive(int* cells) {
  while (*static_cast<volatile int*>(cells) == 0) continue;
  __threadfence_system();
  cells[2] = cells[1];
}
__global__ void count_in(int* cell) { atomicAdd(cell, 1); }
__global__ void roomy() {}

CASE(flag_between_cards) {  // right
  const Buffer cells(pinned);
  receive<<<1, 1>>>(cells);
  cudaSetDevice(1);
  send<<<1, 1>>>(cells);
  cudaDeviceSynchronize();
  cudaSetDevice(0);
  cudaDeviceSynchronize();
  EXPECT(cells[2] == 7);
}

CASE(atomics_of_one_card) {  // device-race: atomicAdd_system
  const Buffer cell(managed);
  count_in<<<1, 1>>>(cell);  // here
  cudaSetDevice(1);
  count_in<<<1, 1>>>(cell);  // here
}

CASE(opted_in_on_one_card) {  // shared-needs-opt-in: once for each device
  cudaFuncSetAttribute(roomy, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 16);
  cudaSetDevice(1);
  roomy<<<1, 1, 1 << 16>>>();  // here
}

CASE(devices_swapped) {  // peer-copy-names-wrong-device: destination is on device 0
  const Buffer b = buffer_on(1), a = buffer_on(0);
  cudaMemcpyPeer(b, 0, a, 1, bytes);  // here
}

CASE(wrong_current_device) {  // no-peer-access: runs on device 1, and that memory is on device 0
  const Buffer a = buffer_on(0);
  cudaSetDevice(1);
  set<<<1, n>>>(a, 1);  // here
  EXPECT(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
  cudaSetDevice(0);
  EXPECT(first_of(a) == 0);
}

CASE(access_the_wrong_way) {  // no-peer-access: Peer access goes one way
  const Buffer a = buffer_on(0);
  cudaDeviceEnablePeerAccess(1, 0);
  cudaSetDevice(1);
  set<<<1, n>>>(a, 1);  // here
}

CASE(access_too_late) {  // no-peer-access: cudaDeviceEnablePeerAccess(0, 0) first
  const Buffer a = buffer_on(0);
  cudaSetDevice(1);
  set<<<1, n>>>(a, 1);  // here
  cudaDeviceEnablePeerAccess(0, 0);
}

CASE(pool_needs_its_own_access) {  // no-peer-access: cudaMemPoolSetAccess
  int* p = nullptr;
  cudaMallocAsync(&p, bytes, nullptr);
  cudaDeviceSynchronize();
  cudaMemPool_t pool = nullptr;
  cudaDeviceGetMemPool(&pool, 0);
  const cudaMemAccessDesc access{{cudaMemLocationTypeDevice, 2}, cudaMemAccessFlagsProtReadWrite};
  cudaMemPoolSetAccess(pool, &access, 1);
  cudaSetDevice(2);
  set<<<1, n>>>(p, 1);
  EXPECT(first_of(p) == 1);
  cudaSetDevice(1);
  cudaDeviceEnablePeerAccess(0, 0);
  set<<<1, n>>>(p, 2);  // here
}

CASE(stream_of_another_card) {  // launch-on-another-device: cudaSetDevice(0) before the launch
  cudaStream_t s = new_stream();
  const Buffer b = buffer_on(1);
  set<<<1, n, 0, s>>>(b, 1);  // here
  EXPECT(cudaGetLastError() == cudaErrorInvalidResourceHandle);
}

CASE(event_of_another_card) {  // event-of-another-device: belongs to device 0
  cudaEvent_t event = nullptr;
  cudaEventCreate(&event);
  cudaSetDevice(1);
  EXPECT(cudaEventRecord(event) == cudaErrorInvalidResourceHandle);  // here
}

CASE(timing_across_cards) {  // events-of-two-devices: its own clock
  cudaEvent_t events[2] = {};
  for (const int card : {0, 1}) {
    cudaSetDevice(card);
    cudaEventCreate(&events[card]);
    cudaEventRecord(events[card]);
    cudaDeviceSynchronize();
  }
  float ms = 0;
  cudaEventElapsedTime(&ms, events[0], events[1]);  // here
}

CASE(waits_on_the_wrong_card) {  // host-does-not-wait: cudaSetDevice(1) and then
  const Buffer host(pinned);
  cudaSetDevice(1);
  set<<<1, n>>>(host, 1);  // here
  cudaSetDevice(0);
  cudaDeviceSynchronize();
  EXPECT(host[0] == 0);  // here
}

CASE(copy_does_not_wait) {  // device-race: Devices do not wait for each other
  const Buffer b = buffer_on(1), a = buffer_on(0);
  set<<<1, n>>>(a, 1);  // here
  cudaSetDevice(1);
  cudaMemcpyPeerAsync(b, 1, a, 0, bytes);  // here
  EXPECT(first_of(b) == 0);
}

CASE(constant_on_one_card) {  // variable-set-elsewhere: reads `factor` on device 1
  cudaMemcpyToSymbol(factor, &n, sizeof n);
  const Buffer b = buffer_on(1);
  scale<<<1, n>>>(b);  // here
  EXPECT(first_of(b) == 0);
}

CASE(enabled_twice) {  // peer-access-enabled-twice: does no harm
  cudaDeviceEnablePeerAccess(1, 0);
  EXPECT(cudaDeviceEnablePeerAccess(1, 0) == cudaErrorPeerAccessAlreadyEnabled);  // here
}

CASE(leak_on_another_card) {  // leak: without freeing `p`
  int* p = nullptr;
  cudaSetDevice(7);
  cudaMalloc(&p, bytes);  // here
  cudaSetDevice(0);
  cudaDeviceReset();
}
