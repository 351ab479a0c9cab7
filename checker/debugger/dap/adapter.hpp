// Serves an editor. Its threads are those of the block in focus.
#pragma once

#include "debugger/commands.hpp"
#include "debugger/dap/stream.hpp"

namespace lab::debugger {

class Adapter : private Frontend {
 public:
  using FindSubject = std::function<Subject(const Json& launch_arguments)>;

  explicit Adapter(FindSubject find) : find_subject_(std::move(find)) {}
  void serve();  // Until the editor disconnects.

 private:
  static constexpr unsigned host_id = 2000;  // A thread's is its index in its block, plus one.

  // What an editor's number for a list of variables stands for.
  struct Reference {
    debug::Query query;
    bool has_built_ins = false;
  };
  // As the editor asked for it. `number` is the session's, or 0 while it is not set.
  struct Wanted {
    unsigned id;
    Breakpoint place;
    unsigned number = 0;
  };

  void say(const std::string& paragraph) override { write(paragraph + "\n"); }
  void write(const std::string& lines) override;
  void show(const Finding& finding) override;
  void print(const std::string& output) override;
  bool wants_stop() override;

  // In adapter.cpp: requests that start, move and end.
  void handle(const Json& request);
  void respond(const Json& request, Json body, const std::string& error = {});
  void send_event(const char* name, Json body);
  Session& session();
  Json initialize(const Json& arguments);
  Json launch(const Json& arguments);
  Json configuration_done(const Json& arguments);
  void begin();
  Json move(const Json& arguments, const std::function<Halt()>& how, bool is_of_thread);
  Json focus(const Json& arguments);
  void run(const std::function<Halt()>& how);
  void report(const Halt& halt);

  // In stops.cpp.
  Json data_breakpoint_info(const Json& arguments);
  Json set_breakpoints(const Json& arguments);
  Json set_function_breakpoints(const Json& arguments);
  Json set_data_breakpoints(const Json& arguments);
  Json replace_breakpoints(const std::string& group, const std::vector<Breakpoint>& places);
  Json placed(Wanted& wanted);

  // In inspection.cpp: requests that look.
  Json threads(const Json& arguments);
  Json stack_trace(const Json& arguments);
  Json scopes(const Json& arguments);
  Json variables(const Json& arguments);
  Json evaluate(const Json& arguments);
  Json exception_info(const Json& arguments);
  Json described(const debug::Value& value, const debug::Focus& focus);
  std::size_t refer_to(Reference reference);
  const Reference& referred(const Json& arguments) const;
  debug::Focus focus_of(const Json& arguments);
  std::optional<debug::Thread> thread_of(const Json& arguments);
  unsigned focus_id();

  FindSubject find_subject_;
  Stream stream_;
  std::optional<Session> session_;
  std::optional<Commands> commands_;
  std::function<void()> afterwards_;  // What follows the response.
  std::optional<Halt> first_halt_;    // Until the editor has set its breakpoints.
  Halt last_halt_;
  Json last_threads_ = Json::array({{{"id", host_id}, {"name", "host"}}});
  std::map<std::string, std::vector<Wanted>> wanted_;  // By file, or kind.
  std::map<std::string, Breakpoint> watchable_;
  unsigned last_id_ = 0;
  std::vector<Reference> references_;
  std::vector<debug::Focus> frame_ids_;
  int first_line_ = 1;
  bool is_configured_ = false;
  bool stops_on_entry_ = false;
  bool stops_at_end_ = false;
  bool is_running_ = false;
  bool is_done_ = false;
};

}  // namespace lab::debugger
