// A kernel steps from row to row of a cudaMallocPitch image by the width, not by the pitch.
#include <cstdio>
#include <cstdlib>
#define CHECK(call)                                            \
  do {                                                         \
    cudaError_t e_ = (call);                                   \
    if (e_ != cudaSuccess) {                                   \
      printf("line %d: %s\n", __LINE__, cudaGetErrorName(e_)); \
      exit(1);                                                 \
    }                                                          \
  } while (0)
constexpr int WIDTH = 100, HEIGHT = 20;

__global__ void invert(unsigned char* image, size_t rowBytes) {
  unsigned char* pixel = image + blockIdx.x * rowBytes + threadIdx.x;  // FAULT
  *pixel = 255 - *pixel;                                               // FAULT
}

int main() {
  unsigned char before[HEIGHT][WIDTH], after[HEIGHT][WIDTH], *dImage;
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++) before[y][x] = (3 * x + 11 * y) % 256;
  size_t pitch;
  CHECK(cudaMallocPitch(&dImage, &pitch, WIDTH, HEIGHT));
  CHECK(cudaMemcpy2D(dImage, pitch, before, WIDTH, WIDTH, HEIGHT, cudaMemcpyHostToDevice));
#ifdef FIXED
  invert<<<HEIGHT, WIDTH>>>(dImage, pitch);
#else
  invert<<<HEIGHT, WIDTH>>>(dImage, WIDTH);  // FAULT
#endif
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy2D(after, WIDTH, dImage, pitch, WIDTH, HEIGHT, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(dImage));
  int bad = 0;
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++) bad += after[y][x] != 255 - before[y][x];
  puts(bad ? "image differs" : "image matches");
  return bad != 0;
}
