// The machine's own MPI: Open MPI or MPICH.
#pragma once

#include <string>
#include <vector>

#include "support/process.hpp"

namespace lab::toolchain {

struct Mpi {
  std::vector<std::string> compile_flags;  // For nvcc.
  std::string launcher;
  bool is_open_mpi = false;

  // All ranks run on this machine, and keep their files in the command's folder.
  support::Command on_ranks(support::Command command, unsigned ranks) const;
};

const Mpi& find_mpi();  // Throws CannotJudge if there is none.

}  // namespace lab::toolchain
