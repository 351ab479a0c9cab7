// passes 17
// Most of its blocks have nothing to do, and the rest take their tiles diagonally.
__global__ void t(const float* in, float* out, size_t R, size_t C) {
  __shared__ float s[32][33];
  size_t by = blockIdx.x, bx = (blockIdx.x + blockIdx.y) % gridDim.x;
  size_t r0 = by * 32, c0 = bx * 32;
  if (r0 >= R || c0 >= C) return;
  for (int j = threadIdx.y; j < 32; j += 8)
    if (r0 + j < R && c0 + threadIdx.x < C) s[j][threadIdx.x] = in[(r0 + j) * C + c0 + threadIdx.x];
  __syncthreads();
  for (int j = threadIdx.y; j < 32; j += 8)
    if (c0 + j < C && r0 + threadIdx.x < R)
      out[(c0 + j) * R + r0 + threadIdx.x] = s[threadIdx.x][j];
}
void transpose(const float* in, float* out, size_t R, size_t C) {
  if (!R || !C) return;
  unsigned g = ((R > C ? R : C) + 31) / 32;
  t<<<dim3(g, g), dim3(32, 8)>>>(in, out, R, C);
}
