#pragma once

#include <map>
#include <string>

#include "protocol/resources.hpp"
#include "ptx/module.hpp"
#include "simulator/program.hpp"

namespace lab::sim {

// A PTX module loaded on the card: its variables in memory, and its kernels decoded on first use.
class Image {
 public:
  Image(ptx::Module module, Memory& memory, protocol::Resources resources = {},
        std::string cubin = {});

  const ptx::Module& module() const { return module_; }
  Region* variable(const std::string& name) const;
  Address function_address(const ptx::Function& function) const;
  const Program& kernel(const std::string& symbol, std::size_t stack_limit);
  void reset_variables();

 private:
  void initialize(const ptx::Variable& variable);

  ptx::Module module_;
  Memory& memory_;
  protocol::Resources resources_;
  std::string cubin_;
  std::map<std::string, Region*> variables_;
  std::map<std::pair<std::string, std::size_t>, Program> kernels_;
};

}  // namespace lab::sim
