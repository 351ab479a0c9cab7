#pragma once

#include <functional>
#include <string>

#include "support/process.hpp"

namespace lab::tests {

// A program on a pseudo-terminal of 24 rows and 80 columns, as its controlling terminal.
class Terminal {
 public:
  explicit Terminal(const support::Command& command);
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal();

  void press(std::string_view keys) const;
  void resize(unsigned short rows, unsigned short columns) const;
  void signal(int which) const;
  void hang_up();

  // These fail the test if what they wait for never comes.
  void await(const std::function<bool()>& condition);
  void await(const std::string& words);  // On the screen.
  support::Ending finish();

  std::string screen() const;  // The last whole frame, or else what followed it, without escapes.
  const std::string& written() const { return written_; }
  bool sane() const;  // It echoes, reads lines, and shows its own screen and cursor.

 private:
  bool listen(int wait_ms);

  support::Descriptor master_;
  support::Descriptor slave_;
  pid_t id_ = -1;
  std::string written_;
};

}  // namespace lab::tests
