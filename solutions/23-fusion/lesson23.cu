// Lesson 23, solved. Fusion.
#include <cstddef>

struct Particle {
  float x, y, z;     // Its position,
  float vx, vy, vz;  // and its velocity.
};

constexpr unsigned block_size = 256;
constexpr unsigned pairs_each = sizeof(Particle) / sizeof(float2);

// The stages are still three functions, but a particle passes between them in registers.
__device__ void kick(Particle& p, float dt, float gravity, float keep) {
  p.vx *= keep;
  p.vy *= keep;
  p.vz = p.vz * keep - gravity * dt;
}

__device__ void drift(Particle& p, float dt) {
  p.x += p.vx * dt;
  p.y += p.vy * dt;
  p.z += p.vz * dt;
}

__device__ void bounce(Particle& p) {
  if (p.z < 0) {
    p.z = -p.z;
    p.vz = -p.vz;
  }
}

// The block copies up to block_size particles as plain pairs of floats, whoever they belong to, so
// that neighbouring lanes touch neighbouring bytes. 24 is a multiple of 8, so each pair is aligned.
__device__ void copy_together(Particle* to, const Particle* from, unsigned count) {
  for (unsigned k = 0; k < pairs_each; ++k) {
    const unsigned i = k * block_size + threadIdx.x;
    if (i < count * pairs_each) {
      reinterpret_cast<float2*>(to)[i] = reinterpret_cast<const float2*>(from)[i];
    }
  }
}

__global__ void step_all(const Particle* now, Particle* next, std::size_t n, float dt,
                         float gravity, float keep) {
  __shared__ __align__(8) Particle staged[block_size];
  const std::size_t first = std::size_t{blockIdx.x} * block_size;
  const unsigned count = n - first < block_size ? n - first : block_size;

  copy_together(staged, &now[first], count);
  __syncthreads();  // Other threads have fetched this one's particle.
  if (threadIdx.x < count) {
    Particle p = staged[threadIdx.x];
    kick(p, dt, gravity, keep);
    drift(p, dt);
    bounce(p);
    staged[threadIdx.x] = p;
  }
  __syncthreads();  // And others will store it.
  copy_together(&next[first], staged, count);
}

// Writes to `next` the n particles of `now`, one step of time later. Each goes through three
// stages:
//   kick:    its velocity is multiplied by `keep`, and then vz falls by gravity * dt;
//   drift:   its position grows by that new velocity times dt;
//   bounce:  if z is then below 0, both z and vz change sign.
// Both arrays are device memory, aligned as cudaMalloc aligns, and `next` arrives uninitialised.
// n is from 0 to 2^30, and every number is from -1000 to 1000.
void step(const Particle* now, Particle* next, std::size_t n, float dt, float gravity, float keep) {
  const std::size_t blocks = (n + block_size - 1) / block_size;
  if (blocks == 0) return;
  step_all<<<blocks, block_size>>>(now, next, n, dt, gravity, keep);
}
