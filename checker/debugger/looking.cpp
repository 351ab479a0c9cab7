// The commands that show things, and move nothing.
#include <fmt/format.h>

#include <sstream>

#include "debugger/commands.hpp"

namespace lab::debugger {

using debug::Query;

void Commands::print(const Words& words) {
  const auto value =
      session_.ask<debug::Value>({Query::evaluate, session_.focus(), words.rest, words.format});
  const bool is_pointer = value.text.starts_with("0x") && words.format.empty();
  frontend_.write(fmt::format("${} = {}{}\n", ++last_value_,
                              is_pointer ? "(" + value.type + ") " : "", value.text));
}

void Commands::show_displays(unsigned first) {
  for (const auto& [number, words] : displays_) {
    if (number < first || !session_.focus().thread) continue;
    try {
      const auto value =
          session_.ask<debug::Value>({Query::evaluate, session_.focus(), words.rest, words.format});
      frontend_.write(fmt::format("{}: {} = {}\n", number, words.rest, value.text));
    } catch (const Refused& why) {
      // As in gdb, one whose names are not in scope here is left out.
      if (!std::string_view(why.what()).starts_with("There is no"))
        frontend_.write(fmt::format("{}: {} = <{}>\n", number, words.rest, why.what()));
    }
  }
}

void Commands::display(const Words& words) {
  if (words.rest.empty()) return show_displays(0);
  session_.ask<std::string>({Query::type, session_.focus(), words.rest});
  displays_[++last_display_] = words;
  show_displays(last_display_);
}

void Commands::undisplay(const Words& words) {
  if (words.rest.empty()) displays_.clear();
  std::istringstream numbers(words.rest);
  for (std::string word; numbers >> word;)
    if (displays_.erase(count_in(word)) == 0) throw Refused("There is no display " + word + ".");
}

void Commands::show_type(const Words& words, bool with_members) {
  const Query query{.kind = Query::type,
                    .focus = session_.focus(),
                    .expression = words.rest,
                    .count = with_members};
  frontend_.write("type = " + session_.ask<std::string>(query) + "\n");
}

void Commands::show_variables(Query::Kind kind, bool parameters) {
  if (kind == Query::locals && !parameters) narrator_.focus();
  std::string text;
  for (const auto& value : session_.ask<std::vector<debug::Value>>({kind, session_.focus()}))
    if (value.is_parameter == parameters) text += fmt::format("{} = {}\n", value.name, value.text);
  const char* what = kind == Query::globals ? "device variables"
                     : parameters           ? "arguments"
                                            : "locals";
  frontend_.write(text.empty() ? fmt::format("No {}.\n", what) : text);
}

void Commands::info(const Words& words) {
  auto [topic, rest] = first_word(words.rest);
  std::vector<std::string> topics{"breakpoints", "watchpoints", "locals",  "args",
                                  "variables",   "threads",     "display", "cuda"};
  if (topic == "cuda") {
    topic = first_word(rest).first;
    topics = {"threads", "warps", "lanes", "blocks", "barriers", "kernels"};
  }
  const auto known = std::ranges::find_if(
      topics, [&typed = topic](const std::string& name) { return name.starts_with(typed); });
  if (topic.empty() || known == topics.end())
    throw Refused(fmt::format("`info` does not know `{:.40}`.{} See: help info", words.rest,
                              topic.empty() ? "" : suggestion(topic, topics)));
  if (*known == "locals" || *known == "args")
    return show_variables(Query::locals, *known == "args");
  if (*known == "variables") return show_variables(Query::globals, false);
  if (*known == "display") return show_displays(0);
  if (*known == "cuda") throw Refused("Write: info cuda threads");
  frontend_.write(known->ends_with("points") ? narrator_.breakpoints()
                  : *known == "kernels"      ? narrator_.launch()
                                             : narrator_.threads());
}

void Commands::list(const Words& words) {
  constexpr unsigned shown = 10;
  const std::size_t comma =
      words.rest.find('<') == std::string::npos ? words.rest.find(',') : std::string::npos;
  SourceLine first = next_listed_.value_or(SourceLine{});
  if (!words.rest.empty() || !next_listed_) {
    Breakpoint place = words.rest.empty() && !session_.focus().thread
                           ? place_named("1")
                           : place_named(words.rest.substr(0, comma));
    if (!place.function.empty()) place = session_.breakpoints.placed(place);
    for (const auto& [name, file] : session_.target().files())
      if (file.path == place.file) first.first = name;
    first.second =
        comma != std::string::npos ? place.line : std::max(place.line, shown / 2 + 1) - shown / 2;
  }
  const unsigned last = comma != std::string::npos
                            ? count_in(first_word(words.rest.substr(comma + 1)).first)
                            : first.second + shown - 1;
  std::string text;
  for (first.second = std::max(first.second, 1U); first.second <= last; ++first.second) {
    const std::string line = narrator_.source_line(first);
    if (line.empty()) break;
    text += line;
  }
  if (text.empty()) throw Refused("The file has no such lines.");
  next_listed_ = first;
  frontend_.write(text);
}

}  // namespace lab::debugger
