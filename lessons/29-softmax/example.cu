// A whole program around softmax(), for ./lab debug, sanitize and profile.
#include <cmath>
#include <cstdio>
#include <vector>

void softmax(const float* in, float* out, std::size_t rows, std::size_t columns);

int main() {
  constexpr std::size_t rows = 4;
  constexpr std::size_t columns = 1000;
  // The first half of each row is masked, and the rest are equal.
  std::vector<float> scores(rows * columns);
  for (std::size_t i = 0; i < scores.size(); ++i)
    scores[i] = i % columns < columns / 2 ? -INFINITY : 100;
  const std::size_t bytes = scores.size() * sizeof(float);
  float* in = nullptr;
  float* out = nullptr;
  for (float** buffer : {&in, &out}) cudaMalloc(buffer, bytes);
  cudaMemcpy(in, scores.data(), bytes, cudaMemcpyHostToDevice);

  softmax(in, out, rows, columns);
  float last = 0;
  cudaMemcpy(&last, &out[rows * columns - 1], sizeof last, cudaMemcpyDeviceToHost);
  std::printf("The last element is %g, and should be %g.\n", last, 2.0 / columns);
  for (float* buffer : {in, out}) cudaFree(buffer);
}
