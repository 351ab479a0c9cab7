// CUB's selection as an answer to the lesson, for ./lab bench.
#include <cstddef>
#include <cub/device/device_select.cuh>

struct IsAbove {
  int limit;
  __device__ bool operator()(int value) const { return value > limit; }
};

void keep_above(const int* in, std::size_t n, int limit, int* out, unsigned* count,
                unsigned long long* scratch) {
  std::size_t bytes = (n / 32 + 1024) * sizeof *scratch;
  cub::DeviceSelect::If(scratch, bytes, in, out, count, static_cast<int>(n), IsAbove{limit});
}
