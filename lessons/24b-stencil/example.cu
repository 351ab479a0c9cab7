// A whole program around diffuse(), for ./lab debug, sanitize and profile.
#include <cstdio>
#include <vector>

void diffuse(const float* in, float* out, std::size_t planes, std::size_t rows, std::size_t columns,
             float centre, float around);

int main() {
  constexpr std::size_t side = 40;
  std::vector<float> heat(side * side * side);
  heat[0] = 8;  // One corner is hot.
  const std::size_t bytes = heat.size() * sizeof(float);
  float* in = nullptr;
  float* out = nullptr;
  for (float** buffer : {&in, &out}) cudaMalloc(buffer, bytes);
  cudaMemcpy(in, heat.data(), bytes, cudaMemcpyHostToDevice);

  diffuse(in, out, side, side, side, 0.25F, 0.125F);
  cudaMemcpy(heat.data(), out, bytes, cudaMemcpyDeviceToHost);
  std::printf("The corner is %g and its neighbours are %g, %g and %g. They should be 5, 1, 1, 1.\n",
              heat[0], heat[1], heat[side], heat[side * side]);
  for (float* buffer : {in, out}) cudaFree(buffer);
}
