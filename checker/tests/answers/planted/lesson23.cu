#include <cuda_fp16.h>

#include "planted.cuh"

struct Particle {
  float position[3], velocity[3];
};

struct Slips {
  bool no_wait, old_velocity, coarse, scattered;
};

// Each warp works alone. It loads straight from `now`, and only its stores go by shared memory.
__global__ void advance(const Particle* now, Particle* next, size_t n, float dt, float gravity,
                        float keep, Slips slips) {
  __shared__ float done[4][32 * 6];
  const size_t lane = threadIdx.x, first = (size_t{blockIdx.x} * 4 + threadIdx.y) * 32;
  float* mine = done[threadIdx.y];
  if (first + lane < n) {
    const Particle p = now[first + lane];
    for (int d = 0; d < 3; ++d) {
      float v = (d == 2 ? -gravity * dt : 0) + keep * p.velocity[d];
      if (slips.coarse) v = __half2float(__float2half(v));
      float at = p.position[d] + dt * (slips.old_velocity ? p.velocity[d] : v);
      if (d == 2 && at < 0) at = -at, v = -v;
      mine[6 * lane + d] = at;
      mine[6 * lane + 3 + d] = v;
    }
  }
  if (!slips.no_wait) __syncwarp();
  for (size_t k = 0; k < 6; ++k) {
    const size_t i = slips.scattered ? 6 * lane + k : 32 * k + lane;
    if (6 * first + i < 6 * n) reinterpret_cast<float*>(next)[6 * first + i] = mine[i];
  }
}

void step(const Particle* now, Particle* next, size_t n, float dt, float gravity, float keep) {
  const Slips slips{
      planted("no-wait"),       // no-wait: race on shared memory
      planted("old-velocity"),  // old-velocity: a wrong particle
      planted("coarse"),        // coarse: a wrong particle
      planted("scattered"),     // scattered: scattered stores
  };
  advance<<<n / 128 + 1, dim3(32, 4)>>>(now, next, n, dt, gravity, keep, slips);
}
