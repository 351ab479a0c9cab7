#include "classroom/assignment.hpp"

#include <fmt/format.h>

#include <numeric>
#include <regex>

#include "classroom/settings.hpp"
#include "course/catalog/lesson_id.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lab::classroom {
namespace {

constexpr std::size_t largest_assignment = 1 << 20;
constexpr std::size_t longest_part_name = 60;

// The instructor's own come first, so that they can take the number of one of the lab's.
std::vector<fs::path> folders_in(const toml::node* node, const fs::path& beside) {
  std::vector<fs::path> folders;
  const auto add = [&](const std::vector<fs::path>& more) {
    folders.insert(folders.end(), more.begin(), more.end());
  };
  if (node && !node->is_array())
    throw BadSetting(*node, "`folders` must be a list, such as [\"my-course\"].");
  for (const toml::node& name : node ? *node->as_array() : toml::array{}) {
    const fs::path folder = beside / name.value_or("?");
    if (fs::is_directory(folder / "lessons"))
      add(course::lesson_folders(fs::canonical(folder)));
    else if (fs::exists(folder / "lesson.toml"))
      add({fs::canonical(folder)});
    else
      throw BadSetting(*node, fmt::format("{} holds neither lessons/ nor a lesson.toml.",
                                          support::shown_path(folder)));
  }
  add(course::lesson_folders());
  return folders;
}

std::vector<Assignment::Part> parts_in(const toml::table& table,
                                       const std::vector<fs::path>& folders) {
  std::map<std::string, Assignment::Part> by_number;
  for (const auto& [key, value] : table) {
    Assignment::Part part;
    try {
      part.lesson = course::find_lesson(support::lower(std::string(key.str())), folders);
    } catch (const support::UsageError& error) {
      throw BadSetting(value, error.what());
    }
    part.points = number_in(value, "A lesson's points", most_points);
    if (!by_number.emplace(part.lesson.number, part).second)
      throw BadSetting(value, fmt::format("Lesson {} is listed twice.", part.lesson.number));
  }
  if (by_number.empty()) throw BadSetting(table, "[lessons] needs a line such as 05 = 10.");
  std::vector<Assignment::Part> parts;
  parts.reserve(by_number.size());
  for (const auto& [number, part] : by_number) parts.push_back(part);
  return parts;
}

// The stock ones too, whose folders the students' copy lacks.
std::set<std::string> challenges_among(std::vector<fs::path> folders) {
  folders.insert(folders.end(), course::stock_folders().begin(), course::stock_folders().end());
  std::set<std::string> numbers;
  for (const fs::path& folder : folders)
    if (course::is_challenge_id(course::id_of(folder))) numbers.insert(course::id_of(folder));
  return numbers;
}

Shares split_in(const toml::table& table) {
  Shares split{};
  for (const auto& [key, value] : table) {
    const auto* aspect = std::ranges::find(aspect_names, key.str());
    if (aspect == aspect_names.end())
      throw BadSetting(
          value,
          fmt::format("[split] has correctness, technique and time, but no `{}`.", key.str()));
    split[aspect - aspect_names.begin()] = number_in(value, "A share", most_points);
  }
  if (split == Shares{}) throw BadSetting(table, "One share of [split] must be above 0.");
  return split;
}

// Each name becomes a column of grades.csv, and a word of ./lab mark.
void read_hand_parts(const toml::table& table, Assignment& assignment) {
  static const std::regex taken(
      R"(|(lesson *)?\d+[a-z]?|id|name|total|notes?|comments?|why|part|points|submitted|days late)");
  std::multimap<unsigned, std::pair<std::string, const toml::node*>> by_line;
  for (const auto& [key, value] : table)
    by_line.emplace(value.source().begin.line, std::pair(support::trim(key.str()), &value));
  for (const auto& [line, entry] : by_line) {
    const auto& [name, value] = entry;
    if (name.size() > longest_part_name || std::regex_match(support::lower(name), taken) ||
        assignment.hand_part(name))
      throw BadSetting(*value, fmt::format("A part of [by_hand] cannot be named \"{}\". Give it a "
                                           "short name of its own, as in report = 5.",
                                           name));
    assignment.by_hand.push_back({name, number_in(*value, "A part's points", most_points)});
  }
}

Assignment assignment_in(const toml::table& settings, const fs::path& beside) {
  require_known(settings);
  const toml::node* lessons = settings.get("lessons");
  if (!lessons)
    throw BadSetting(settings, "[lessons] is missing. Below it go lines such as 05 = 10.");

  Assignment assignment;
  const toml::table& points = table_in(*lessons, "lessons");
  const std::vector<fs::path> folders = folders_in(settings.get("folders"), beside);
  assignment.parts = parts_in(points, folders);
  assignment.challenges = challenges_among(folders);
  if (const toml::node* split = settings.get("split"))
    assignment.split = split_in(table_in(*split, "split"));
  if (const toml::node* penalty = settings.get("late_penalty"))
    assignment.late_penalty = number_in(*penalty, "`late_penalty` is a percentage. It", 100);
  if (const toml::node* by_hand = settings.get("by_hand"))
    read_hand_parts(table_in(*by_hand, "by_hand"), assignment);
  read_groups(settings, beside, assignment);
  assignment.deadline = deadline_in(settings);
  assignment.hints = flag_in(settings, "hints", true);
  assignment.title = support::trim(settings["title"].value_or(""));
  if (assignment.title.empty())
    throw BadSetting(settings, "A line such as title = \"Homework 2\" is missing.");
  return assignment;
}

}  // namespace

double Assignment::points() const {
  double sum = 0;
  for (const Part& part : parts) sum += part.points;
  for (const HandPart& part : by_hand) sum += part.points;
  return sum;
}

const Assignment::HandPart* Assignment::hand_part(const std::string& name) const {
  for (const HandPart& part : by_hand)
    if (support::lower(part.name) == support::lower(name)) return &part;
  return nullptr;
}

Shares Assignment::points_for(const Part& part) const {
  Shares shares = split;
  if (!part.lesson.grades(judge::Row::technique)) shares[technique] = 0;
  if (!part.lesson.grades(judge::Row::time)) shares[speed] = 0;
  if (shares == Shares{}) shares[correctness] = 1;
  const double whole = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) share *= part.points / whole;
  return shares;
}

Assignment load_assignment(const fs::path& file) {
  support::require_source(file);
  const auto at = [&](unsigned line, std::string_view words) {
    return fmt::format("{}:{}: {}", support::shown_path(file), std::max(line, 1U), words);
  };
  const auto refusal = [&](unsigned line, std::string_view why) {
    return support::UsageError(at(line, why));
  };
  if (fs::file_size(file) > largest_assignment)
    throw refusal(1, "An assignment file is at most 1 MiB.");
  const std::string text = support::normalise_source(support::read_file(file).value_or(""));
  try {
    const toml::table settings = toml::parse(text);
    Assignment assignment = assignment_in(settings, fs::absolute(file).parent_path());
    for (const auto& [line, question] : slips_in(settings, assignment))
      assignment.questions.push_back(at(line, question));
    return assignment;
  } catch (const toml::parse_error& error) {
    throw refusal(error.source().begin.line,
                  fmt::format("{}. The file is TOML: UTF-8, with decimal points, and straight "
                              "quotes round words and times.",
                              error.description()));
  } catch (const BadSetting& error) {
    throw refusal(error.line, error.what());
  }
}

Assignment assignment_of_this_copy() {
  const fs::path file = course::course_folder() / assignment_name;
  if (!fs::exists(file))
    throw support::UsageError(
        "This copy of the lab is not an assignment. Use the one from your instructor, which ./lab "
        "assign made.");
  return load_assignment(file);
}

}  // namespace lab::classroom
