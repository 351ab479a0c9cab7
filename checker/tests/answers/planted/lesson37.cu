#include <algorithm>
#include <array>

#include "planted.cuh"

// No halos: a card reads its neighbours' rows where they lie.
__global__ void relax(const unsigned* own, const unsigned* above, const unsigned* below,
                      unsigned* to, int rows, int columns) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x, y = i / columns, x = i % columns;
  if (y >= rows) return;
  const unsigned up = y > 0 ? own[i - columns] : above ? above[x] : 0;
  const unsigned down = y + 1 < rows ? own[i + columns] : below ? below[x] : 0;
  to[i] =
      (4 * own[i] + up + down + (x > 0 ? own[i - 1] : 0) + (x + 1 < columns ? own[i + 1] : 0)) / 8;
}

void allocate_plate(unsigned** buffer, size_t n) { cudaMallocManaged(buffer, 4 * n); }

void diffuse(const unsigned* in, unsigned* out, unsigned rows, unsigned columns, unsigned steps,
             unsigned cards) {
  const bool no_wait = planted("no-wait");      // no-wait: in no fixed order
  const bool one_card = planted("one-card");    // one-card: work that is not shared
  const bool in_turn = planted("in-turn");      // in-turn: too little overlap
  const bool leaves = planted("leaves-early");  // leaves-early: a return before
  const int count = one_card ? 1 : int(std::min(cards, rows));
  const auto top = [&](int card) { return rows * card / count; };
  const auto cells = [&](int card) { return (top(card + 1) - top(card)) * columns; };
  // Kept, so that no cudaFree waits.
  static std::array<std::array<unsigned*, 4>, 2> grids{};
  static std::array<size_t, 4> room{};
  static std::array<cudaEvent_t, 4> done{};
  for (int c = 0; c < count; ++c) {
    cudaSetDevice(c);
    if (!done[c]) {
      cudaEventCreate(&done[c]);
      int all = 0;
      cudaGetDeviceCount(&all);
      for (const int other : {c - 1, c + 1})
        if (other >= 0 && other < all) cudaDeviceEnablePeerAccess(other, 0);
    }
    for (int i = 0; i < 2 && room[c] < cells(c); ++i) {
      cudaFree(grids[i][c]);
      cudaMalloc(&grids[i][c], 4 * cells(c));
    }
    room[c] = std::max<size_t>(room[c], cells(c));
    cudaMemcpyAsync(grids[0][c], in + top(c) * columns, 4 * cells(c), cudaMemcpyDefault);
  }
  for (unsigned step = 0; step < steps; ++step) {
    const auto& now = grids[step % 2];
    for (int c = 0; c < count; ++c) {
      cudaSetDevice(c);
      cudaEventRecord(done[c]);
    }
    for (int c = 0; c < count; ++c) {
      cudaSetDevice(c);
      if (c > 0) cudaStreamWaitEvent(nullptr, done[c - 1]);
      if (c + 1 < count && !no_wait) cudaStreamWaitEvent(nullptr, done[c + 1]);
      relax<<<(cells(c) + 127) / 128, 128>>>(now[c],
                                             c > 0 ? now[c - 1] + cells(c - 1) - columns : nullptr,
                                             c + 1 < count ? now[c + 1] : nullptr,
                                             grids[1 - step % 2][c], cells(c) / columns, columns);
      if (in_turn) cudaDeviceSynchronize();
    }
  }
  for (int c = count; c-- > 0;) {
    cudaSetDevice(c);
    cudaMemcpyAsync(out + top(c) * columns, grids[steps % 2][c], 4 * cells(c), cudaMemcpyDefault);
    if (c == 0 || !leaves) cudaDeviceSynchronize();
  }
}
