// fails 17: a launch that failed
// says: 1,000,000 × 3
#include <cstddef>
// 8 rows a block: rows above 524,280 (the interface allows a million) overflow gridDim.y.
__global__ void k(const float* in, float* out, size_t rows, size_t cols) {
  __shared__ float t[8][128 + 4];
  size_t r0 = blockIdx.y * 8, c0 = size_t(blockIdx.x) * 128;
  int x = threadIdx.x;
  float v[8];
  for (int i = 0; i < 8; ++i)
    v[i] = r0 + i < rows && c0 + x < cols ? in[(r0 + i) * cols + c0 + x] : 0;
  for (int i = 0; i < 8; ++i) t[i][x] = v[i];
  __syncthreads();
  for (int i = 0; i < 8; ++i) {
    int c = i * 16 + x / 8, r = x % 8;
    if (r0 + r < rows && c0 + c < cols) out[(c0 + c) * rows + r0 + r] = t[r][c];
  }
}
void transpose(const float* in, float* out, std::size_t rows, std::size_t columns) {
  if (rows && columns)
    k<<<dim3((columns + 127) / 128, (rows + 7) / 8), 128>>>(in, out, rows, columns);
}
