// Breakpoints and watchpoints, as they were asked for. They outlast a new start of the program.
#pragma once

#include "debugger/target.hpp"

namespace lab::debugger {

struct Breakpoint {
  unsigned number = 0;
  std::filesystem::path file = {};
  unsigned line = 0;
  std::string function = {};
  std::string condition = {};
  bool is_temporary = false;
  bool is_enabled = true;
  std::uint64_t hits = 0;
  std::string watched = {};  // The expression of a watchpoint.
  debug::Cell cell = {};
};

class Breakpoints {
 public:
  void learn_code(Target& target);  // And forgets the watchpoints, whose cells are gone.
  std::vector<std::string> function_names() const;
  std::vector<std::filesystem::path> files() const;
  // Fills in the file and the line at which threads will stop. Throws Refused.
  Breakpoint placed(Breakpoint wanted) const;
  debug::Breakpoint message_for(const Breakpoint& breakpoint) const;

  const Breakpoint& add(Breakpoint breakpoint);
  Breakpoint& at(unsigned number);
  void remove(unsigned number) { all_.erase(at(number).number); }
  const std::map<unsigned, Breakpoint>& all() const { return all_; }
  void arm(debug::Goal& goal) const;

 private:
  std::map<unsigned, Breakpoint> all_;
  unsigned last_number_ = 0;
  std::vector<debug::Function> functions_;
  std::map<std::string, std::filesystem::path> paths_;
};

}  // namespace lab::debugger
