// Grades a class of 20, and then one of 200, on lessons 05 and 06. Every file differs.
#include <fmt/format.h>

#include <chrono>

#include "benchmarks/benchmarks.hpp"
#include "course/catalog/lesson.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace lab::benchmarks {
namespace {

namespace fs = std::filesystem;

constexpr double target_minutes = 15;
constexpr double allowed_growth = 1.25;

// Of each ten: six right, one of the rung before, two with the starter's fault, one with a wrong
// sum.
std::string answer(int student, int lesson) {
  const auto file = [](int number, bool solved) {
    const course::Lesson which = course::find_lesson(std::to_string(number));
    return read_file(solved ? which.solution() : which.starter()).value_or("");
  };
  const int kind = student % 10;
  std::string text = file(kind == 6 ? lesson - 1 : lesson + (kind == 5), kind < 7 || kind == 9);
  if (kind == 9) text.replace(text.find("i < n"), 5, "i + 1 < n");
  const std::string kernel = "sum_blocks";
  for (std::size_t at = 0; (at = text.find(kernel, at)) != std::string::npos; at += kernel.size())
    text.insert(at + kernel.size(), std::to_string(student));
  return text;
}

struct Cost {
  double minutes = 0;
  double mb = 0;
};

Cost grade_class(const std::string& lab, int students) {
  const TemporaryFolder folder;
  write_file(folder.path() / "hw.toml", "title = \"Benchmark\"\n[lessons]\n05 = 10\n06 = 10\n");
  for (int student = 0; student < students; ++student) {
    const fs::path own = folder.path() / fmt::format("class/student{:03}", student);
    create_directories(own);
    for (const int lesson : {5, 6})
      write_file(own / fmt::format("lesson0{}.cu", lesson), answer(student, lesson));
  }
  const auto start = std::chrono::steady_clock::now();
  Process grader({{lab, "grade", "hw.toml", "class", "--out", "out", "--no-gpu", "--jobs", "2"},
                  folder.path()},
                 {.seconds = 3600, .whole_family = true});
  if (!grader.finish().succeeded()) throw std::runtime_error(grader.take_output());
  const Cost cost{
      std::chrono::duration<double, std::ratio<60>>(std::chrono::steady_clock::now() - start)
          .count(),
      double(grader.peak_resident_bytes()) / 1e6};

  const std::string grades = read_file(folder.path() / "out/grades.csv").value_or("");
  const auto full = std::ranges::count_if(
      split_lines(grades), [](std::string_view row) { return row.ends_with(",10,10,20,"); });
  if (full != students * 6 / 10) throw std::runtime_error("The marks are wrong:\n" + grades);
  fmt::print("| {} | {} | {:.1f} | {:.0f} |\n", students, 2 * students, cost.minutes, cost.mb);
  std::fflush(stdout);
  return cost;
}

}  // namespace

bool grade_classes(const std::string& lab) {
  fmt::print(
      "| Students | Files | Minutes | Peak memory of all processes, MB |\n|---|---|---|---|\n");
  const Cost small = grade_class(lab, 20);
  const Cost large = grade_class(lab, 200);
  return large.minutes < target_minutes && large.mb < allowed_growth * small.mb;
}

}  // namespace lab::benchmarks
