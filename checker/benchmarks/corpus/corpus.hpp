// The kernels in this folder, as an H100 ran them and as the lab estimates them for that card.
#pragma once

#include <string>
#include <vector>

namespace lab::benchmarks {

struct CorpusKernel {
  std::string file;
  std::string name;
  bool is_held_out = false;  // From all fitting.
  double us = 0;
  std::string limit;  // Nsight Compute's.
  double estimated_us = 0;
  std::string estimated_limit;

  double ratio() const { return estimated_us / us; }
};

struct Accuracy {
  double mean_error = 0;
  double worst_factor = 1;
  int limits_agreeing = 0;
};

std::vector<CorpusKernel> recorded_kernels();
void estimate(std::vector<CorpusKernel>& kernels, const std::string& lab);
Accuracy accuracy_of(const std::vector<CorpusKernel>& kernels);

}  // namespace lab::benchmarks
