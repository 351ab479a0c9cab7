// fails 16b: elements that no thread reads
// says: more than an int or an unsigned can count
// Wrong: the long-row kernel works out where its row starts in 32 bits.
#include <cstddef>

__global__ void short_rows(const float* in, float* out, std::size_t rows, std::size_t columns,
                           unsigned width) {
  const std::size_t row = (std::size_t{blockIdx.x} * 256 + threadIdx.x) / width;
  const unsigned lane = threadIdx.x % width;
  float sum = 0;
  if (row < rows) {
    for (std::size_t c = lane; c < columns; c += width) sum += in[row * columns + c];
  }
  for (unsigned stride = width / 2; stride > 0; stride /= 2)
    sum += __shfl_down_sync(0xffffffff, sum, stride, width);
  if (row < rows && lane == 0) out[row] = sum;
}

__global__ void long_rows(const float* in, float* out, unsigned columns) {
  const unsigned row = blockIdx.x;
  float sum = 0;
  for (std::size_t c = blockIdx.y * 256 + threadIdx.x; c < columns; c += gridDim.y * 256)
    sum += in[row * columns + c];
  for (unsigned stride = 16; stride > 0; stride /= 2)
    sum += __shfl_down_sync(0xffffffff, sum, stride);
  if (threadIdx.x % 32 == 0) atomicAdd(&out[row], sum);
}

void row_sums(const float* in, float* out, std::size_t rows, std::size_t columns) {
  if (columns <= 1024) {
    unsigned width = 1;
    while (width < 32 && width < columns) width *= 2;
    short_rows<<<(rows * width + 255) / 256, 256>>>(in, out, rows, columns, width);
  } else {
    cudaMemsetAsync(out, 0, rows * sizeof(float));
    long_rows<<<dim3(rows, (columns + 8191) / 8192), 256>>>(in, out, columns);
  }
}
