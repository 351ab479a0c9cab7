// Lesson 37, solved. Several GPUs.
#include <algorithm>
#include <cstddef>
#include <set>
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
  cudaStream_t edges = nullptr;   // For its first and last row, and their copies.
  cudaStream_t middle = nullptr;  // For the rest.
  cudaEvent_t edges_done = nullptr;
  cudaEvent_t middle_done = nullptr;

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

// Without this, a copy between the two goes through the host.
void connect(const Strip& strip, const Strip& neighbour) {
  static std::set<std::pair<int, int>> connected;  // Access stays on, and asking twice is an error.
  if (!connected.insert({strip.card, neighbour.card}).second) return;
  int is_possible = 0;
  cudaDeviceCanAccessPeer(&is_possible, strip.card, neighbour.card);
  if (is_possible != 0) cudaDeviceEnablePeerAccess(neighbour.card, 0);
}

// Queues one step of one strip. `above` and `below` are null at the ends of the plate.
void queue_step(const Strip& strip, const Strip* above, const Strip* below, unsigned step) {
  cudaSetDevice(strip.card);
  // The edges need the neighbours' rows, and overwrite halos that the neighbours were reading.
  if (above) cudaStreamWaitEvent(strip.edges, above->edges_done);
  if (below) cudaStreamWaitEvent(strip.edges, below->edges_done);
  cudaStreamWaitEvent(strip.edges, strip.middle_done);
  cudaStreamWaitEvent(strip.middle, strip.edges_done);

  // The edges go first, so that they travel while the middle is worked out.
  launch(strip, step, 1, 1, strip.edges);
  if (strip.rows > 1) launch(strip, step, strip.rows, 1, strip.edges);
  if (strip.rows > 2) launch(strip, step, 2, strip.rows - 2, strip.middle);
  const auto send = [&](unsigned r, const Strip& to, unsigned halo) {
    cudaMemcpyPeerAsync(to.row(step + 1, halo), to.card, strip.row(step + 1, r), strip.card,
                        strip.bytes(1), strip.edges);
  };
  if (above) send(1, *above, above->rows + 1);
  if (below) send(strip.rows, *below, 0);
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
  std::vector<Strip> strips = deal(in, rows, columns, cards);
  const auto above = [&](const Strip& s) { return &s == &strips.front() ? nullptr : &s - 1; };
  const auto below = [&](const Strip& s) { return &s == &strips.back() ? nullptr : &s + 1; };
  for (Strip& strip : strips) {
    cudaSetDevice(strip.card);  // Streams and events belong to the card that is current.
    for (cudaStream_t* stream : {&strip.edges, &strip.middle}) cudaStreamCreate(stream);
    for (cudaEvent_t* event : {&strip.edges_done, &strip.middle_done}) {
      cudaEventCreateWithFlags(event, cudaEventDisableTiming);
    }
    if (above(strip)) connect(strip, *above(strip));
    if (below(strip)) connect(strip, *below(strip));
  }

  for (unsigned step = 0; step < steps; ++step) {
    // All are recorded before any of this step is queued, so each marks the end of the step before.
    for (const Strip& strip : strips) {
      cudaEventRecord(strip.edges_done, strip.edges);
      cudaEventRecord(strip.middle_done, strip.middle);
    }
    for (const Strip& strip : strips) queue_step(strip, above(strip), below(strip), step);
  }

  collect(strips, steps, out);
  for (const Strip& strip : strips) {
    for (cudaStream_t stream : {strip.edges, strip.middle}) cudaStreamDestroy(stream);
    for (cudaEvent_t event : {strip.edges_done, strip.middle_done}) cudaEventDestroy(event);
  }
}
