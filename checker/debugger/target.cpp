#include "debugger/target.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "judge/reports.hpp"
#include "support/text.hpp"

namespace lab::debugger {
namespace {

using nlohmann::json;

// A kernel answers Ctrl-C much sooner.
constexpr std::chrono::milliseconds patience_with_host{1500};
constexpr std::size_t most_suggestions = 3;

}  // namespace

std::string suggestion(const std::string& typed, const std::vector<std::string>& names) {
  const std::set<std::string> distinct(names.begin(), names.end());
  std::vector<std::string> near = support::nearest(typed, {distinct.begin(), distinct.end()});
  near.resize(std::min(near.size(), most_suggestions));
  return near.empty() ? "" : fmt::format(" Did you mean `{}`?", fmt::join(near, "` or `"));
}

Target::Target(judge::Debuggee debuggee, Frontend& frontend)
    : debuggee_(std::move(debuggee)), frontend_(frontend) {
  support::Process& process = debuggee_.channel->process;
  process.renew({.seconds = std::numeric_limits<double>::infinity()});
  if (!debuggee_.requests.empty()) process.send(debuggee_.requests[requests_sent_++].dump() + "\n");
}

void Target::pass_output_on() {
  if (const std::string output = debuggee_.channel->process.take_output(); !output.empty())
    frontend_.print(output);
}

void Target::read_report(const json& line) {
  judge::Channel& channel = *debuggee_.channel;
  if (const auto sources = judge::send_sources(line, program(), channel, debuggee_.defines)) {
    for (const auto& [name, text] : *sources) {
      const std::vector<std::string_view> lines = support::split_lines(text);
      files_[name] = {program().own_file(name).value_or(name), {lines.begin(), lines.end()}};
    }
  } else if (!line.contains("reply")) {
    judge::Call call;
    judge::read_report(line, program(), call, crash_);
    for (const Finding& note : call.notes) frontend_.show(note);
  } else if (const json& reply = line.at("reply"); reply.contains("threw")) {
    throw Gone{{"crash", "an exception", "Nothing catches " + reply.at("threw").dump() + ".", {}}};
  } else if (requests_sent_ < debuggee_.requests.size()) {
    channel.process.send(debuggee_.requests[requests_sent_++].dump() + "\n");
  }
}

json Target::await_reply(bool may_be_in_host) try {
  judge::Channel& channel = *debuggee_.channel;
  std::optional<std::chrono::steady_clock::time_point> deadline;
  for (;;) {
    const auto now = std::chrono::steady_clock::now();
    if (frontend_.wants_stop()) {
      channel.process.signal(debug::interrupt_signal);
      deadline = deadline.value_or(now + patience_with_host);
    }
    if (may_be_in_host && deadline && now > *deadline) {
      channel.process.signal(SIGSTOP);
      is_frozen_ = true;
      throw InHostCode{};
    }
    const bool has_line = channel.has_line() || channel.process.wait_briefly();
    const std::optional<json> line = has_line ? channel.next_line() : std::nullopt;
    pass_output_on();
    if (has_line && !line)
      throw Gone{judge::explain(channel.process.finish(), crash_.value_or(judge::Crash{}))};
    if (line && line->contains(debug::reply_key)) return line->at(debug::reply_key);
    if (line) read_report(*line);
  }
} catch (const judge::Garbled&) {
  throw Gone{judge::interference()};
} catch (const toolchain::Unsupported& lack) {
  throw Gone{lack.finding, true};
}

debug::Stop Target::await_stop() {
  if (std::exchange(is_frozen_, false)) debuggee_.channel->process.signal(SIGCONT);
  return await_reply(true);
}

json Target::exchange(const debug::Request& request, bool may_be_in_host) {
  if (is_frozen_)
    throw Refused("The program is in host code, which is not inspected. Type continue, or run.");
  debuggee_.channel->process.send(protocol::one_line(protocol::encode(request)) + "\n");
  json reply = await_reply(may_be_in_host);
  if (!reply.contains("error")) return reply;
  const std::string error = reply.at("error");
  throw Refused(reply.contains("name") ? error + suggestion(reply.at("name"), reply.at("names"))
                                       : error);
}

debug::Stop Target::run(const debug::Goal& goal, bool may_be_in_host) {
  return exchange(goal, may_be_in_host);
}

}  // namespace lab::debugger
