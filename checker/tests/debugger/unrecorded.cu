// What nvcc's debug information leaves out: macros, constants and bools.
#include "unrecorded.cuh"

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define LAST COUNT - 1
#define END LAST
#ifndef TILE
#define TILE 16
#endif
#ifdef WIDE
#define LANES 64
#else
#define LANES 32
#endif

constexpr int braced{6};
namespace config {
constexpr int width = 16, height = 2 * LAST;
}
struct Limits {
  static constexpr int width = 9;
};

__device__ __forceinline__ bool negated(bool value) {
  const bool other = !value;
  return other;
}

__global__ void bools(int* out, int n) {
  const int own = int(threadIdx.x);
  const bool both = own > 0 && own < n;
  const bool either = own == 0 ||  // On two lines.
                      own == n;
  const bool passed = negated(own < 2);
  bool later = false;
  later = own > 2;
  bool gathered = own == 0;
  gathered |= own == 2;
  int cell = 2 * END;
  int& alias = cell;
  alias += both + either + passed + later + gathered;
  out[own] = cell + braced + config::width + config::height + Limits::width + TILE + LANES;
}

__global__ void overshoots(unsigned* out) {
  unsigned turn = *out;
  while (turn != 7) {
    turn -= 2;
  }
  *out = turn;
}

int main() {
  unsigned* out = nullptr;
  cudaMalloc(&out, COUNT * sizeof(int));
  bools<<<1, 4>>>(reinterpret_cast<int*>(out), 3);
  cudaMemset(out, 0, sizeof(int));
  overshoots<<<1, 1>>>(out);
  cudaFree(out);
}
