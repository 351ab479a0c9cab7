// Lesson 23. Fusion. Read README.md first, then run: ./lab check 23
#include <cstddef>

struct Particle {
  float x, y, z;     // Its position,
  float vx, vy, vz;  // and its velocity.
};
static_assert(sizeof(Particle) == 24, "The caller's particles are 24 bytes apart.");

constexpr unsigned block_size = 256;

__device__ std::size_t thread_index() { return std::size_t{blockIdx.x} * block_size + threadIdx.x; }

__global__ void kick(const Particle* now, Particle* next, std::size_t n, float dt, float gravity,
                     float keep) {
  const std::size_t i = thread_index();
  if (i >= n) return;
  Particle p = now[i];
  p.vx *= keep;
  p.vy *= keep;
  p.vz = p.vz * keep - gravity * dt;
  next[i] = p;
}

__global__ void drift(Particle* particles, std::size_t n, float dt) {
  const std::size_t i = thread_index();
  if (i >= n) return;
  Particle& p = particles[i];
  // TODO: This is to fetch x, y, z and vx with one load. At which byte does particle 1 begin?
  const float4 first = *reinterpret_cast<const float4*>(&p);
  p.x = first.x + first.w * dt;
  p.y = first.y + p.vy * dt;
  p.z = first.z + p.vz * dt;
}

__global__ void bounce(Particle* particles, std::size_t n) {
  const std::size_t i = thread_index();
  if (i >= n) return;
  Particle& p = particles[i];
  if (p.z < 0) {
    p.z = -p.z;
    p.vz = -p.vz;
  }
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
  // TODO: How often does each particle travel between memory and a multiprocessor?
  kick<<<blocks, block_size>>>(now, next, n, dt, gravity, keep);
  drift<<<blocks, block_size>>>(next, n, dt);
  bounce<<<blocks, block_size>>>(next, n);
}
