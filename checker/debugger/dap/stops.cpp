// An editor's breakpoints, which it sets a whole file or kind at a time.
#include <fmt/format.h>

#include "debugger/dap/adapter.hpp"
#include "support/files.hpp"

namespace lab::debugger {
namespace {

constexpr int wait_for_launch_ms = 200;

const Json& list_in(const Json& arguments, const char* name) {
  static const Json none = Json::array();
  if (arguments.contains(name) && !arguments.at(name).is_array())
    throw Refused(fmt::format("\"{}\" must be a list.", name));
  return arguments.contains(name) ? arguments.at(name) : none;
}

}  // namespace

Json Adapter::placed(Wanted& wanted) {
  Json reply{{"id", wanted.id}, {"verified", false}};
  if (wanted.place.line != 0) reply["line"] = wanted.place.line + first_line_ - 1;
  try {
    const Breakpoint& set = wanted.place.watched.empty() ? session().set_breakpoint(wanted.place)
                                                         : session().breakpoints.add(wanted.place);
    wanted.number = set.number;
    reply["verified"] = true;
    if (set.line != 0)
      reply.update({{"line", set.line + first_line_ - 1}, {"source", {{"path", set.file}}}});
  } catch (const Refused& why) {
    reply["message"] = why.what();
  }
  return reply;
}

Json Adapter::replace_breakpoints(const std::string& group, const std::vector<Breakpoint>& places) {
  // Editors send these beside the launch, in either order, and like an answer that is final.
  if (!session_ && stream_.received.empty()) stream_.listen(wait_for_launch_ms);
  if (const auto launch = std::ranges::find(stream_.received, "launch", command_of);
      !session_ && launch != stream_.received.end()) {
    const Json request = std::move(*launch);
    stream_.received.erase(launch);
    handle(request);
  }
  for (const Wanted& old : std::exchange(wanted_[group], {}))
    if (session_ && session_->breakpoints.all().contains(old.number))
      session_->breakpoints.remove(old.number);
  Json replies = Json::array();
  for (const Breakpoint& place : places)
    replies.push_back(placed(wanted_[group].emplace_back(Wanted{++last_id_, place})));
  return {{"breakpoints", replies}};
}

Json Adapter::set_breakpoints(const Json& arguments) {
  const std::filesystem::path file =
      support::full_path(arguments.at("source").at("path").get<std::string>());
  std::vector<Breakpoint> places;
  const bool has_objects = arguments.contains("breakpoints");
  for (const Json& item : list_in(arguments, has_objects ? "breakpoints" : "lines"))
    places.push_back(
        {.file = file,
         .line = (has_objects ? item.at("line") : item).get<unsigned>() + 1 - first_line_,
         .condition = has_objects ? item.value("condition", "") : ""});
  return replace_breakpoints(file, places);
}

Json Adapter::set_function_breakpoints(const Json& arguments) {
  std::vector<Breakpoint> places;
  for (const Json& item : list_in(arguments, "breakpoints"))
    places.push_back({.function = item.at("name"), .condition = item.value("condition", "")});
  return replace_breakpoints("functions", places);
}

Json Adapter::data_breakpoint_info(const Json& arguments) try {
  std::string expression = arguments.at("name");
  debug::Focus focus = focus_of(arguments);
  if (arguments.contains("variablesReference")) {
    const debug::Query& parent = referred(arguments).query;
    focus = parent.focus;
    if (parent.kind == debug::Query::parts)
      expression = fmt::format("({}){}{}", parent.expression,
                               expression.starts_with('[') ? "" : ".", expression);
  }
  const auto origin = session().ask<debug::Origin>({debug::Query::origin, focus, expression});
  const std::string id = std::to_string(++last_id_);
  watchable_[id] = {.watched = expression, .cell = origin.cell};
  return {{"dataId", id}, {"description", expression}, {"accessTypes", {"write"}}};
} catch (const Refused& why) {
  return {{"dataId", nullptr}, {"description", why.what()}};
}

Json Adapter::set_data_breakpoints(const Json& arguments) {
  std::vector<Breakpoint> places;
  for (const Json& item : list_in(arguments, "breakpoints")) {
    const auto known = watchable_.find(item.at("dataId"));
    if (known == watchable_.end()) throw Refused("No dataBreakpointInfo has given that dataId.");
    places.push_back(known->second);
  }
  return replace_breakpoints("data", places);
}

}  // namespace lab::debugger
