// fails 33b: a wrong element
// Wrong: the product is rounded before the bias is added, which shows only where the two cancel.
#include <cuda_bf16.h>

#include <cstddef>

using Number = __nv_bfloat16;

__global__ void dots(const Number* a, const Number* b, const Number* bias, Number* c,
                     std::size_t count, std::size_t inner, std::size_t columns) {
  std::size_t at = std::size_t{blockIdx.x} * 256 + threadIdx.x;
  if (at >= count) return;
  const Number* row = a + at / columns * inner;
  const Number* weights = b + at % columns * inner;
  float sum = 0;
  for (std::size_t k = 0; k < inner; ++k) sum += float(row[k]) * float(weights[k]);
  Number product = sum;
  float x = float(product) + float(bias[at % columns]);
  c[at] = x / (1 + expf(-x));
}

void layer(const Number* a, const Number* b, const Number* bias, Number* c, std::size_t rows,
           std::size_t inner, std::size_t columns) {
  dots<<<(rows * columns + 255) / 256, 256>>>(a, b, bias, c, rows * columns, inner, columns);
}
