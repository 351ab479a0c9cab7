#include "cli/study/suggestions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <regex>

#include "course/catalog/lesson.hpp"
#include "course/catalog/lesson_id.hpp"
#include "report/layout.hpp"
#include "support/text.hpp"

namespace lab::cli {
namespace {

using support::lower;
using support::nearest;
using Words = std::vector<std::string>;

// "lesson5.cu", "lessons/05-reduction/", "005" and "O5" all hold 05.
std::string number_in(std::string word) {
  if (word.size() == 2) std::ranges::replace(word, 'o', '0');
  const std::size_t first = word.find_first_of("0123456789");
  if (first == std::string::npos) return "";
  word = word.substr(first, word.find_first_not_of("0123456789", first) - first);
  return fmt::format("{:0>2}", word.substr(std::min(word.find_first_not_of('0'), word.size())));
}

// "lesson6b.cu", "006B" and "06-b" all hold 06b.
std::string challenge_in(const std::string& word) {
  static const std::regex lettered(R"(\d[ _-]?([a-z])(?![a-z]))");
  std::smatch part;
  return std::regex_search(word, part, lettered) ? number_in(word) + part.str(1) : "";
}

Words words_in(const std::string& text) {
  Words words(1);
  for (const unsigned char c : lower(text)) {
    if (std::isalnum(c))
      words.back() += char(c);
    else if (!words.back().empty())
      words.emplace_back();
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

// By its number, or else by words of its folder's name and its title.
std::vector<course::Lesson> lessons_like(const std::string& typed) {
  std::vector<course::Lesson> found;
  const Words wanted = words_in(typed);
  const std::vector<std::filesystem::path> folders = course::lesson_folders();
  for (const std::string& number : {challenge_in(lower(typed)), number_in(lower(typed))})
    if (const auto named = std::ranges::find(folders, number, course::id_of);
        named != folders.end())
      return {course::load_lesson(*named)};
  for (const std::filesystem::path& folder : folders) {
    const course::Lesson lesson = course::load_lesson(folder);
    const Words known = words_in(folder.filename().string() + " " + lesson.title);
    const auto is_known = [&](const std::string& word) {
      return word.size() < 4 ? std::ranges::count(known, word) != 0 : !nearest(word, known).empty();
    };
    if (!wanted.empty() && std::ranges::all_of(wanted, is_known)) found.push_back(lesson);
  }
  return found;
}

}  // namespace

void require_lesson(const std::string& name) {
  try {
    course::find_lesson(name);
  } catch (const support::UsageError& error) {
    const std::vector<course::Lesson> like = lessons_like(name);
    std::string message = fmt::format("{}\n", error.what());
    if (like.empty()) message += "To see their titles: ./lab list";
    if (like.size() == 1)
      message += fmt::format("Did you mean {} ({})?", like[0].number, like[0].title);
    if (like.size() > 1) {
      message += "Did you mean one of these?";
      for (const course::Lesson& lesson : like)
        message += fmt::format("\n  {:<3}  {}", lesson.number, lesson.title);
    }
    throw support::UsageError(report::printable(message));
  }
}

std::string no_such_command(const std::string& word, const Words& commands) {
  // What other courses call them.
  static const std::map<std::string, std::string> synonyms{
      {"start", "watch"},   {"next", "watch"},   {"ls", "list"},         {"status", "list"},
      {"progress", "list"}, {"lessons", "list"}, {"answer", "solution"}, {"debrief", "solution"},
      {"restore", "reset"}, {"setup", "doctor"}};
  const auto synonym = synonyms.find(lower(word));
  Words meant = synonym != synonyms.end() ? Words{synonym->second} : nearest(word, commands);
  if (meant.empty() && !number_in(word).empty())
    if (const std::vector<course::Lesson> like = lessons_like(word); like.size() == 1)
      meant = {"watch " + like[0].number, "check " + like[0].number};
  if (meant.empty() && word.ends_with(".cu")) meant = {"run " + report::shell_word(word)};
  const std::string advice =
      meant.empty() ? fmt::format("The commands are {}.", fmt::join(commands, ", "))
                    : fmt::format("Did you mean ./lab {}?", fmt::join(meant, " or ./lab "));
  return report::printable(fmt::format("There is no command \"{}\". {}", word, advice));
}

std::optional<std::string> near_option(const std::string& word, const Words& options) {
  const Words meant = nearest(word.substr(0, word.find('=')), options);
  if (meant.empty()) return std::nullopt;
  return report::printable(
      fmt::format("There is no option {}. Did you mean {}?", word, fmt::join(meant, " or ")));
}

}  // namespace lab::cli
