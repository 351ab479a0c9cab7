// A kernel prints a size_t with %zu, which a card's printf does not know.
#include <cstdio>
__global__ void report(size_t n) {
#ifdef FIXED
  printf("n=%llu next=%d\n", (unsigned long long)n, 5);
#else
  printf("n=%zu next=%d\n", n, 5);  // FAULT
#endif
}
int main() {
  report<<<1, 1>>>(257);
  return cudaDeviceSynchronize();
}
