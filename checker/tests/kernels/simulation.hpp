// Runs PTX text on the simulator, in the test's own process. README.md here has the notation.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "analyses/diagnostics.hpp"
#include "simulator/image.hpp"

namespace lab::tests {

struct Kernel {
  std::string name;
  std::string body;
  unsigned first_line = 1;
  unsigned blocks = 1;
  unsigned threads = 96;
  unsigned cluster = 1;
};

std::vector<Kernel> kernels_in(const std::string& file_name);

class Simulation {
 public:
  explicit Simulation(const Kernel& kernel, const protocol::Resources& resources = {});

  void add_all_checks();
  sim::Outcome run() { return sim::run(machine, launch); }

  sim::Machine machine;
  sim::Image image;
  sim::Launch launch;
  std::vector<protocol::Diagnostic> found;
  analyses::Diagnostics diagnostics;

 private:
  std::vector<std::unique_ptr<sim::Observer>> checks_;
};

}  // namespace lab::tests
