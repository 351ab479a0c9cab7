// fails 24b: a wrong cell
// Wrong: a thread takes the first of its 128 planes for the box's wall.
#include <cstddef>

__global__ void march(const float* in, float* out, int planes, int rows, int columns, float centre,
                      float around) {
  const int area = rows * columns, first = blockIdx.y * 128, i = blockIdx.x * 256 + threadIdx.x;
  if (i >= area) return;
  const int x = i % columns, y = i / columns;
  float here = in[first * area + i], before = here;
  for (int z = first; z < min(first + 128, planes); ++z) {
    const float* cell = in + z * area + i;
    const float after = z + 1 < planes ? cell[area] : here;
    out[z * area + i] =
        centre * here +
        around * (before + after + (x > 0 ? cell[-1] : here) + (x + 1 < columns ? cell[1] : here) +
                  (y > 0 ? cell[-columns] : here) + (y + 1 < rows ? cell[columns] : here));
    before = here;
    here = after;
  }
}

void diffuse(const float* in, float* out, std::size_t planes, std::size_t rows, std::size_t columns,
             float centre, float around) {
  if (planes * rows * columns == 0) return;
  const dim3 grid((rows * columns + 255) / 256, (planes + 127) / 128);
  march<<<grid, 256>>>(in, out, planes, rows, columns, centre, around);
}
