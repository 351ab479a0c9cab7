// A machine for ./lab to set up, whose tools are scripts that note how they were called.
#pragma once

#include "support/process.hpp"
#include "tests/support.hpp"

namespace lab::tests {

// It starts with Meson and Ninja, and with no CUDA, no libraries and no conda.
class PretendMachine {
 public:
  PretendMachine();

  const fs::path& home() const { return home_.path(); }
  fs::path checkout() const { return home() / "my lab"; }
  std::string calls() const;  // Since the last time.
  std::string nvcc_in_use() const;

  // A name with no folder goes on the path.
  void install(const std::string& tool, const std::string& script) const;
  // Returns its nvcc. One that clashes with glibc preprocesses, and fails to compile.
  std::string install_cuda(const std::string& folder, const std::string& version,
                           bool clashes = false) const;
  void install_libraries() const;
  void install_micromamba(const std::string& name = "micromamba") const;
  void put_on_path(const fs::path& program);

  support::Command command(Words arguments = {"check", "0 5"}) const;
  Result lab(Words arguments = {"check", "0 5"}) const;

  std::map<std::string, std::string> environment;

 private:
  TemporaryFolder home_;
};

}  // namespace lab::tests
