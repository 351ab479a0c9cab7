#pragma once

#include "toolchain/compiler.hpp"

namespace lab::toolchain {

bool hit_a_limit(const support::Finished& result);

// Tries nvcc on a staged file in one way after another, until one works.
class Attempts {
 public:
  Attempts(const Staging& staging, const CompileOptions& options, std::vector<std::string> flags)
      : staging_(staging), options_(options), flags_(std::move(flags)) {}

  std::optional<Program::Target> find_target();
  const support::Finished& result() const { return result_; }  // The most telling, if all failed.

 private:
  struct Dialect {
    unsigned standard;
    bool extended_lambda;
  };

  support::Finished run_nvcc(const Program::Target& target, const Dialect& dialect) const;
  support::Finished run_portably(const Program::Target& target, const Dialect& dialect) const;
  bool works(const Program::Target& target, const Dialect& dialect);
  std::optional<Program::Target> in_any_dialect(unsigned architecture);
  bool said(std::string_view words) const { return said_.find(words) != std::string::npos; }

  const Staging& staging_;
  const CompileOptions& options_;
  std::vector<std::string> flags_;
  support::Finished result_;
  std::string said_;  // In all failures.
  bool gave_up_ = false;
};

}  // namespace lab::toolchain
