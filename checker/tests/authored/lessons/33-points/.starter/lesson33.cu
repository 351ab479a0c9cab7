#include <cstddef>
struct Point {
  float x, y, z;
  int id;
};
struct Polar {
  float length;
  int id;
  unsigned char above;
};
__global__ void k(const Point* in, Polar* out, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i > n) return;
  const Point p = in[i];
  out[i].length = sqrtf(p.x * p.x + p.y * p.y + p.z * p.z);
  out[i].id = p.id;
  out[i].above = p.z > 0;
}
// n is 1 to 2^26.
void measure(const Point* in, Polar* out, std::size_t n) {
  k<<<(n + 255) / 256, 256>>>(in, out, n);
}
