#pragma once

#include <optional>
#include <string>

#include "protocol/frames.hpp"
#include "protocol/resources.hpp"

namespace lab::runtime {

std::string file_holding(const void* address);  // Its name, as it was given.

// The file from which a part of the process was loaded.
class ProgramFile {
 public:
  struct Variable {
    std::string name;
    std::uintptr_t start;
    std::size_t size;
  };

  static const ProgramFile* holding(const void* address);  // Null for the heap or a stack.

  protocol::Resources resources() const;  // None, unless the lab compiled it.
  std::optional<Variable> variable_at(std::uintptr_t address) const;
  // In the frame that ends at `top`, of the function that holds the instruction at `code`.
  std::optional<Variable> local_at(std::uintptr_t address, std::uintptr_t code,
                                   std::uintptr_t top) const;
  // False only if its symbols show no way for one thread to tell another anything, short of ending.
  bool threads_may_signal() const;

 private:
  using Frames = std::map<std::uintptr_t, protocol::HostFrame>;  // By the end of their code.

  ProgramFile(const char* path, std::uintptr_t bias);
  const Frames& frames() const;

  std::string path_;
  std::uintptr_t bias_;
  std::string bytes_;
  std::map<std::uintptr_t, Variable> variables_;
  mutable std::optional<Frames> frames_;
};

}  // namespace lab::runtime
