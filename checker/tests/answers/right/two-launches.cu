// passes 00
// The second launch, backwards, needs what blocks of the first wrote that a sample leaves out.
__global__ void k(const float* a, float* s, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) s[i] = a[i];
}
__global__ void k2(const float* b, float* s, int n) {
  int i = n - 1 - (blockIdx.x * blockDim.x + threadIdx.x);
  if (i >= 0) s[i] += b[i];
}
void add(const float* a, const float* b, float* s, size_t n) {
  k<<<n / 1024 + 1, 1024>>>(a, s, n);
  k2<<<n / 128 + 1, 128>>>(b, s, n);
}
