#pragma once

#include "support/process.hpp"
#include "tests/support.hpp"

namespace lab::tests {

// Someone with a small course of their own, so that no test touches the checkout's lessons or
// progress. Lessons 01 and 02 ask for a sum; 03 can never be judged.
class Learner {
 public:
  Learner();

  const fs::path& home() const { return home_.path(); }
  fs::path folder(const std::string& lesson) const;
  fs::path file(const std::string& lesson) const;
  fs::path solution(const std::string& lesson) const;
  fs::path progress_file() const { return home() / ".progress/progress.json"; }
  fs::path temporary() const { return home() / "tmp"; }

  static std::string starter();
  static std::string answer();

  support::Command command(Words words) const;
  Result lab(Words arguments) const;
  Result shell(const std::string& script) const;  // In which $0 is the lab.
  json listing() const;
  std::string status(const std::string& lesson) const;

  std::map<std::string, std::string> environment;

 private:
  TemporaryFolder home_;
};

}  // namespace lab::tests
