// A nearest-neighbour kernel keeps its k best in two per-thread arrays of 16, and is asked for 20.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>
#define CHECK(call)                                            \
  do {                                                         \
    cudaError_t e_ = (call);                                   \
    if (e_ != cudaSuccess) {                                   \
      printf("line %d: %s\n", __LINE__, cudaGetErrorName(e_)); \
      exit(1);                                                 \
    }                                                          \
  } while (0)
#ifdef FIXED
constexpr int ROOM = 32;
#else
constexpr int ROOM = 16;  // FAULT
#endif
constexpr int POINTS = 50, QUERIES = 32;

__global__ void kthNearest(const int* points, int k, int* out) {
  int gap[ROOM], who[ROOM];
  for (int j = 0; j < k; j++) {
    gap[j] = 1 << 30;  // FAULT
    who[j] = -1;       // FAULT
  }
  for (int p = 0; p < POINTS; p++) {
    int d = abs(points[p] - int(threadIdx.x) * 4), j = k - 1;
    if (d >= gap[j]) continue;  // FAULT
    for (; j > 0 && gap[j - 1] > d; j--) {
      gap[j] = gap[j - 1];
      who[j] = who[j - 1];
    }  // FAULT
    gap[j] = d;
    who[j] = p;  // FAULT
  }
  out[threadIdx.x] = who[k - 1];  // FAULT
}

int main() {
  const int k = 20;
  int points[POINTS], got[QUERIES], *dPoints, *dOut, bad = 0;
  for (int p = 0; p < POINTS; p++) points[p] = p * 37 % 131;
  CHECK(cudaMalloc(&dPoints, sizeof points));
  CHECK(cudaMalloc(&dOut, sizeof got));
  CHECK(cudaMemcpy(dPoints, points, sizeof points, cudaMemcpyHostToDevice));
  kthNearest<<<1, QUERIES>>>(dPoints, k, dOut);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(got, dOut, sizeof got, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(dPoints));
  CHECK(cudaFree(dOut));
  for (int q = 0; q < QUERIES; q++) {
    std::vector<std::pair<int, int>> order(POINTS);
    for (int p = 0; p < POINTS; p++) order[p] = {abs(points[p] - q * 4), p};
    std::sort(order.begin(), order.end());
    bad += got[q] != order[k - 1].second;
  }
  puts(bad ? "neighbours differ" : "neighbours match");
  return bad != 0;
}
