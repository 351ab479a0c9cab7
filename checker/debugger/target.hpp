// The lab's end of protocol/debug.hpp.
#pragma once

#include "judge/debuggee.hpp"
#include "judge/endings.hpp"
#include "protocol/json.hpp"

namespace lab::debugger {

namespace debug = protocol::debug;
using debug::Time;
using protocol::Finding;
using protocol::SourceLine;

// A command cannot be carried out. The session goes on.
struct Refused : std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::string suggestion(const std::string& typed, const std::vector<std::string>& names);

// The process has ended before its time.
struct Gone {
  Finding why;
  bool is_labs_doing = false;
};

// Ctrl-C has frozen it where there is no kernel to look at.
struct InHostCode {};

// The terminal, or an editor.
class Frontend {
 public:
  virtual ~Frontend() = default;
  virtual void say(const std::string& paragraph) = 0;
  virtual void write(const std::string& lines) = 0;  // They are laid out already.
  virtual void show(const Finding& finding) = 0;
  virtual void print(const std::string& output) = 0;  // The program's own.
  virtual bool wants_stop() = 0;
};

struct SourceFile {
  std::filesystem::path path;
  std::vector<std::string> lines;  // As they were compiled.
};

class Target {
 public:
  Target(judge::Debuggee debuggee, Frontend& frontend);

  debug::Stop await_stop();  // The first, or the one after InHostCode.
  debug::Stop run(const debug::Goal& goal, bool may_be_in_host);
  template <class Reply>
  Reply ask(const debug::Request& request) {
    return exchange(request).get<Reply>();
  }
  nlohmann::json exchange(const debug::Request& request, bool may_be_in_host = false);
  bool is_frozen() const { return is_frozen_; }

  const toolchain::Program& program() const { return debuggee_.program; }
  const std::map<std::string, SourceFile>& files() const { return files_; }  // As nvcc knew them.

 private:
  nlohmann::json await_reply(bool may_be_in_host);
  void read_report(const nlohmann::json& line);
  void pass_output_on();

  judge::Debuggee debuggee_;
  Frontend& frontend_;
  std::map<std::string, SourceFile> files_;
  std::optional<judge::Crash> crash_;
  std::size_t requests_sent_ = 0;
  bool is_frozen_ = false;
};

}  // namespace lab::debugger
