// An editor's threads, frames, variables and expressions.
#include <fmt/format.h>

#include "debugger/dap/adapter.hpp"
#include "support/files.hpp"

namespace lab::debugger {
namespace {

Json source_json(const std::filesystem::path& file) {
  return {{"name", file.filename()}, {"path", file}};
}

}  // namespace

using debug::Query;

unsigned Adapter::focus_id() {
  const std::optional<debug::Thread> thread = session().focus().thread;
  return thread ? thread->thread + 1 : host_id;
}

std::optional<debug::Thread> Adapter::thread_of(const Json& arguments) {
  const unsigned id = arguments.value("threadId", focus_id());
  const std::optional<debug::Thread> focus = session().focus().thread;
  const std::optional<debug::Launch> launch = session().launch();
  if (id == host_id || !focus || !launch) return std::nullopt;
  if (id == 0 || id > volume(launch->block))
    throw Refused(fmt::format("There is no thread {}.", id));
  return debug::Thread{focus->block, id - 1};
}

debug::Focus Adapter::focus_of(const Json& arguments) {
  if (!arguments.contains("frameId")) return session().focus();
  const std::size_t index = arguments.at("frameId").get<std::size_t>() - 1;
  if (index >= frame_ids_.size()) throw Refused("There is no such frame at this stop.");
  return frame_ids_[index];
}

std::size_t Adapter::refer_to(Reference reference) {
  references_.push_back(std::move(reference));
  return references_.size();
}

const Adapter::Reference& Adapter::referred(const Json& arguments) const {
  const std::size_t index = arguments.at("variablesReference").get<std::size_t>() - 1;
  if (index >= references_.size()) throw Refused("There are no such variables at this stop.");
  return references_[index];
}

Json Adapter::threads(const Json& /*arguments*/) {
  const std::optional<debug::Launch> launch = session_ ? session_->launch() : std::nullopt;
  const std::optional<debug::Thread> focus = session_ ? session_->focus().thread : std::nullopt;
  last_threads_ = Json::array();
  if (!launch || !focus) last_threads_.push_back({{"id", host_id}, {"name", "host"}});
  if (!launch || !focus) return {{"threads", last_threads_}};
  for (const debug::Group& group : session().ask<debug::Census>({Query::census}).groups) {
    if (group.first.block != focus->block || group.state == debug::State::not_started ||
        group.state == debug::State::exited)
      continue;
    for (debug::Thread thread = group.first; thread.thread < group.first.thread + group.count;
         ++thread.thread) {
      const std::string state = group.state > debug::State::ready ? ", " + state_text(group) : "";
      // The thread comes first, since a narrow panel cuts the name short.
      const std::string name = "thread " + coordinates(launch->block, thread.thread) + ", block " +
                               coordinates(launch->grid, thread.block) + state;
      last_threads_.insert(thread == focus ? last_threads_.begin() : last_threads_.end(),
                           Json{{"id", thread.thread + 1}, {"name", name}});
    }
  }
  return {{"threads", last_threads_}};
}

Json Adapter::stack_trace(const Json& arguments) {
  const std::optional<debug::Thread> thread = thread_of(arguments);
  Json frames = Json::array();
  const auto add = [&](const debug::Focus& focus, const std::string& name,
                       const std::filesystem::path& file, unsigned line) {
    frame_ids_.push_back(focus);
    frames.push_back({{"id", frame_ids_.size()},
                      {"name", name},
                      {"source", source_json(file)},
                      {"line", line + first_line_ - 1},
                      {"column", 1}});
  };
  const debug::Stack stack = thread ? session().stack_of(*thread) : debug::Stack{};
  for (unsigned number = 0; number < stack.frames.size(); ++number)
    if (const debug::Frame& frame = stack.frames[number]; frame.is_own)
      add({thread, number}, frame.function, session().file(frame.line.first)->path,
          frame.line.second);
  if (const std::optional<protocol::Location> site = session().launch_site()) {
    add({}, "the launch (host code is not stepped)", support::full_path(site->file), site->line);
    if (thread) frames.back()["presentationHint"] = "subtle";
  }
  const std::size_t total = frames.size();
  const auto levels = arguments.value<std::size_t>("levels", 0);
  frames.erase(frames.begin(),
               frames.begin() +
                   std::ptrdiff_t(std::min(total, arguments.value<std::size_t>("startFrame", 0))));
  if (levels != 0 && levels < frames.size())
    frames.erase(frames.begin() + std::ptrdiff_t(levels), frames.end());
  return {{"stackFrames", frames}, {"totalFrames", total}};
}

Json Adapter::scopes(const Json& arguments) {
  const debug::Focus focus = focus_of(arguments);
  const auto scope = [&](const char* name, const Reference& reference) {
    return Json{{"name", name}, {"variablesReference", refer_to(reference)}, {"expensive", false}};
  };
  return {{"scopes",
           {scope(focus.thread ? "Locals" : "Arguments", {{Query::locals, focus}}),
            scope("Device", {{Query::globals, focus}, true})}}};
}

Json Adapter::described(const debug::Value& value, const debug::Focus& focus) {
  Json variable{{"name", value.name},
                {"value", value.text},
                {"type", value.type},
                {"evaluateName", value.expression},
                {"variablesReference",
                 value.parts != 0 ? refer_to({{Query::parts, focus, value.expression}}) : 0}};
  if (value.parts != 0 && value.is_array)
    variable["indexedVariables"] = std::min<std::size_t>(value.parts, INT32_MAX);
  return variable;
}

Json Adapter::variables(const Json& arguments) {
  auto [query, has_built_ins] = referred(arguments);
  query.first = arguments.value<std::size_t>("start", 0);
  query.count = arguments.value<std::size_t>("count", 0);
  auto values = session().ask<std::vector<debug::Value>>(query);
  if (has_built_ins && query.focus.thread)
    for (const char* name : {"gridDim", "blockDim", "blockIdx", "threadIdx"})
      values.insert(values.begin(),
                    session().ask<debug::Value>({Query::evaluate, query.focus, name}));
  const std::string filter = arguments.value("filter", "");
  Json list = Json::array();
  for (const debug::Value& value : values)
    if (filter != (value.name.starts_with('[') ? "named" : "indexed"))
      list.push_back(described(value, query.focus));
  return {{"variables", list}};
}

// In the console, what is no expression may be one of the terminal's commands.
Json Adapter::evaluate(const Json& arguments) {
  const std::string text = arguments.at("expression");
  const debug::Focus focus = focus_of(arguments);
  try {
    Json reply = described(session().ask<debug::Value>({Query::evaluate, focus, text}), focus);
    reply["result"] = reply.at("value");
    return reply;
  } catch (const Refused&) {
    if (arguments.value("context", "") != "repl" || !Commands::is_command(text) || !commands_)
      throw;
  }
  if (focus.thread && !session().stack_of(*focus.thread).frames.empty()) {
    session().focus_on(*focus.thread);
    session().select_frame(focus.frame);
  }
  is_running_ = true;
  if (const std::optional<Halt> halt = commands_->execute(text))
    afterwards_ = [this, halt] { report(*halt); };
  if (commands_->has_quit()) afterwards_ = [this] { report({.kind = Halt::gone}); };
  return {{"result", ""}, {"variablesReference", 0}};
}

Json Adapter::exception_info(const Json& /*arguments*/) {
  if (!last_halt_.fault) throw Refused("This stop is at no finding.");
  const Finding& fault = *last_halt_.fault;
  return {{"exceptionId", fault.title},
          {"description", fmt::format("{} {}", fault.message, fault.advice)},
          {"breakMode", "always"}};
}

}  // namespace lab::debugger
