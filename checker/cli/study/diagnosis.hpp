// The parts of a machine that `doctor` examines.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace lab::cli {

struct Diagnosis {
  enum Health : std::uint8_t { sound, lacking, broken };  // The course goes on without what lacks.

  std::string part;
  Health health;
  std::string summary;
  std::string remedy = {};
};

std::vector<Diagnosis> examine_toolchain();
std::vector<Diagnosis> examine_gpu();
std::vector<Diagnosis> examine_mpi();
std::vector<Diagnosis> examine_sandbox();
std::vector<Diagnosis> examine_tools();

}  // namespace lab::cli
