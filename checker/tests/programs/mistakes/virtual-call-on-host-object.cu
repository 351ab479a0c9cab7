// An object with a virtual function is built on the host and copied to the device, where its table
// of functions is still the host's.
#include <cstdio>
#include <cstdlib>
#include <new>
#define CHECK(call)                                            \
  do {                                                         \
    cudaError_t e_ = (call);                                   \
    if (e_ != cudaSuccess) {                                   \
      printf("line %d: %s\n", __LINE__, cudaGetErrorName(e_)); \
      exit(1);                                                 \
    }                                                          \
  } while (0)
struct Tariff {
  __host__ __device__ virtual int price(int units) const = 0;
};
struct Flat : Tariff {
  int rate;
  __host__ __device__ Flat(int r) : rate(r) {}
  __host__ __device__ int price(int units) const override { return rate * units; }
};

__global__ void build(void* place, int rate) { new (place) Flat(rate); }

__global__ void bill(const Tariff* tariff, int* out) {
  out[threadIdx.x] = tariff->price(threadIdx.x);  // FAULT
}

int main() {
  int got[32], *dOut, bad = 0;
  Flat* dTariff;
  CHECK(cudaMalloc(&dTariff, sizeof(Flat)));
  CHECK(cudaMalloc(&dOut, sizeof got));
#ifdef FIXED
  build<<<1, 1>>>(dTariff, 7);
#else
  Flat onHost(7);
  CHECK(cudaMemcpy(dTariff, &onHost, sizeof onHost, cudaMemcpyHostToDevice));  // FAULT
#endif
  bill<<<1, 32>>>(dTariff, dOut);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(got, dOut, sizeof got, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(dTariff));
  CHECK(cudaFree(dOut));
  for (int i = 0; i < 32; i++) bad += got[i] != 7 * i;
  printf("mismatches=%d\n", bad);
  return bad != 0;
}
