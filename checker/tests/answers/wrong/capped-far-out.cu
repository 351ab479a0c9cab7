// fails 00: elements that no thread writes
// says: a grid that is capped
__global__ void k(const float* a, const float* b, float* s, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) s[i] = a[i] + b[i];
}
void add(const float* a, const float* b, float* s, size_t n) {
  size_t g = (n + 1023) / 1024;
  if (g > 65535) g = 65535;
  k<<<g, 1024>>>(a, b, s, n);
}
