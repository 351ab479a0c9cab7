// Runs the lab as a user does.
#pragma once

#include <doctest/doctest.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <ostream>
#include <string>
#include <vector>

#include "course/catalog/lesson.hpp"
#include "support/temporary.hpp"

namespace lab::tests {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;
using nlohmann::json;
using support::TemporaryFolder;

struct Result {
  int status = 0;
  std::string text;  // Standard output and error together.
  json report;
  std::string output = {};  // Of a program, which `text` then lacks.

  std::string row(std::string_view name) const;  // Its status.
  json first_finding() const;  // A fault explains a wrong answer, so it comes first.
  Words titles() const;
};

// For CHECK_SAYS, so that a failure shows both sides.
struct Holding {
  std::string words;
};
struct Text {
  std::string text;
  bool operator==(const Holding& part) const { return text.find(part.words) != std::string::npos; }
};
inline std::ostream& operator<<(std::ostream& out, const Holding& part) {
  return out << "anything holding \"" << part.words << '"';
}
inline std::ostream& operator<<(std::ostream& out, const Text& whole) { return out << whole.text; }

// Sets a variable of the environment, while it lives.
class Variable {
 public:
  Variable(const char* name, const std::string& value);
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  ~Variable();

 private:
  const char* name_;
  std::optional<std::string> before_;
};

// While it lives, the lab takes the simulator for a real card, and so runs its code for cards.
class SimulatedCard {
 public:
  SimulatedCard();

 private:
  TemporaryFolder folder_;
  Variable preload_;
};

fs::path root();
inline fs::path programs() { return root() / "checker/tests/programs"; }
std::string lab_program();
Result run_lab(Words arguments);
// On the simulator alone and with a fixed seed, unless `options` are given.
Result check(const std::string& lesson, const fs::path& file,
             Words options = {"--no-gpu", "--seed", "1"});
Result check_text(const std::string& lesson, std::string_view text,
                  const std::string& name = "answer.cu");

Result run_program(const fs::path& file, Words options = {});

std::vector<course::Lesson> lessons();
bool is_reduction(const course::Lesson& lesson);   // One of the classic seven.
bool can_be_judged(const course::Lesson& lesson);  // If not, it says that it is skipped.
std::vector<fs::path> files_in(const fs::path& folder, std::string_view extension);  // In order.
std::string text_of(const fs::path& file);
std::string replaced(std::string text, std::string_view old_part,
                     std::string_view new_part);  // Everywhere.
std::string squeezed(std::string_view text);      // Each run of white space becomes one space.

// Says what was not tested, and makes Meson show the whole file as skipped.
void skip(const std::string& why);
bool anything_skipped();

}  // namespace lab::tests

// The words may be broken over lines.
#define CHECK_SAYS(text, words) \
  CHECK(::lab::tests::Text{::lab::tests::squeezed(text)} == ::lab::tests::Holding{words})
#define CHECK_NEVER_SAYS(text, words) \
  CHECK_FALSE(::lab::tests::Text{text} == ::lab::tests::Holding{words})
