// From what a launch or a graph's node asks for, to work for the queue.
#pragma once

#include "runtime/api.hpp"

namespace lab::runtime {

struct Configuration {
  dim3 grid;
  dim3 block;
  std::size_t shared = 0;
  cudaStream_t stream = nullptr;
  bool cooperative = false;
  std::vector<cudaLaunchAttribute> attributes = {};
};

struct KernelCall {
  const void* function;
  Configuration configuration;
  sim::Launch launch = {};
  std::vector<void*> arguments = {};  // Into the launch's, once the program has asked for them.
};

KernelCall check_launch(Device& device, const void* function, const Configuration& configuration,
                        void** arguments);
Work work_of(Device& device, const KernelCall& call);

}  // namespace lab::runtime
