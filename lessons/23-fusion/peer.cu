// For ./lab bench. A step reads every particle once and writes it once, and so does a copy.
#include <cstddef>

struct Particle {
  float x, y, z;
  float vx, vy, vz;
};

void copy(const Particle* now, Particle* next, std::size_t n, float /*dt*/, float /*gravity*/,
          float /*keep*/) {
  cudaMemcpyAsync(next, now, n * sizeof(Particle), cudaMemcpyDeviceToDevice);
}
