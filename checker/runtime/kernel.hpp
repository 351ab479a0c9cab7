// A kernel on a device, and the limits on its launches.
#pragma once

#include "runtime/api.hpp"

namespace lab::runtime {

class Kernel {
 public:
  Kernel(Device& device, const void* function);

  unsigned max_threads() const;
  std::size_t max_dynamic_shared() const;
  void set_max_dynamic_shared(int bytes) const;
  unsigned blocks_per_multiprocessor(unsigned threads, std::size_t dynamic_shared) const;
  // Returns whether they make the launch cooperative, if they say.
  std::optional<bool> apply(std::span<const cudaLaunchAttribute> attributes,
                            sim::Launch& launch) const;
  void check(const sim::Launch& launch, bool cooperative) const;  // Throws a Refusal.

  // From __cluster_dims__, or else as the program has set it. Each side is 0 until then.
  std::array<unsigned, 3> required_cluster() const;
  void require_cluster(unsigned axis, int blocks) const;
  bool& allows_large_clusters() const;
  unsigned largest_cluster() const;
  void check_cluster(const sim::Launch& launch) const;

  const Symbol& symbol;
  const sim::Program& program;

 private:
  void check_shape(const sim::Launch& launch) const;
  void check_shared(std::size_t dynamic) const;
  [[noreturn]] void refuse(cudaError_t code, Id why,
                           const std::map<std::string, std::uint64_t>& figures) const;

  Settings& settings_;
};

}  // namespace lab::runtime
