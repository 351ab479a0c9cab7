// The commands that move, and those that say where to stop.
#include <fmt/format.h>
#include <unistd.h>

#include <iomanip>
#include <regex>
#include <sstream>

#include "debugger/commands.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lab::debugger {

std::uint64_t index_in(std::string text, const std::array<unsigned, 3>& size, const char* what) {
  std::erase_if(text, [](char c) { return c == '(' || c == ')' || c == ' '; });
  std::vector<std::uint64_t> at;
  std::istringstream parts(text);
  for (std::string part; std::getline(parts, part, ',');)
    at.push_back(number_in(part).value_or(UINT64_MAX));
  if (at.size() == 1 && at[0] < volume(size)) return at[0];
  const bool is_triple = at.size() == 2 || at.size() == 3;
  at.resize(3);
  if (is_triple && at[0] < size[0] && at[1] < size[1] && at[2] < size[2])
    return at[0] + size[0] * (at[1] + size[1] * at[2]);
  throw Refused(fmt::format("There is no {} {:.40}: they go from (0,0,0) to {}.", what, text,
                            coordinates(size, volume(size) - 1)));
}

void Commands::announce(const Halt& halt) {
  const bool is_result = halt.words.starts_with("Value returned");
  if (halt.fault) frontend_.show(*halt.fault);
  if (halt.kind == Halt::watchpoint)
    frontend_.write(halt.words + "\n");
  else if (!halt.words.empty() && !is_result)
    frontend_.say(halt.words);
  frontend_.write(narrator_.place(halt) + (is_result ? halt.words + "\n" : ""));
  next_listed_.reset();
  show_displays(0);
}

void Commands::moved(const Halt& halt) {
  halt_ = halt;
  announce(halt);
}

void Commands::repeat(const Words& words, const std::function<Halt()>& move) {
  for (unsigned left = count_in(words.rest); left > 0; --left) {
    const Halt halt = move();
    moved(halt);
    if (halt.kind > Halt::breakpoint || halt.kind == Halt::entry || frontend_.wants_stop()) break;
  }
}

void Commands::run(const Words& words, bool stops_at_start) {
  Start how;
  std::vector<std::string> arguments;
  std::istringstream stream(words.rest);
  for (std::string word; stream >> std::quoted(word);) {
    if (!word.starts_with('<')) {
      arguments.push_back(word);
      continue;
    }
    if (word.erase(0, 1).empty()) stream >> std::quoted(word);
    if (access(word.c_str(), R_OK) != 0) throw Refused(fmt::format("Cannot read \"{}\".", word));
    how.input = word;
  }
  if (!arguments.empty()) arguments_ = arguments;
  how.arguments = arguments_;
  const auto watchpoints = [&] {
    return std::ranges::count_if(session_.breakpoints.all(),
                                 [](const auto& entry) { return !entry.second.watched.empty(); });
  };
  const auto watched = watchpoints();
  const bool goes_on = !stops_at_start && session_.is_fresh(how);
  if (!goes_on) narrator_.forget();
  const Halt halt = stops_at_start ? session_.start(how) : session_.run(how);
  if (watchpoints() != watched) frontend_.say("The watchpoints of the last run are gone.");
  moved(halt);
}

void Commands::cuda(const Words& words) {
  static const std::regex choice(R"(\s*([a-z]+)\s*(\([^)]*\)|[-\d][\d, ]*)?\s*)");
  const std::optional<debug::Launch> launch = session_.launch();
  if (!launch) throw Refused("No kernel is running.");
  debug::Thread thread = session_.focus().thread.value_or(debug::Thread{});
  bool moves = false;
  std::smatch match;
  for (std::string rest = words.rest; !rest.empty(); rest = match.suffix()) {
    const bool fits =
        std::regex_search(rest, match, choice, std::regex_constants::match_continuous);
    const std::string what = fits ? match.str(1) : rest;
    const std::vector<std::string> known{"block", "thread", "warp", "lane", "kernel"};
    if (!fits || std::ranges::count(known, what) == 0)
      throw Refused(fmt::format("`cuda` does not know `{:.40}`.{} Write: cuda block 2 thread 5",
                                what, suggestion(what, known)));
    if (!match[2].matched || what == "kernel") continue;
    moves = true;
    const unsigned warps = unsigned(volume(launch->block) + 31) / 32;
    if (what == "block")
      thread.block = index_in(match[2], launch->grid, "block");
    else if (what == "thread")
      thread.thread = unsigned(index_in(match[2], launch->block, "thread"));
    else if (what == "warp")
      thread.thread = unsigned(index_in(match[2], {warps, 1, 1}, "warp")) * 32 + thread.thread % 32;
    else
      thread.thread = thread.thread / 32 * 32 + unsigned(index_in(match[2], {32, 1, 1}, "lane"));
  }
  if (!moves) return frontend_.write(narrator_.focus() + "\n");
  index_in(std::to_string(thread.thread), launch->block, "thread");
  moved(session_.focus_on(thread));
}

void Commands::move_frame(const Words& words, int direction) {
  narrator_.focus();
  const unsigned own = session_.focus().frame;
  const unsigned count = direction == 0 && words.rest.empty() ? own : count_in(words.rest);
  if (direction < 0 && count > own) throw Refused("This is the innermost call.");
  session_.select_frame(direction == 0 ? count : direction > 0 ? own + count : own - count);
  const unsigned frame = session_.focus().frame;
  next_listed_.reset();
  frontend_.write(fmt::format("#{:<2} {}{}", frame, narrator_.frame(frame),
                              narrator_.source_line(session_.frames()[frame].line)));
}

Breakpoint Commands::place_named(const std::string& text) {
  const std::vector<debug::Frame>& frames = session_.frames();
  const SourceLine here = frames.empty() ? SourceLine{} : frames[session_.focus().frame].line;
  const SourceFile* current = session_.file(here.first);
  Breakpoint place{.file = current ? current->path : session_.main_file()};
  if (text.empty() && !current) throw Refused("Name a line, a kernel or a function.");
  const std::size_t colon = text.rfind(':');
  const std::optional<std::uint64_t> line =
      text.empty() ? here.second : number_in(text.substr(colon + 1));
  if (!line) return {.function = text.substr(0, text.find('('))};
  place.line = unsigned(std::min<std::uint64_t>(*line, UINT32_MAX));
  if (colon == std::string::npos) return place;

  std::string name = text.substr(0, colon);
  std::erase(name, '"');
  std::vector<std::string> known;
  for (const std::filesystem::path& path : session_.breakpoints.files()) {
    if (path.string().ends_with("/" + name) || path == support::full_path(name))
      return {.file = path, .line = place.line};
    known.push_back(path.filename());
  }
  throw Refused(
      fmt::format("No device code comes from a file `{}`.{}", name, suggestion(name, known)));
}

void Commands::set_breakpoint(const Words& words, bool is_temporary) {
  static const std::regex keyword(R"((^|\s)if\b)");
  std::smatch match;
  const bool has_condition = std::regex_search(words.rest, match, keyword);
  Breakpoint wanted =
      place_named(std::string(support::trim(has_condition ? match.prefix().str() : words.rest)));
  if (has_condition) wanted.condition = support::trim(match.suffix().str());
  if (has_condition && wanted.condition.empty())
    throw Refused("A condition is missing after `if`.");
  wanted.is_temporary = is_temporary;
  const Breakpoint& set = session_.set_breakpoint(wanted);
  const bool has_moved = wanted.function.empty() && set.line != wanted.line;
  frontend_.say(
      fmt::format("Breakpoint {} at {}:{}.{}", set.number, set.file.filename().string(), set.line,
                  has_moved ? fmt::format(" No statement begins on line {}.", wanted.line) : ""));
}

void Commands::watch(const Words& words) {
  std::string expression = words.rest;
  if (const auto [option, rest] = first_word(expression); option == "-l" || option == "-location")
    expression = rest;
  const Breakpoint& set = session_.watch(expression, session_.focus());
  constexpr std::array whose{"", ", in this block", ", in this thread", ", in this thread"};
  frontend_.say(
      fmt::format("Watchpoint {}: {}{}", set.number, expression, whose.at(set.cell.kind)));
}

void Commands::change_breakpoints(const Words& words, const std::function<void(unsigned)>& change) {
  std::vector<unsigned> numbers;
  std::istringstream stream(words.rest);
  for (std::string word; stream >> word;)
    if (word != "breakpoints") numbers.push_back(session_.breakpoints.at(count_in(word)).number);
  if (numbers.empty())
    for (const auto& [number, breakpoint] : session_.breakpoints.all()) numbers.push_back(number);
  std::ranges::for_each(numbers, change);
}

void Commands::condition(const Words& words) {
  const auto [number, expression] = first_word(words.rest);
  if (number.empty()) throw Refused("Name a breakpoint's number, as in: condition 1 i == 37");
  session_.set_condition(count_in(number), expression);
}

}  // namespace lab::debugger
