#include "classroom/gradescope.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <cmath>

#include "classroom/archive.hpp"
#include "classroom/calibration.hpp"
#include "classroom/handout.hpp"
#include "classroom/scheme.hpp"
#include "classroom/stored.hpp"
#include "classroom/templates.hpp"
#include "support/files.hpp"
#include "toolchain/compiler.hpp"
#include "toolchain/search_path.hpp"

namespace lab::classroom {
namespace {

// Gradescope's defaults.
constexpr double given_cores = 0.5;
constexpr double given_mb = 768;
constexpr double given_seconds = 600;
// For a slower machine, and for answers that cost more than the two that are tried.
constexpr double time_margin = 3;
constexpr double memory_margin = 1.2;

double children_seconds() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return double(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         double(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

std::vector<std::string> advice_on_limits(const Assignment& assignment, const fs::path& copy,
                                          const Calibrations& calibrations) {
  double seconds = 0;
  double mb = 0;
  for (const Assignment::Part& part : assignment.parts) {
    const course::Lesson& lesson = part.lesson;
    const auto reference =
        course::load_lesson(copy / "lessons" / lesson.folder.filename()).reference;
    double slower = 0;
    Ticket starter{lesson.folder, reference.value_or(""), lesson.starter(), 1, {Sandbox::none}};
    starter.cases = part.cases;
    if (part.cases.any()) calibrations.at(lesson.number).at("groups").get_to(starter.groups);
    for (const Ticket& ticket : {starter, for_known_answer(starter, lesson)}) {
      const double before = children_seconds();
      std::size_t peak = 0;
      examine(ticket, &peak);
      slower = std::max(slower, children_seconds() - before);
      mb = std::max(mb, double(peak) / (1 << 20));
    }
    seconds += slower / given_cores;
  }
  std::vector<std::string> advice{
      fmt::format("Here, the starters and solutions take up to {:.0f} MB, and an estimated {:.0f} "
                  "s on Gradescope's half a core.",
                  mb, seconds)};
  if (mb * memory_margin > given_mb)
    advice.push_back(fmt::format("Raise the container's memory from 768 MB to {} GB or more.",
                                 std::ceil(2 * mb * memory_margin / 1024) / 2));
  if (seconds * time_margin > given_seconds)
    advice.push_back(fmt::format(
        "Raise the time limit from 10 minutes to {:.0f}, or the container's cores to match.",
        std::ceil(seconds * time_margin / 60)));
  if (advice.size() == 1) advice.emplace_back("That fits its default limits.");
  return advice;
}

// With the headers that it includes, each as far from it as before. Returns the copy's name.
fs::path copy_cases(const fs::path& file, const fs::path& folder) {
  const std::vector<support::SourceFile> files = toolchain::with_headers(file);
  fs::path top = file.parent_path();
  for (const support::SourceFile& each : files)
    while (*each.path.lexically_relative(top).begin() == "..") top = top.parent_path();
  for (const support::SourceFile& each : files)
    update_file(folder / each.path.lexically_relative(top), each.bytes);
  return folder / file.lexically_relative(top);
}

void write_withheld(const Assignment& assignment, const Calibrations& calibrations,
                    const fs::path& copy) {
  const fs::path folder = withheld_in(copy);
  for (Assignment::Part part : assignment.parts) {
    const std::string& lesson = part.lesson.number;
    if (!part.cases.any()) continue;
    std::size_t count = 0;
    for (HiddenGroup& group : part.cases.hidden)
      if (!group.cases.empty())
        group.cases = copy_cases(group.cases, folder / fmt::format("{}-{}", lesson, ++count))
                          .lexically_relative(folder);
    nlohmann::json calibration = calibrations.at(lesson);
    calibration.erase("solution_ptx");
    write_stored(folder / (lesson + ".json"),
                 {{"cases", part.cases}, {"shares", part.shares}, {"calibration", calibration}});
  }
}

}  // namespace

std::vector<std::string> write_autograder(const Assignment& assignment, const fs::path& zip) {
  if (!has_archive_library())
    write_zip(zip, std::map<std::string, std::string>{});  // Says what is missing, before the work.
  const support::TemporaryFolder source;
  const fs::path copy = source.path() / "kernel-lab";
  const Calibrations calibrations = write_handout(assignment, copy, false);
  write_withheld(assignment, calibrations, copy);
  for (const char* script : {"setup.sh", "run_autograder"}) {
    write_from_template(script, source.path() / script);
    fs::permissions(source.path() / script, fs::perms(0755));
  }

  std::vector<std::string> advice = advice_on_limits(assignment, copy, calibrations);
  // Without it, setup.sh downloads one.
  if (const auto micromamba = toolchain::find_program("micromamba")) {
    fs::create_directory(source.path() / "bin");
    fs::copy_file(*micromamba, source.path() / "bin/micromamba");
  }
  if (!assignment.by_hand.empty())
    advice.emplace_back(
        "The autograder leaves out the parts of [by_hand]. Turn on manual grading in Gradescope "
        "for those.");
  if (assignment.penalises())
    advice.emplace_back("The autograder takes nothing off for lateness. Do that in Gradescope.");
  write_zip(zip, source.path());
  return advice;
}

}  // namespace lab::classroom
