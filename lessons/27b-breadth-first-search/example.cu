// A whole program around find_levels(), for ./lab debug, sanitize and profile.
#include <cstdio>
#include <vector>

void find_levels(const int* starts, const int* neighbours, std::size_t vertices, std::size_t edges,
                 int source, int* levels, int* scratch);

int* on_device(const std::vector<int>& values) {
  int* buffer = nullptr;
  cudaMalloc(&buffer, values.size() * sizeof(int));
  cudaMemcpy(buffer, values.data(), values.size() * sizeof(int), cudaMemcpyHostToDevice);
  return buffer;
}

int main() {
  constexpr std::size_t vertices = 6;
  constexpr std::size_t edges = 8;
  int* starts = on_device({0, 2, 4, 6, 7, 7, 8});
  int* neighbours = on_device({1, 2, 1, 3, 3, 0, 4, 0});
  int* levels = nullptr;
  int* scratch = nullptr;
  cudaMalloc(&levels, vertices * sizeof(int));
  cudaMalloc(&scratch, (6 * vertices + edges / 8 + 4096) * sizeof(int));

  find_levels(starts, neighbours, vertices, edges, 0, levels, scratch);
  std::vector<int> found(vertices);
  cudaMemcpy(found.data(), levels, vertices * sizeof(int), cudaMemcpyDeviceToHost);
  std::printf("The levels are");
  for (const int level : found) std::printf(" %d", level);
  std::printf(", and should be 0 1 1 2 3 -1.\n");
  for (int* buffer : {starts, neighbours, levels, scratch}) cudaFree(buffer);
}
