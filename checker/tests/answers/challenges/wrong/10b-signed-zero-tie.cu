// fails 10b: a wrong index
// says: the lowest index wins
// Wrong: the packed key ranks 0 above -0, though they tie.
#include <algorithm>
#include <cmath>
#include <cstddef>

using Key = unsigned long long;

// Larger values get larger keys, and so do lower indices.
__device__ Key pack(float value, unsigned index) {
  const unsigned bits = __float_as_uint(value);
  return Key{bits >> 31 ? ~bits : bits | 0x80000000u} << 32 | ~index;
}

__global__ void find(const float* __restrict__ in, unsigned n, Key* winner) {
  float best = -INFINITY;
  unsigned where = 0;
  const auto meet = [&](float value, unsigned index) {
    if (value > best) best = value, where = index;
  };
  const unsigned first = blockIdx.x * blockDim.x + threadIdx.x;
  for (unsigned i = first; i < n / 4; i += gridDim.x * blockDim.x) {
    const float4 v = reinterpret_cast<const float4*>(in)[i];
    meet(v.x, 4 * i), meet(v.y, 4 * i + 1), meet(v.z, 4 * i + 2), meet(v.w, 4 * i + 3);
  }
  if (const unsigned i = n / 4 * 4 + first; i < n) meet(in[i], i);
  Key key = pack(best, where);
  for (int mask = 16; mask > 0; mask /= 2) key = max(key, __shfl_xor_sync(0xffffffff, key, mask));
  if (threadIdx.x % 32 == 0) atomicMax(winner, key);
}

__global__ void unpack(const Key* winner, std::size_t* out) {
  *out = ~static_cast<unsigned>(*winner);
}

void argmax(const float* in, std::size_t n, std::size_t* out, unsigned long long* scratch) {
  const unsigned blocks = std::min<std::size_t>(n / 2048 + 1, 528);
  cudaMemsetAsync(scratch, 0, sizeof(Key));
  find<<<blocks, 512>>>(in, static_cast<unsigned>(n), scratch);
  unpack<<<1, 1>>>(scratch, out);
}
