// A whole program around merge(), for ./lab debug, sanitize and profile.
#include <cstdio>
#include <vector>

Record* multiples_on_device(int step, int n) {
  std::vector<Record> records(n);
  for (int i = 0; i < n; ++i) records[i] = {step * i, step};
  Record* buffer = nullptr;
  cudaMalloc(&buffer, n * sizeof(Record));
  cudaMemcpy(buffer, records.data(), n * sizeof(Record), cudaMemcpyHostToDevice);
  return buffer;
}

int main() {
  constexpr int a_size = 60'001;
  constexpr int b_size = 40'001;
  constexpr std::size_t size = a_size + b_size;
  Record* a = multiples_on_device(2, a_size);
  Record* b = multiples_on_device(3, b_size);
  Record* out = nullptr;
  unsigned* scratch = nullptr;
  cudaMalloc(&out, size * sizeof(Record));
  cudaMalloc(&scratch, (size / 64 + 1024) * sizeof *scratch);

  merge(a, a_size, b, b_size, out, scratch);
  Record last{};
  cudaMemcpy(&last, &out[size - 1], sizeof last, cudaMemcpyDeviceToHost);
  std::printf("The last record is {%d, %d}, and should be {120000, 3}.\n", last.key, last.value);
  for (Record* buffer : {a, b, out}) cudaFree(buffer);
  cudaFree(scratch);
}
