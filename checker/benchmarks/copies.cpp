// Grades a class of 200 with planted copies, counts the pairs that are flagged, and times the
// comparing: of that class, and of one with each student ten times over.
#include <fmt/format.h>

#include <chrono>

#include "benchmarks/benchmarks.hpp"
#include "classroom/similarity/report.hpp"
#include "classroom/table.hpp"
#include "config.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lab::benchmarks {
namespace {

namespace fs = std::filesystem;

constexpr const char* stock = "stock solution";
constexpr std::array disguises{"reformatted", "renamed", "reordered", "rewritten"};

// By the heading above each: "w3-07", or "renamed copy of w3-07".
std::map<std::string, std::string> answers() {
  std::map<std::string, std::string> all;
  std::string heading;
  for (const char* name : {"answers.txt", "copies.txt"}) {
    const std::string text =
        read_file(fs::path(config::root) / "checker/benchmarks/copies" / name).value_or("");
    for (const std::string_view line : split_lines(text))
      if (line.starts_with("=== "))
        heading = line.substr(4);
      else
        all[heading].append(line).push_back('\n');
  }
  return all;
}

std::string origin_of(const std::string& id) {
  const std::string origin = id.substr(id.rfind(' ') + 1);
  return id == stock || origin == "stock" ? stock : origin;
}

template <class Work>
double seconds_of(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void count_pairs(const fs::path& results, const std::map<std::string, std::string>& all) {
  const classroom::Table table(read_file(results / "similar.csv").value_or(""));
  std::set<std::string> found;
  std::vector<std::string> false_pairs;
  for (std::size_t row = 1; row < table.rows(); ++row) {
    const std::string one = table.at(row, 1);
    const std::string other = table.at(row, 3);
    if (origin_of(one) != origin_of(other))
      false_pairs.push_back(fmt::format("{} and {}: {}", one, other, table.at(row, 9)));
    else if (other == origin_of(one) || one == origin_of(other))
      found.insert(other == origin_of(one) ? one : other);
  }
  fmt::print("| Disguise | Planted | Found |\n|---|---|---|\n");
  for (const std::string disguise : disguises)
    fmt::print("| {} | {} | {} |\n", disguise,
               std::ranges::count_if(
                   all, [&](const auto& answer) { return answer.first.starts_with(disguise); }),
               std::ranges::count_if(
                   found, [&](const std::string& id) { return id.starts_with(disguise); }));
  fmt::print("\n");
  for (const auto& [id, source] : all)
    if (id != origin_of(id) && !found.contains(id)) fmt::print("Missed: {}\n", id);
  for (const std::string& pair : false_pairs) fmt::print("False: {}\n", pair);
  fmt::print("False pairs: {} of {}.\n\n", false_pairs.size(),
             grouped(all.size() * (all.size() + 1) / 2));
}

void multiply_class(classroom::Ledger& ledger, int times) {
  const fs::path records = ledger.folder() / "records";
  for (auto [id, student] : std::map(ledger.contents.students))
    for (int i = 1; i < times; ++i) {
      student.id = fmt::format("{} {}", id, i);
      ledger.contents.students[student.id] = student;
      fs::copy(records / id, records / student.id);
    }
}

}  // namespace

bool find_copies(const std::string& lab) {
  const TemporaryFolder folder;
  const fs::path results = folder.path() / "out";
  write_file(folder.path() / "hw.toml", "title = \"Benchmark\"\n[lessons]\n06b = 10\n");
  const std::map<std::string, std::string> all = answers();
  for (const auto& [id, source] : all) {
    create_directories(folder.path() / "class" / id);
    write_file(folder.path() / "class" / id / "lesson06b.cu", source);
  }
  const double grading = seconds_of([&] {
    const Finished graded =
        run({{lab, "grade", "hw.toml", "class", "--out", "out", "--no-gpu", "--jobs", "2"},
             folder.path()},
            {.seconds = 3000});
    if (!graded.ending.succeeded()) throw std::runtime_error(graded.output);
  });
  count_pairs(results, all);

  const classroom::Assignment assignment = classroom::load_assignment(folder.path() / "hw.toml");
  classroom::Ledger ledger(results);
  fmt::print(
      "Grading {} took {:.0f} s.\n\n| Students | Pairs flagged | Comparing, s |\n|---|---|---|\n",
      all.size(), grading);
  double comparing = 0;
  for (const int times : {1, 10}) {
    multiply_class(ledger, times);
    fs::remove_all(results / "similar");
    std::size_t pairs = 0;
    comparing =
        seconds_of([&] { pairs = classroom::similarity::write_report(assignment, ledger); });
    fmt::print("| {} | {} | {:.2f} |\n", ledger.contents.students.size(), pairs, comparing);
  }
  return comparing < grading;
}

}  // namespace lab::benchmarks
