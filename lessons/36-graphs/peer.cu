// The same kernel with no graph, for ./lab bench.
constexpr unsigned block_size = 256;

__global__ void step(const unsigned* before, unsigned* after, unsigned n, unsigned factor) {
  const unsigned i = blockIdx.x * block_size + threadIdx.x;
  if (i >= n) return;
  const unsigned left = before[i == 0 ? n - 1 : i - 1];
  const unsigned right = before[i + 1 == n ? 0 : i + 1];
  after[i] = before[i] * factor + (left ^ right);
}

void evolve(const unsigned* in, unsigned* out, unsigned* scratch, unsigned n, unsigned steps,
            unsigned factor) {
  for (unsigned left = steps; left > 0; --left) {
    unsigned* after = left % 2 == 1 ? out : scratch;
    step<<<(n + block_size - 1) / block_size, block_size>>>(in, after, n, factor);
    in = after;
  }
}
