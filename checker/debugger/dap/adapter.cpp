#include "debugger/dap/adapter.hpp"

#include <fmt/format.h>

#include "report/terminal.hpp"

namespace lab::debugger {

void Adapter::send_event(const char* name, Json body) {
  stream_.send({{"type", "event"}, {"event", name}, {"body", std::move(body)}});
}

void Adapter::write(const std::string& lines) {
  if (!lines.empty()) send_event("output", {{"category", "console"}, {"output", lines}});
}

void Adapter::print(const std::string& output) {
  send_event("output", {{"category", "stdout"}, {"output", output}});
}

void Adapter::show(const Finding& finding) { write(report::to_text(finding, {}) + "\n"); }

// Other requests wait until the program has stopped.
bool Adapter::wants_stop() {
  if (!is_running_) return false;
  stream_.listen(0);
  std::erase_if(stream_.received, [this](const Json& request) {
    if (command_of(request) != "threads") return false;
    respond(request, {{"threads", last_threads_}});
    return true;
  });
  // One that stands behind other requests is meant for later, unless those only set breakpoints.
  const auto next = std::ranges::find_if(stream_.received, [](const Json& request) {
    return !command_of(request).starts_with("set");
  });
  if (next == stream_.received.end()) return stream_.has_ended();
  return command_of(*next) == "pause" || command_of(*next) == "disconnect";
}

void Adapter::respond(const Json& request, Json body, const std::string& error) {
  const bool has_number = request.contains("seq") && request.at("seq").is_number_integer();
  Json response{{"type", "response"},
                {"request_seq", has_number ? request.at("seq") : Json(0)},
                {"command", command_of(request)},
                {"success", error.empty()},
                {"body", std::move(body)}};
  if (!error.empty()) response["message"] = error;
  stream_.send(std::move(response));
}

Session& Adapter::session() {
  if (!session_) throw Refused("Nothing has been launched.");
  return *session_;
}

void Adapter::serve() {
  while (!is_done_ && !support::is_interrupted()) {
    if (stream_.received.empty()) {
      if (stream_.has_ended()) return;
      stream_.listen(-1);
      continue;
    }
    const Json request = std::move(stream_.received.front());
    stream_.received.pop_front();
    handle(request);
  }
}

void Adapter::handle(const Json& request) {
  using Handler = std::function<Json(Adapter&, const Json&)>;
  const auto stepping = [](Halt (Session::*how)(Session::Stride),
                           Session::Stride stride) -> Handler {
    return [=](Adapter& a, const Json& arguments) {
      return a.move(arguments, [&a, how, stride] { return (a.session().*how)(stride); }, true);
    };
  };
  const auto running = [](Halt (Session::*how)()) -> Handler {
    return [=](Adapter& a, const Json& arguments) {
      return a.move(arguments, [&a, how] { return (a.session().*how)(); }, false);
    };
  };
  const Handler nothing = [](Adapter&, const Json&) { return Json::object(); };
  const Handler leave = [](Adapter& a, const Json&) {
    a.is_done_ = true;
    return Json::object();
  };
  static const std::map<std::string, Handler> handlers{
      {"initialize", &Adapter::initialize},
      {"launch", &Adapter::launch},
      {"configurationDone", &Adapter::configuration_done},
      {"setBreakpoints", &Adapter::set_breakpoints},
      {"setFunctionBreakpoints", &Adapter::set_function_breakpoints},
      {"dataBreakpointInfo", &Adapter::data_breakpoint_info},
      {"setDataBreakpoints", &Adapter::set_data_breakpoints},
      {"setExceptionBreakpoints", nothing},
      {"continue", running(&Session::resume)},
      {"reverseContinue", running(&Session::resume_backwards)},
      {"next", stepping(&Session::step, Session::over)},
      {"stepIn", stepping(&Session::step, Session::into)},
      {"stepOut", stepping(&Session::step, Session::out)},
      {"stepBack", stepping(&Session::step_backwards, Session::over)},
      {"pause", nothing},
      {"focus", &Adapter::focus},
      {"threads", &Adapter::threads},
      {"stackTrace", &Adapter::stack_trace},
      {"scopes", &Adapter::scopes},
      {"variables", &Adapter::variables},
      {"evaluate", &Adapter::evaluate},
      {"exceptionInfo", &Adapter::exception_info},
      {"disconnect", leave}};
  try {
    if (request.is_string()) throw Refused(request.get<std::string>());
    const std::string command = command_of(request);
    if (!handlers.contains(command))
      throw Refused(fmt::format("The request \"{:.60}\" is not supported.", command));
    const Json arguments = request.value("arguments", Json());
    if (!arguments.is_object() && !arguments.is_null())
      throw Refused("Arguments must be an object.");
    respond(request, handlers.at(command)(*this, arguments.is_null() ? Json::object() : arguments));
  } catch (const Json::exception& error) {
    respond(request, Json::object(), fmt::format("The request is malformed: {}", error.what()));
  } catch (const std::exception& error) {
    respond(request, Json::object(), error.what());
  } catch (const CannotStart&) {
    respond(request, Json::object(), "It cannot be debugged. The Debug Console says why.");
  } catch (const Gone& gone) {
    respond(request, Json::object(), gone.why.message);
  }
  is_running_ = false;
  if (const auto next = std::exchange(afterwards_, {})) next();
}

Json Adapter::initialize(const Json& arguments) {
  first_line_ = arguments.value("linesStartAt1", true) ? 1 : 0;
  afterwards_ = [this] { send_event("initialized", Json::object()); };
  Json capabilities;
  for (const char* feature :
       {"ConfigurationDoneRequest", "ConditionalBreakpoints", "FunctionBreakpoints",
        "DataBreakpoints", "StepBack", "EvaluateForHovers", "ExceptionInfoRequest"})
    capabilities[std::string("supports") + feature] = true;
  return capabilities;
}

Json Adapter::launch(const Json& arguments) {
  if (session_) throw Refused("A program has been launched already.");
  stops_on_entry_ = arguments.value("stopOnEntry", false);
  stops_at_end_ = arguments.value("stopAtEnd", false);
  Session& started = session_.emplace(find_subject_(arguments), static_cast<Frontend&>(*this));
  commands_.emplace(started, static_cast<Frontend&>(*this));
  try {
    is_running_ = true;
    first_halt_ = started.start({});
  } catch (...) {
    commands_.reset();
    session_.reset();
    throw;
  }
  afterwards_ = [this] {
    for (auto& [group, list] : wanted_)
      for (Wanted& wanted : list)
        send_event("breakpoint", {{"reason", "changed"}, {"breakpoint", placed(wanted)}});
    begin();
  };
  return Json::object();
}

Json Adapter::configuration_done(const Json& /*arguments*/) {
  is_configured_ = true;
  afterwards_ = [this] { begin(); };
  return Json::object();
}

void Adapter::begin() {
  if (!is_configured_ || !first_halt_) return;
  Halt halt = *first_halt_;
  first_halt_.reset();
  if (halt.kind != Halt::entry || stops_on_entry_) return run([&halt] { return halt; });
  run([this] { return session().run({}); });
}

void Adapter::run(const std::function<Halt()>& how) {
  Halt halt;
  is_running_ = true;
  try {
    halt = how();
  } catch (const Refused& why) {
    halt.words = why.what();
  } catch (const CannotStart&) {
    halt = {.kind = Halt::gone, .number = 1};
  }
  is_running_ = false;
  if (halt.fault) show(*halt.fault);
  if (!halt.words.empty() && (halt.kind < Halt::end || stops_at_end_)) say(halt.words);
  report(halt);
}

Json Adapter::move(const Json& arguments, const std::function<Halt()>& how, bool is_of_thread) {
  if (!session().is_alive()) throw Refused("The program has ended.");
  if (const auto thread = is_of_thread ? thread_of(arguments) : std::nullopt)
    if (!session().stack_of(*thread).frames.empty()) session().focus_on(*thread);
  first_halt_.reset();
  afterwards_ = [this, how] { run(how); };
  return {{"allThreadsContinued", true}};
}

Json Adapter::focus(const Json& arguments) {
  const std::optional<debug::Launch> launch = session().launch();
  if (!launch) throw Refused("No kernel is running.");
  debug::Thread thread = session().focus().thread.value_or(debug::Thread{});
  const auto text_of = [&](const char* name) {
    return arguments.at(name).is_string() ? arguments.at(name).get<std::string>()
                                          : arguments.at(name).dump();
  };
  if (arguments.contains("block")) thread.block = index_in(text_of("block"), launch->grid, "block");
  if (arguments.contains("thread"))
    thread.thread = unsigned(index_in(text_of("thread"), launch->block, "thread"));
  if (arguments.contains("block") || arguments.contains("thread"))
    afterwards_ = [this, thread] { run([&] { return session().focus_on(thread); }); };
  return {{"grid", launch->grid},
          {"blockSize", launch->block},
          {"block", coordinates(launch->grid, thread.block)},
          {"thread", coordinates(launch->block, thread.thread)}};
}

void Adapter::report(const Halt& halt) {
  references_.clear();
  frame_ids_.clear();
  const bool was_at_end = std::exchange(last_halt_, halt).kind == Halt::end;
  if (halt.kind == Halt::gone ||
      (halt.kind == Halt::end && (!stops_at_end_ || was_at_end || !session().launch()))) {
    send_event("exited", {{"exitCode", halt.number}});
    return send_event("terminated", Json::object());
  }
  constexpr std::array reasons{"entry",     "step",  "breakpoint", "data breakpoint",
                               "exception", "pause", "end"};
  Json body{
      {"reason", reasons.at(halt.kind)}, {"threadId", focus_id()}, {"allThreadsStopped", true}};
  const std::optional<debug::Launch> launch = session().launch();
  if (const auto thread = session().focus().thread; thread && launch)
    body["focus"] = thread_text(*launch, *thread);
  if (halt.fault) body["text"] = halt.fault->title;
  for (const auto& [group, list] : wanted_)
    for (const Wanted& wanted : list)
      if (wanted.number == halt.number &&
          (halt.kind == Halt::breakpoint || halt.kind == Halt::watchpoint))
        body["hitBreakpointIds"] = {wanted.id};
  send_event("stopped", std::move(body));
}

}  // namespace lab::debugger
