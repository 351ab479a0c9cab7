#include "classroom/scaffold.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <regex>

#include "classroom/templates.hpp"
#include "course/catalog/lesson_id.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lab::classroom {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t longest_lesson_name = 80;

// What sets a repair apart from a challenge.
struct Kind {
  const char *templates, *finding, *question, *place, *answer;
};
constexpr Kind repair{
    "repair/", "out of bounds in global memory",
    "An array has n elements. What is the number of the last one?",
    "Look at the `if` in the kernel. Which values of `i` does it let through?",
    "The thread whose `i` equals `n` has no element, so the test must stop it too."};
constexpr Kind challenge{
    "challenge/", "no kernel is launched",
    "If each thread scales one element, how does it know which? How many blocks are needed?",
    "Work out `i` from the block and the thread. Round the number of blocks up.",
    "Let `i` be blockIdx.x * blockDim.x + threadIdx.x, and write out[i] only if `i` is below `n`."};

// Of the course and of the lab, which an assignment may mix.
std::vector<fs::path> lessons_beside(const fs::path& course) {
  std::vector<fs::path> folders;
  for (const fs::path& from : {course, course::course_folder()})
    if (fs::is_directory(from / "lessons"))
      std::ranges::copy(course::lesson_folders(from), std::back_inserter(folders));
  return folders;
}

unsigned long number_after(const std::vector<fs::path>& folders) {
  unsigned long next = 0;
  for (const fs::path& folder : folders)
    next = std::max(next, std::strtoul(folder.filename().c_str(), nullptr, 10) + 1);
  return next;
}

}  // namespace

course::Lesson scaffold(const fs::path& course, std::string name, std::string title) {
  static const std::regex form(R"((?:(\d{1,3})([a-z])?(?:-|$))?([a-z][a-z0-9-]*)?)");
  name = support::lower(name);
  std::ranges::replace_if(name, [](char c) { return c == ' ' || c == '_'; }, '-');
  std::smatch part;
  if (name.empty() || name.size() > longest_lesson_name || !std::regex_match(name, part, form))
    throw support::UsageError(
        "Name the lesson with a number and plain words, such as 90-scale-an-array.");
  const std::vector<fs::path> others = lessons_beside(course);
  const std::string number = fmt::format(
      "{:02}{}", part[1].matched ? std::stoul(part[1]) : number_after(others), part.str(2));
  // A stock lesson gives way.
  for (const fs::path& other : others)
    if (course::id_of(other) == number && !course::is_stock(other))
      throw support::UsageError(
          fmt::format("That number belongs to {}. Choose another.", support::shown_path(other)));

  std::string words = part[3].matched ? part.str(3) : "scale";
  const std::string folder = number + "-" + words;
  std::ranges::replace(words, '-', ' ');
  words[0] = char(std::toupper(words[0]));
  if (title.empty()) title = words;
  const fs::path lesson = course / "lessons" / folder;
  const fs::path solution = course / "solutions" / folder;
  for (const fs::path& place : {lesson, solution})
    if (fs::exists(place))
      throw support::UsageError(support::shown_path(place) + " is there already.");

  const Kind& kind = course::is_challenge_id(number) ? challenge : repair;
  const std::string own = kind.templates;
  const std::map<std::string, std::string> values{
      {"FINDING", kind.finding},
      {"QUESTION", kind.question},
      {"PLACE", kind.place},
      {"ANSWER", kind.answer},
      {"NUMBER", number},
      {"FOLDER", folder},
      {"TITLE", title},
      {"QUOTED_TITLE",
       nlohmann::json(title).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)}};
  const std::string file = "lesson" + number + ".cu";
  for (const auto& [pattern, place] : std::initializer_list<std::pair<std::string, fs::path>>{
           {own + "page.md", lesson / "README.md"},
           {own + "starter.cu", lesson / file},
           {own + "starter.cu", lesson / ".starter" / file},
           {"cases.cpp", lesson / "cases.cpp"},
           {"solution.cu", solution / file},
           {own + "debrief.md", solution / "README.md"},
           {"lesson.toml", lesson / "lesson.toml"}})
    write_from_template("lesson/" + pattern, place, values);
  return course::load_lesson(fs::canonical(lesson));
}

}  // namespace lab::classroom
