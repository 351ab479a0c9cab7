// Lesson 37. Several GPUs. Read README.md first, then run: ./lab check 37
#include <algorithm>
#include <cstddef>
#include <vector>

constexpr unsigned block_size = 256;

// One step for `count` rows. The rows just above and just below them must be there to read.
__global__ void spread(const unsigned* before, unsigned* after, unsigned count, unsigned columns) {
  const unsigned i = blockIdx.x * block_size + threadIdx.x;
  if (i >= count * columns) return;
  const unsigned* cell = before + i;
  const unsigned left = i % columns == 0 ? 0 : cell[-1];
  const unsigned right = i % columns == columns - 1 ? 0 : cell[1];
  after[i] = (4 * *cell + left + right + *(cell - columns) + *(cell + columns)) / 8;
}

// One card's rows, twice: a step reads one grid and writes the other. In each, rows 1 to `rows` are
// its own, and rows 0 and rows + 1 are the halo.
struct Strip {
  int card;
  unsigned first;  // Its row 1 is this row of the whole plate.
  unsigned rows;
  unsigned columns;
  unsigned* grids[2] = {};

  unsigned* row(unsigned step, unsigned r) const { return grids[step % 2] + r * columns; }
  std::size_t bytes(unsigned count) const { return sizeof(unsigned) * count * columns; }
};

// Takes `count` of a strip's rows, from row r on, through this step. Its card must be current.
void launch(const Strip& strip, unsigned step, unsigned r, unsigned count, cudaStream_t stream) {
  const unsigned blocks = (count * strip.columns + block_size - 1) / block_size;
  spread<<<blocks, block_size, 0, stream>>>(strip.row(step, r), strip.row(step + 1, r), count,
                                            strip.columns);
}

// Gives each card its rows of `in`, with their halo, and waits until they are there.
std::vector<Strip> deal(const unsigned* in, unsigned rows, unsigned columns, unsigned cards) {
  std::vector<Strip> strips;
  cards = std::min(cards, rows);  // So that no strip is empty.
  for (unsigned card = 0; card < cards; ++card) {
    const unsigned first = rows * card / cards;
    const unsigned end = rows * (card + 1) / cards;
    Strip strip{static_cast<int>(card), first, end - first, columns};
    cudaSetDevice(strip.card);
    for (unsigned*& grid : strip.grids) {
      cudaMalloc(&grid, strip.bytes(strip.rows + 2));
      cudaMemset(grid, 0, strip.bytes(strip.rows + 2));  // Beyond the plate, a halo stays 0.
    }
    const unsigned from = first == 0 ? 0 : first - 1;
    cudaMemcpy(strip.row(0, from + 1 - first), in + from * columns,
               strip.bytes(std::min(end + 1, rows) - from), cudaMemcpyDefault);
    cudaDeviceSynchronize();
    strips.push_back(strip);
  }
  return strips;
}

// Copies each card's rows to `out` once its work is done, waits for that, and frees its grids.
void collect(const std::vector<Strip>& strips, unsigned steps, unsigned* out) {
  for (const Strip& strip : strips) {
    cudaSetDevice(strip.card);
    cudaDeviceSynchronize();
    cudaMemcpy(out + strip.first * strip.columns, strip.row(steps, 1), strip.bytes(strip.rows),
               cudaMemcpyDefault);
    cudaDeviceSynchronize();
  }
  for (const Strip& strip : strips) {
    for (unsigned* grid : strip.grids) cudaFree(grid);
  }
  cudaSetDevice(0);
}

// Sets *buffer to room for n cells that the host can read and write. `in` and `out` come from here.
void allocate_plate(unsigned** buffer, std::size_t n) {
  cudaMallocManaged(buffer, n * sizeof(unsigned));
}

// `in` is a plate of rows x columns temperatures, each below 2^28, stored row after row. In one
// step, every cell becomes (4 * itself + its four neighbours) / 8, rounded down, with 0 for a
// neighbour beyond the edge. Writes the plate after `steps` steps to `out`, using cards 0 to
// cards - 1, and returns when all their work is done. Each side is from 1 to 100,000, with at most
// 2^22 cells in all. steps is from 1 to 100, and cards from 1 to 4.
void diffuse(const unsigned* in, unsigned* out, unsigned rows, unsigned columns, unsigned steps,
             unsigned cards) {
  const std::vector<Strip> strips = deal(in, rows, columns, cards);
  for (unsigned step = 0; step < steps; ++step) {
    // TODO: On which card does each of these kernels run?
    for (const Strip& strip : strips) {
      launch(strip, step, 1, strip.rows, nullptr);
    }
    // TODO: The cards stand idle during these copies. Let the rows travel while kernels run.
    for (std::size_t i = 1; i < strips.size(); ++i) {
      const Strip& upper = strips[i - 1];
      const Strip& lower = strips[i];
      cudaMemcpyPeer(lower.row(step + 1, 0), lower.card, upper.row(step + 1, upper.rows),
                     upper.card, upper.bytes(1));
      cudaMemcpyPeer(upper.row(step + 1, upper.rows + 1), upper.card, lower.row(step + 1, 1),
                     lower.card, lower.bytes(1));
    }
  }
  collect(strips, steps, out);
}
