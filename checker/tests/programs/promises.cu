// What the runtime's manual promises. It prints each promise that is broken, and then their number.
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <mutex>
#include <string_view>
#include <thread>
#include <vector>

namespace {

int broken = 0;

void expect(bool kept, const char* promise) {
  if (!kept) std::printf("broken: %s\n", promise), ++broken;
}
#define EXPECT(promise) expect(promise, #promise)

__device__ int seven = 7;
__device__ int zero;
__global__ void set(int* value) { *value = seven = zero = 1; }

void a_copy_within_the_host_is_done_on_return() {
  int* pinned = nullptr;
  cudaMallocHost(&pinned, 2 * sizeof(int));
  pinned[0] = 5;
  cudaMemcpyAsync(pinned + 1, pinned, sizeof(int), cudaMemcpyHostToHost);
  EXPECT(pinned[1] == 5);
  cudaFreeHost(pinned);
}

void a_host_function_can_be_the_signal() {
  int* pinned = nullptr;
  cudaMallocHost(&pinned, sizeof(int));
  const auto signal = [](void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; };
  for (int turn = 0; turn < 3; ++turn) {
    std::atomic<bool> done = false;
    *pinned = 0;
    set<<<1, 1>>>(pinned);
    cudaLaunchHostFunc(nullptr, signal, &done);
    while (!done) continue;
    EXPECT(*pinned == 1);
  }
  cudaFreeHost(pinned);
}

void registered_memory_is_pinned() {
  std::vector<int> values(4096);
  cudaPointerAttributes attributes{};
  EXPECT(cudaHostRegister(values.data(), 4096, cudaHostRegisterMapped) == cudaSuccess);
  cudaPointerGetAttributes(&attributes, &values[1023]);
  EXPECT(attributes.type == cudaMemoryTypeHost);
  cudaHostUnregister(values.data());
  cudaPointerGetAttributes(&attributes, &values[1023]);
  EXPECT(attributes.type == cudaMemoryTypeUnregistered);
}

void a_reset_starts_afresh_but_spares_the_pool() {
  int* pooled = nullptr;
  unsigned flags = 0;
  cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync);
  cudaGetDeviceFlags(&flags);
  EXPECT((flags & cudaDeviceScheduleMask) == cudaDeviceScheduleBlockingSync);
  cudaDeviceSetLimit(cudaLimitStackSize, 4096);
  cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20);
  cudaMallocAsync(&pooled, sizeof(int), nullptr);
  set<<<1, 1>>>(pooled);
  cudaDeviceReset();
  int value = 0;
  cudaMemcpyFromSymbol(&value, seven, sizeof value);
  EXPECT(value == 7);
  cudaMemcpyFromSymbol(&value, zero, sizeof value);
  EXPECT(value == 0);
  std::size_t bytes = 0;
  cudaDeviceGetLimit(&bytes, cudaLimitStackSize);
  EXPECT(bytes == 1024);
  cudaDeviceGetLimit(&bytes, cudaLimitMallocHeapSize);
  EXPECT(bytes == 8 << 20);
  EXPECT(cudaFree(pooled) == cudaSuccess);
}

__global__ void add_one(int* value) { ++*value; }

// `take_turns` must call its argument twice, in two threads, one after the other.
template <class TakeTurns>
void threads_can_hand_over(TakeTurns take_turns) {
  int* value = nullptr;
  cudaMallocHost(&value, sizeof(int));
  *value = 0;
  take_turns([&] {
    cudaStream_t stream = nullptr;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    add_one<<<1, 1, 0, stream>>>(value);
    cudaStreamSynchronize(stream);
  });
  EXPECT(*value == 2);
  cudaFreeHost(value);
}

void threads_can_hand_over_by_any_means() {
  threads_can_hand_over([](auto job) {
    std::mutex mutex;
    const auto locked = [&] {
      const std::lock_guard lock(mutex);
      job();
    };
    std::thread other(locked);
    locked();
    other.join();
  });
  threads_can_hand_over([](auto job) {
    std::promise<void> done;
    std::thread other([&] { done.get_future().wait(), job(); });
    job();
    done.set_value();
    other.join();
  });
  threads_can_hand_over([](auto job) {
    std::atomic<bool> done = false;
    std::thread other([&] { job(), done = true; });
    while (!done) continue;
    job();
    other.join();
  });
}

__device__ __noinline__ int descend(int depth) {
  constexpr int words = 17;
  volatile int scratch[words];
  scratch[depth % words] = depth;
  return depth == 0 ? 0 : 3 * descend(depth - 1) + scratch[depth % words];
}
__global__ void recurse(int depth) { zero = descend(depth); }

__global__ void fill_a_huge_array(int count) {
  volatile int values[150000];
  for (int i = 0; i < count; ++i) values[i] = i;
  zero = values[count / 2];
}

void a_launch_keeps_the_stack_that_it_had() {
  cudaDeviceSetLimit(cudaLimitStackSize, 8192);
  recurse<<<1, 1>>>(20);
  cudaDeviceSetLimit(cudaLimitStackSize, 1024);
  EXPECT(cudaDeviceSynchronize() == cudaSuccess);
}

// It holds more values than a thread of a full block has registers.
__global__ void stir(unsigned* out, int rounds) {
  constexpr int words = 96;
  unsigned state[words];
#pragma unroll
  for (int i = 0; i < words; ++i) state[i] = (threadIdx.x + i) * (threadIdx.x ^ (i * 977U));
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int i = 0; i < words; ++i) state[i] = state[i] * 33 + (state[(i + 41) % words] >> 3);
  }
  unsigned digest = 0;
#pragma unroll
  for (const unsigned word : state) digest ^= word;
  if (out) *out = digest;
}

void registers_limit_a_block() {
  cudaFuncAttributes attributes{};
  cudaFuncGetAttributes(&attributes, stir);
  EXPECT(attributes.numRegs > 96 && attributes.numRegs <= 128);
  EXPECT(attributes.maxThreadsPerBlock == 512);
  int blocks = 0;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, stir, 256, 0);
  EXPECT(blocks == 2);
  stir<<<1, 512>>>(nullptr, 1);
  EXPECT(cudaGetLastError() == cudaSuccess);
}

void a_blocking_launch_gives_its_own_error() {
  setenv("CUDA_LAUNCH_BLOCKING", "1", 1);
  add_one<<<1, 1>>>(nullptr);
  EXPECT(cudaGetLastError() == cudaErrorIllegalAddress);
  EXPECT(cudaGetLastError() == cudaSuccess);
  EXPECT(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
}

// Each of these is a finding too.
void refusals() {
  std::vector<int> values(4096);
  cudaStream_t stream = nullptr;
  cudaEvent_t event = nullptr;
  void* buffer = nullptr;
  EXPECT(cudaStreamCreateWithFlags(&stream, cudaEventDisableTiming) == cudaErrorInvalidValue);
  EXPECT(cudaEventCreateWithFlags(&event, 1 << 10) == cudaErrorInvalidValue);
  EXPECT(cudaMallocManaged(&buffer, 4, cudaMemAttachSingle) == cudaErrorInvalidValue);
  EXPECT(cudaMalloc3D(nullptr, {1, 1, 1}) == cudaErrorInvalidValue);
  EXPECT(cudaMemcpy3D(nullptr) == cudaErrorInvalidValue);
  cudaHostRegister(&values[1024], 4096, cudaHostRegisterDefault);
  EXPECT(cudaHostRegister(values.data(), 4100, 0) == cudaErrorHostMemoryAlreadyRegistered);
  cudaHostUnregister(&values[1024]);
}

void refusals_of_settings() {
  constexpr cudaError_t invalid = cudaErrorInvalidValue;
  int value = 0;
  std::size_t size = 0;
  cudaMemPool_t pool = nullptr;
  EXPECT(cudaDeviceGetAttribute(&value, cudaDeviceAttr(0), 0) == invalid);
  EXPECT(cudaDeviceCanAccessPeer(&value, 0, 99) == cudaErrorInvalidDevice);
  EXPECT(cudaDeviceGetDefaultMemPool(&pool, 99) == cudaErrorInvalidDevice);
  EXPECT(cudaDeviceGetMemPool(&pool, 99) == invalid);
  EXPECT(cudaMemPoolTrimTo(nullptr, 0) == invalid);
  EXPECT(cudaChooseDevice(&value, nullptr) == invalid);
  EXPECT(cudaSetDeviceFlags(256) == invalid);
  EXPECT(cudaSetDeviceFlags(cudaDeviceScheduleSpin | cudaDeviceScheduleYield) == invalid);
  EXPECT(cudaDeviceSetCacheConfig(cudaFuncCache(4)) == invalid);
  EXPECT(cudaDeviceGetLimit(&size, cudaLimit(11)) == invalid);
  EXPECT(cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, 256) == invalid);
  EXPECT(cudaFuncSetAttribute(set, cudaFuncAttribute(0), 0) == invalid);
  EXPECT(cudaFuncSetAttribute(set, cudaFuncAttributePreferredSharedMemoryCarveout, 101) == invalid);
  EXPECT(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&value, set, 32, 0, 2) == invalid);
}

__device__ void* block;
__global__ void use_heap() { block = malloc(4); }

void refusals_of_work() {
  constexpr cudaError_t invalid = cudaErrorInvalidValue;
  cudaEvent_t event = nullptr;
  void* buffer = nullptr;
  EXPECT(cudaEventCreateWithFlags(&event, cudaEventInterprocess) == invalid);
  cudaEventCreate(&event);
  EXPECT(cudaStreamWaitEvent(nullptr, event, 2) == invalid);
  EXPECT(cudaEventRecordWithFlags(event, nullptr, 1) == cudaErrorIllegalState);
  EXPECT(cudaMallocManaged(&buffer, 4, 0) == invalid);
  cudaMallocHost(&buffer, 64);
  EXPECT(cudaHostRegister(buffer, 64, 0) == invalid);
  cudaFreeHost(buffer);
  cudaMallocManaged(&buffer, 64);
#if CUDART_VERSION >= 13000
  const cudaMemLocation absent{cudaMemLocationTypeDevice, 99};
#else
  const int absent = 99;
#endif
  EXPECT(cudaMemAdvise(buffer, 64, cudaMemAdviseSetPreferredLocation, absent) == invalid);
  cudaFree(buffer);
  use_heap<<<1, 1>>>();
  EXPECT(cudaDeviceSynchronize() == cudaSuccess);
  EXPECT(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20) == invalid);
  fill_a_huge_array<<<1, 1>>>(2);
  EXPECT(cudaGetLastError() == invalid);
  stir<<<1, 513>>>(nullptr, 1);
  EXPECT(cudaGetLastError() == cudaErrorLaunchOutOfResources);
  EXPECT(cudaDeviceSynchronize() == cudaSuccess);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view part = argc > 1 ? argv[1] : "";
  if (part == "refusals") {
    refusals();
    refusals_of_settings();
    refusals_of_work();
  } else if (part == "blocking") {
    a_blocking_launch_gives_its_own_error();
  } else {
    a_copy_within_the_host_is_done_on_return();
    a_host_function_can_be_the_signal();
    registered_memory_is_pinned();
    threads_can_hand_over_by_any_means();
    registers_limit_a_block();
    a_launch_keeps_the_stack_that_it_had();
    a_reset_starts_afresh_but_spares_the_pool();
  }
  std::printf("%d broken\n", broken);
}
