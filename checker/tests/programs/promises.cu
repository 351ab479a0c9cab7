// What the runtime's manual promises. It prints each promise that is broken, and then their number.
#include <atomic>
#include <cstdio>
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

}  // namespace

int main(int argc, char** /*argv*/) {
  if (argc > 1) {
    refusals();
  } else {
    a_copy_within_the_host_is_done_on_return();
    a_host_function_can_be_the_signal();
    registered_memory_is_pinned();
    a_reset_starts_afresh_but_spares_the_pool();
  }
  std::printf("%d broken\n", broken);
}
