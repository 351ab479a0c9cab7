// Indices that are out of bounds for different reasons. The argument names one.
#include <cstddef>
#include <string_view>

constexpr std::size_t huge = std::size_t{5} << 30;  // Bytes, of which few are ever touched.

template <class Index>
__global__ void look_up(const void* in, int* table) {
  table[static_cast<const Index*>(in)[threadIdx.x]] = 1;
}
__global__ void second_of_four(const void* in, int* table) {
  const char4 four = *static_cast<const char4*>(in);
  table[four.y] = four.x + four.z + four.w;
}
__global__ void byte_of_word(const void* in, int* table) {
  table[static_cast<signed char>(*static_cast<const unsigned*>(in) >> 8)] = 1;
}
__global__ void top_of_word(const void* in, int* table) {
  table[*static_cast<const int*>(in) >> 24] = 1;
}
__global__ void by_prmt(const void* in, int* table) {
  int index = 0;
  asm("prmt.b32 %0, %1, 0, 0x9991;" : "=r"(index) : "r"(*static_cast<const int*>(in)));
  table[index] = 1;
}
__global__ void by_bfe(const void* in, int* table) {
  int index = 0;
  asm("bfe.s32 %0, %1, 8, 8;" : "=r"(index) : "r"(*static_cast<const int*>(in)));
  table[index] = 1;
}
__global__ void through_unsigned(const void* in, int* table) {
  // NOLINTNEXTLINE(bugprone-signed-char-misuse): this is the mistake.
  table[static_cast<unsigned>(*static_cast<const signed char*>(in))] = 1;
}
__global__ void zero_less_one(const void* in, int* table) {
  table[static_cast<const signed char*>(in)[8] - 1] = 1;
}
__global__ void short_less_one(const void* /*in*/, int* table) {
  table[static_cast<short>(threadIdx.x - 1)] = 1;
}

__global__ void int_product(char* bytes, int row, int columns) { bytes[row * columns] = 1; }
__global__ void int_from_size(char* bytes, std::size_t first) {
  const std::size_t i = first + threadIdx.x;
  if (i < huge) bytes[static_cast<int>(i)] = 1;
}
__global__ void int_loop(char* bytes, long long n, int stride) {
#pragma unroll 1
  for (int i = static_cast<int>(threadIdx.x); i < n; i += stride) bytes[i] = 1;
}
__global__ void int_argument(char* bytes, int first) { bytes[first] = 1; }
__global__ void int_less_one(char* bytes, int row, int columns) { bytes[row * columns - 1] = 1; }

__global__ void dynamic_shared(int* out, unsigned further) {
  extern __shared__ int cells[];
  cells[threadIdx.x + further] = 1;
  __syncthreads();
  if (threadIdx.x == 0) *out = cells[further];
}

int main(int /*count*/, char** arguments) {
  const std::string_view name = arguments[1];
  void* in = nullptr;
  int* table = nullptr;
  char* bytes = nullptr;
  cudaMalloc(&in, 16);
  cudaMemset(in, 0, 16);
  cudaMemset(in, 200, 8);
  cudaMalloc(&table, 256 * sizeof(int));
  if (name.starts_with("int_")) cudaMalloc(&bytes, huge);

  if (name == "char") look_up<signed char><<<1, 1>>>(in, table);
  if (name == "short") look_up<short><<<1, 1>>>(in, table);
  if (name == "second_of_four") second_of_four<<<1, 1>>>(in, table);
  if (name == "byte_of_word") byte_of_word<<<1, 1>>>(in, table);
  if (name == "top_of_word") top_of_word<<<1, 1>>>(in, table);
  if (name == "by_prmt") by_prmt<<<1, 1>>>(in, table);
  if (name == "by_bfe") by_bfe<<<1, 1>>>(in, table);
  if (name == "through_unsigned") through_unsigned<<<1, 1>>>(in, table);
  if (name == "zero_less_one") zero_less_one<<<1, 1>>>(in, table);
  if (name == "short_less_one") short_less_one<<<1, 1>>>(in, table);
  if (name == "int_product") int_product<<<1, 1>>>(bytes, 50'000, 50'000);
  if (name == "int_from_size") int_from_size<<<1, 1>>>(bytes, 2'500'000'000);
  if (name == "int_loop") int_loop<<<1, 1>>>(bytes, huge, 1'250'000'000);
  if (name == "int_argument") int_argument<<<1, 1>>>(bytes, static_cast<int>(huge / 2));
  if (name == "int_less_one") int_less_one<<<1, 1>>>(bytes, 0, 50'000);
  if (name == "in_elements") dynamic_shared<<<1, 64, 64>>>(table, 0);
  if (name == "one_too_far") dynamic_shared<<<1, 64, 64 * sizeof(int)>>>(table, 1);
  if (name == "much_too_far") dynamic_shared<<<1, 64, 64>>>(table, 100);
  cudaDeviceSynchronize();
}
