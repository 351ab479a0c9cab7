// A whole program around window_sums(), for ./lab debug, sanitize and profile.
#include <algorithm>
#include <cstdio>

void allocate_on_host(unsigned** buffer, std::size_t n);
void window_sums(const unsigned* in, unsigned* out, std::size_t n, unsigned radius,
                 unsigned* in_on_device, unsigned* out_on_device);

int main() {
  constexpr std::size_t n = 3'000'000;
  constexpr unsigned radius = 2;
  unsigned* in = nullptr;
  unsigned* out = nullptr;
  unsigned* in_on_device = nullptr;
  unsigned* out_on_device = nullptr;
  for (unsigned** buffer : {&in, &out}) allocate_on_host(buffer, n);
  if (in == nullptr || out == nullptr) {
    std::puts("allocate_on_host() gave no memory.");
    return 1;
  }
  for (unsigned** buffer : {&in_on_device, &out_on_device}) cudaMalloc(buffer, n * sizeof *in);
  std::fill_n(in, n, 1);

  window_sums(in, out, n, radius, in_on_device, out_on_device);
  // Only the windows at the two ends of the array are cut short.
  std::printf("%td sums are %u, and %zu should be.\n", std::count(out, out + n, 2 * radius + 1),
              2 * radius + 1, n - 2 * radius);
  cudaDeviceReset();  // Frees the pinned memory too, however it was got.
}
