// Says where a session is, in gdb's manner. Each function returns whole lines.
#pragma once

#include "debugger/session.hpp"

namespace lab::debugger {

class Narrator {
 public:
  explicit Narrator(Session& session) : session_(session) {}

  std::string place(const Halt& halt);  // What has changed since the last, and the line.
  std::string focus();
  std::string frame(unsigned number);
  std::string source_line(const SourceLine& line) const;
  std::string backtrace();
  std::string launch();
  std::string threads();
  std::string lanes(const std::string& expression, const std::string& format);
  std::string breakpoints() const;
  void forget() { last_ = {}; }

 private:
  struct Told {
    std::uint64_t launch = 0;
    std::optional<debug::Thread> thread;
    std::string function;
    unsigned depth = 0;
  };

  std::string arguments(const debug::Focus& focus);
  std::string where(const SourceLine& line) const;

  Session& session_;
  Told last_;
};

std::string state_text(const debug::Group& group);

}  // namespace lab::debugger
