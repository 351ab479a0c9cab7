// passes 24b
// A thread marches through 16 planes, and loads its four neighbours within each from memory.
#include <cstddef>

constexpr int width = 32;
constexpr int height = 8;
constexpr int run = 16;

__global__ void march(const float* in, float* out, int planes, int rows, int columns, float centre,
                      float around, unsigned across, unsigned down) {
  const int x = static_cast<int>(blockIdx.x % across * width + threadIdx.x);
  const int y = static_cast<int>(blockIdx.x / across % down * height + threadIdx.y);
  const int first = static_cast<int>(blockIdx.x / across / down) * run;
  if (x >= columns || y >= rows) return;
  const auto place = [=](int plane, int row, int column) {
    return (static_cast<std::size_t>(plane) * rows + row) * columns + column;
  };

  float before = in[place(max(first - 1, 0), y, x)];
  float here = in[place(first, y, x)];
  for (int z = first; z < min(first + run, planes); ++z) {
    const float after = in[place(min(z + 1, planes - 1), y, x)];
    const float sum = before + after + in[place(z, max(y - 1, 0), x)] +
                      in[place(z, min(y + 1, rows - 1), x)] + in[place(z, y, max(x - 1, 0))] +
                      in[place(z, y, min(x + 1, columns - 1))];
    out[place(z, y, x)] = centre * here + around * sum;
    before = here;
    here = after;
  }
}

void diffuse(const float* in, float* out, std::size_t planes, std::size_t rows, std::size_t columns,
             float centre, float around) {
  const auto across = static_cast<unsigned>((columns + width - 1) / width);
  const auto down = static_cast<unsigned>((rows + height - 1) / height);
  const auto deep = static_cast<unsigned>((planes + run - 1) / run);
  const unsigned blocks = across * down * deep;
  if (blocks == 0) return;
  march<<<blocks, dim3(width, height)>>>(in, out, static_cast<int>(planes), static_cast<int>(rows),
                                         static_cast<int>(columns), centre, around, across, down);
}
