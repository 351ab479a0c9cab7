#pragma once

#include "tests/support.hpp"

namespace lab::tests {

// A copy of sample/, in a folder with a space in its name.
class SampleProject {
 public:
  SampleProject();

  const fs::path& folder() const { return folder_; }
  void write(const std::string& name, std::string_view text) const;
  Result type(Words command) const;  // Without the lab.
  Result lab(Words arguments) const;
  // Both also read the JSON.
  Result exec(const Words& command, Words options = {}) const;
  Result run(Words arguments) const;

 private:
  Result with_report(Words arguments) const;

  TemporaryFolder home_;
  fs::path folder_;
};

// "KIND FILE:LINE'S TEXT" for each finding, in alphabetical order.
Words findings_in(const Result& result);

// It prints the architecture that its kernel was compiled for, and the card's.
inline constexpr const char* architecture_probe = R"(#include <cstdio>
__global__ void ask(int* answer) {
#ifdef __CUDA_ARCH__
  *answer = __CUDA_ARCH__;
#endif
}
int main() {
  int* answer;
  cudaMallocManaged(&answer, sizeof(int));
  ask<<<1, 1>>>(answer);
  cudaDeviceSynchronize();
  cudaDeviceProp card;
  cudaGetDeviceProperties(&card, 0);
  printf("code %d, card %d%d0\n", *answer, card.major, card.minor);
  cudaFree(answer);
}
)";

}  // namespace lab::tests
