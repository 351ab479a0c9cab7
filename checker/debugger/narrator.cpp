#include "debugger/narrator.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "report/layout.hpp"
#include "support/text.hpp"

namespace lab::debugger {
namespace {

using debug::Query;

constexpr unsigned lanes_in_a_warp = 32;
constexpr std::size_t most_groups = 200;
constexpr std::size_t widest_row = 96;

std::string sides_text(const std::array<unsigned, 3>& size) {
  return fmt::format("({})", fmt::join(size, ","));
}

debug::Launch require_launch(const Session& session) {
  if (const std::optional<debug::Launch> launch = session.launch()) return *launch;
  throw Refused("No kernel is running.");
}

}  // namespace

std::string state_text(const debug::Group& group) {
  switch (group.state) {
    case debug::State::not_started: return "not started";
    case debug::State::running: return "running";
    case debug::State::ready: return "waiting for its turn";
    case debug::State::at_barrier:
      return group.barrier == 0 ? "waiting at the barrier"
                                : fmt::format("waiting at barrier {}", group.barrier);
    case debug::State::at_collective: return "waiting for the lanes of its mask";
    case debug::State::at_join: return "waiting for lanes that went another way";
    case debug::State::stalled: return "waiting for an mbarrier, a copy or its cluster";
    default: return "exited";
  }
}

std::string Narrator::where(const SourceLine& line) const {
  const SourceFile* file = session_.file(line.first);
  const std::filesystem::path path = file ? file->path : std::filesystem::path(line.first);
  return fmt::format("{}:{}", path.filename().string(), line.second);
}

std::string Narrator::source_line(const SourceLine& line) const {
  const SourceFile* file = session_.file(line.first);
  if (!file || line.second == 0 || line.second > file->lines.size()) return "";
  return fmt::format("{:<7} {}\n", line.second, file->lines[line.second - 1]);
}

std::string Narrator::arguments(const debug::Focus& focus) {
  constexpr std::size_t longest = 60;
  std::vector<std::string> parts;
  for (const auto& value : session_.ask<std::vector<debug::Value>>({Query::locals, focus}))
    if (value.is_parameter)
      parts.push_back(value.name + "=" + (value.text.size() > longest ? "..." : value.text));
  return fmt::format("({})", fmt::join(parts, ", "));
}

std::string Narrator::frame(unsigned number) {
  const debug::Frame& frame = session_.frames().at(number);
  return fmt::format("{} {}{}\n", frame.function,
                     frame.is_own ? arguments({session_.focus().thread, number}) : "(...)",
                     frame.line.second != 0 ? " at " + where(frame.line) : "");
}

std::string Narrator::launch() {
  const debug::Launch launch = require_launch(session_);
  std::string text = fmt::format(
      "Launch {}: {}<<<{},{}{}>>> {}\n", launch.number, launch.kernel, sides_text(launch.grid),
      sides_text(launch.block),
      launch.dynamic_shared != 0 ? fmt::format(",{}", launch.dynamic_shared) : "", arguments({}));
  if (const auto site = session_.launch_site())
    text += fmt::format("  from {}:{}, in host code, which is not stepped:\n    {}\n",
                        std::filesystem::path(site->file).filename().string(), site->line,
                        report::quote(site->text));
  return text;
}

std::string Narrator::focus() {
  const std::optional<debug::Thread> thread = session_.focus().thread;
  if (!thread) throw Refused("No thread is in focus. To choose one: cuda block 0 thread 0");
  return fmt::format("{}, warp {}, lane {}", thread_text(require_launch(session_), *thread),
                     thread->thread / lanes_in_a_warp, thread->thread % lanes_in_a_warp);
}

std::string Narrator::place(const Halt& halt) {
  const std::optional<debug::Launch> current = session_.launch();
  const debug::Focus now = session_.focus();
  if (!current || !now.thread) {
    last_.thread.reset();
    return "";
  }
  const debug::Frame innermost = session_.frames()[now.frame];
  const Told told =
      std::exchange(last_, {current->number, now.thread, innermost.function, innermost.depth});
  const bool is_other_launch = told.launch != current->number;
  std::string text = is_other_launch ? launch() : "";
  if (is_other_launch || told.thread != now.thread)
    text += fmt::format("[Switching focus to {}]\n", focus());
  if (halt.kind == Halt::breakpoint) text += fmt::format("Breakpoint {}, ", halt.number);
  if (halt.kind != Halt::step || !text.empty() || told.function != innermost.function ||
      told.depth != innermost.depth)
    text += frame(now.frame);
  return text + source_line(innermost.line);
}

std::string Narrator::backtrace() {
  std::string text;
  for (unsigned number = 0; number < session_.frames().size(); ++number)
    text += fmt::format("#{:<2} {}", number, frame(number));
  return text + launch();
}

std::string Narrator::threads() {
  const debug::Launch launch = require_launch(session_);
  const auto census = session_.ask<debug::Census>({Query::census});
  const std::optional<debug::Thread> focus = session_.focus().thread;
  std::string text = fmt::format("  {:<11} {:<11} {:<12} {:>5}  {:<18} State\n", "BlockIdx",
                                 "ThreadIdx", "To ThreadIdx", "Count", "Line");
  std::uint64_t running = 0;
  std::size_t rows = 0;
  for (const debug::Group& group : census.groups) {
    const auto [block, first] = group.first;
    running += first == 0;
    const bool is_focus_block = focus && focus->block == block;
    if (++rows > most_groups && !is_focus_block) continue;
    text += fmt::format("{} {:<11} {:<11} {:<12} {:>5}  {:<18} {}\n",
                        is_focus_block && focus->thread - first < group.count ? '*' : ' ',
                        coordinates(launch.grid, block), coordinates(launch.block, first),
                        coordinates(launch.block, first + group.count - 1), group.count,
                        group.line ? where(*group.line) : "", state_text(group));
  }
  if (rows > most_groups) text += "Some blocks are left out.\n";
  return text + fmt::format("Blocks: {} running, {} ended, {} not started.\n",
                            support::grouped(running), support::grouped(census.blocks_ended),
                            support::grouped(volume(launch.grid) - running - census.blocks_ended));
}

std::string Narrator::lanes(const std::string& expression, const std::string& format) {
  const auto values =
      session_.ask<std::vector<debug::Value>>({Query::lanes, session_.focus(), expression, format});
  const unsigned first =
      session_.focus().thread.value_or(debug::Thread{}).thread / lanes_in_a_warp * lanes_in_a_warp;
  std::size_t width = 0;
  for (const debug::Value& value : values) width = std::max(width, value.text.size() + 2);
  std::size_t columns = 8;
  while (columns > 1 && columns * width + 14 > widest_row) columns /= 2;
  std::string text = fmt::format("{} in warp {}, threads {} to {}:\n", expression,
                                 first / lanes_in_a_warp, first, first + values.size() - 1);
  bool are_apart = false;
  for (std::size_t lane = 0; lane < values.size(); ++lane) {
    const std::size_t last = std::min(lane + columns, values.size()) - 1;
    if (lane % columns == 0)
      text += fmt::format("  {:<12}", last == lane ? fmt::format("lane {}", lane)
                                                   : fmt::format("lanes {}-{}", lane, last));
    const bool is_apart = !values[lane].name.empty();
    are_apart |= is_apart;
    const bool ends_row = lane % columns == columns - 1 || lane + 1 == values.size();
    text += fmt::format("{:>{}}{}{}", values[lane].text, columns == 1 ? 0 : width - 1,
                        is_apart   ? "*"
                        : ends_row ? ""
                                   : " ",
                        ends_row ? "\n" : "");
  }
  if (std::ranges::count(values, "-", &debug::Value::text) != 0)
    text += "- That lane has exited, or is not in this call.\n";
  return text + (are_apart ? "* That lane is at another line. See: info cuda threads\n" : "");
}

std::string Narrator::breakpoints() const {
  std::string text;
  for (const auto& [number, point] : session_.breakpoints.all()) {
    const std::string what =
        point.watched.empty()
            ? fmt::format("{}{}{}:{}", point.function, point.function.empty() ? "" : " at ",
                          point.file.filename().string(), point.line)
            : point.watched;
    text += fmt::format("{:<3} {}  {}{}{}{}\n", number,
                        point.watched.empty() ? "breakpoint" : "watchpoint", what,
                        point.condition.empty() ? "" : " if " + point.condition,
                        point.is_enabled ? "" : ", disabled",
                        point.hits != 0 ? ", hit " + report::counted(point.hits, "time") : "");
  }
  return text.empty() ? "No breakpoints or watchpoints.\n" : text;
}

}  // namespace lab::debugger
