// A whole program around step(), for ./lab debug, sanitize and profile.
#include <cstdio>
#include <vector>

struct Particle;
void step(const Particle* now, Particle* next, std::size_t n, float dt, float gravity, float keep);

int main() {
  constexpr std::size_t n = 1000;
  std::vector<float> numbers(6 * n, 1);  // Each is at (1, 1, 1), and that is its velocity too.
  const std::size_t bytes = numbers.size() * sizeof(float);
  Particle* now = nullptr;
  Particle* next = nullptr;
  for (Particle** buffer : {&now, &next}) cudaMalloc(buffer, bytes);
  cudaMemcpy(now, numbers.data(), bytes, cudaMemcpyHostToDevice);

  step(now, next, n, 0.5F, 10, 1);
  cudaMemcpy(numbers.data(), next, bytes, cudaMemcpyDeviceToHost);
  std::printf("The last particle's vz is %g, and should be 4, as it has bounced.\n",
              numbers.back());
  for (Particle* buffer : {now, next}) cudaFree(buffer);
}
