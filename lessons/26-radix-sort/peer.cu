// CUB's radix sort as an answer to the lesson, for ./lab bench.
#include <cstddef>
#include <cub/device/device_radix_sort.cuh>

void radix_sort(const float* in, std::size_t n, float* out, unsigned* scratch) {
  std::size_t bytes = (2 * n + 65'536) * sizeof *scratch;
  cub::DeviceRadixSort::SortKeys(scratch, bytes, in, out, static_cast<int>(n));
}
