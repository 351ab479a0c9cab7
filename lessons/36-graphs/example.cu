// A whole program around evolve(), for ./lab debug, sanitize and profile.
#include <cstdio>
#include <vector>

void evolve(const unsigned* in, unsigned* out, unsigned* scratch, unsigned n, unsigned steps,
            unsigned factor);

int main() {
  constexpr unsigned n = 1000;
  constexpr unsigned steps = 10;
  const std::vector<unsigned> ones(n, 1);
  unsigned* in = nullptr;
  unsigned* out = nullptr;
  unsigned* scratch = nullptr;
  for (unsigned** buffer : {&in, &out, &scratch}) cudaMalloc(buffer, n * sizeof(unsigned));
  cudaMemcpy(in, ones.data(), n * sizeof(unsigned), cudaMemcpyHostToDevice);

  // Equal neighbours cancel, so each step only multiplies.
  for (const unsigned shift : {1, 1, 2}) {
    evolve(in, out, scratch, n, steps, 1U << shift);
    unsigned last = 0;
    cudaMemcpy(&last, &out[n - 1], sizeof last, cudaMemcpyDeviceToHost);
    std::printf("The last cell is %u, and should be %u.\n", last, 1U << (shift * steps));
  }
  for (unsigned* buffer : {in, out, scratch}) cudaFree(buffer);
}
