// fails 17b: out of bounds in global memory
__global__ void turn(const unsigned* in, unsigned* out, int height, int width) {
  const int row = blockIdx.y * 32 + threadIdx.y;
  const int column = blockIdx.x * 32 + threadIdx.x;
  if (row < height && column < width)
    out[column * height + height - 1 - row] = in[row * width + column];
}

void turn_clockwise(const unsigned* in, unsigned* out, size_t height, size_t width) {
  turn<<<dim3((width + 31) / 32, (height + 31) / 32), dim3(32, 32)>>>(in, out, height, width);
}
