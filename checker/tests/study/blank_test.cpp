// `reset --blank`, and which failures the hints are offered for.
#include "course/catalog/blank.hpp"

#include <set>

#include "course/catalog/outline.hpp"
#include "support/files.hpp"
#include "tests/classroom/school.hpp"
#include "tests/study/learner.hpp"
#include "tests/study/terminal.hpp"

namespace lab::tests {

TEST_CASE(
    "a kernel lesson's blank has its contract and no kernel, and fails for want of an answer") {
  const Words refused{"01", "02", "03", "12", "13", "14"};
  std::set<std::string> tried;
  for (const course::Lesson& lesson : lessons()) {
    CAPTURE(lesson.number);
    const std::string blank = course::blank_of(lesson).value_or("");
    CHECK(blank.empty() == (std::ranges::count(refused, lesson.number) != 0));
    if (blank.empty() || lesson.is_challenge()) continue;
    CHECK_SAYS(text_of(lesson.solution().parent_path() / "README.md"),
               "./lab reset " + lesson.number + " --blank");
    for (const char* part : {"__global__", "__device__", "<<<", "constexpr", "class "})
      CHECK_NEVER_SAYS(blank, part);
    CHECK((blank.find("2^") != std::string::npos || blank.find("million") != std::string::npos));
    // The reductions share one contract.
    if (!tried.insert(course::code_of(blank)).second) continue;
    const Result result = check_text(lesson.number, blank);
    INFO(result.text);
    CHECK(result.status == 1);
    CHECK(result.first_finding().at("kind") != "compile-error");
    CHECK(result.first_finding().at("kind") != "missing-function");
    CHECK_NEVER_SAYS(result.text, "./lab hint");
  }
}

TEST_CASE_FIXTURE(Learner, "a blank keeps what the interface needs, and nothing else") {
  write_files(folder("01"), {{"cases.cpp", R"(const Function inner{"inner"};)"},
                             {".starter/lesson01.cu", R"(// Lesson 01. It has two mistakes.
#include <cstddef>
#define BLOCK 256

constexpr int channels = 3;
constexpr char brace = '{';  // Nor is this a brace: }
struct __align__(16) Pixel {
  float values[channels];
};
typedef struct { int at; } Place;
struct Helper {
  int operator()(int x) const { return x; }
};
namespace {
int unused() { return 1'000; }
}  // namespace

template <class T = int>
__global__ void __launch_bounds__(BLOCK) work(T* out) { printf("}"); }
int blocks() { return 1; }

// Finds it.
// TODO: mind the end,
// and the start.
Place inner(const Pixel* in) { return {blocks()}; }

/* Does it all. */
extern "C" void outer(const Pixel* in,
                      int* out) {
  work<<<inner(in).at, BLOCK>>>(out);
}
)"}});
  const std::string blank = course::blank_of(course::load_lesson(folder("01"))).value_or("");
  CHECK(blank.substr(blank.find('\n') + 1) == R"(#include <cstddef>

constexpr int channels = 3;

struct __align__(16) Pixel {
  float values[channels];
};

typedef struct { int at; } Place;

// Finds it.
Place inner(const Pixel* in) {
  // TODO: Write this.
  return {};
}

/* Does it all. */
extern "C" void outer(const Pixel* in,
                      int* out) {
  // TODO: Write this.
}
)");
}

TEST_CASE_FIXTURE(Learner, "reset --blank keeps the learner's work, or refuses and leaves it") {
  support::write_file(file("02"), answer());
  const Result reset = lab({"reset", "2", "--blank"});
  CHECK(reset.status == 0);
  CHECK_SAYS(reset.text, "kept as .progress/backups/lesson02-1.cu");
  CHECK(text_of(home() / ".progress/backups/lesson02-1.cu") == answer());
  CHECK(listing().at("current") == "02");
  CHECK_SAYS(lab({"reset", "2", "--blank"}).text, "nothing to keep");
  const Result checked = lab({"check", "2"});
  CHECK(checked.status == 1);
  CHECK_SAYS(checked.text, "This is only the contract");
  CHECK_NEVER_SAYS(checked.text, "starter");
  CHECK_SAYS(lab({"hint", "2"}).text, "These hints are about the starter's mistakes");
  CHECK_NEVER_SAYS(lab({"hint", "1"}).text, "These hints");

  const fs::path settings = folder("01") / "lesson.toml";
  support::write_file(settings, text_of(settings) + "blank = false\n");
  const Result refusal = lab({"reset", "1", "--blank"});
  CHECK(refusal.status == 2);
  CHECK_SAYS(refusal.text, "Lesson 01 has no blank form");
  CHECK(text_of(file("01")) == starter());
}

TEST_CASE("hints are offered for the starter's mistakes, first or later, and for no others") {
  const course::Lesson lesson = course::find_lesson("17");
  const std::string starter = text_of(lesson.starter());
  const std::string solution = text_of(lesson.solution());
  const auto is_offered = [](const std::string& text, const char* failure) {
    const Result result = check_text("17", text);
    CHECK_SAYS(result.text, failure);
    return result.text.find("Stuck? ./lab hint 17") != std::string::npos;
  };
  CHECK(is_offered(replaced(solution, "[side + 1]", "[side]"), "bank conflicts"));
  CHECK_FALSE(is_offered(starter + "nonsense", "does not compile"));
  CHECK_FALSE(is_offered(replaced(solution, "= loaded[k];", "= -loaded[k];"), "a wrong element"));
  CHECK_FALSE(is_offered(R"(
    __global__ void copy(const float* in, float* out, size_t n) {
      for (size_t i = 0; i < n; ++i) out[i] = in[i];
    }
    void transpose(const float* in, float* out, size_t rows, size_t columns) {
      copy<<<1, 1>>>(in, out, rows * columns);
    })",
                         "a wrong element"));
}

TEST_CASE_FIXTURE(Learner, "the loop offers a hint only while it fits, and gives one if asked") {
  Terminal terminal(command({lab_program()}));
  terminal.await("FAIL right answers");
  CHECK_SAYS(terminal.screen(), "h:hint");
  support::write_file(file("01"), "my own mess");
  terminal.await("does not compile");
  CHECK_NEVER_SAYS(terminal.screen(), "h:hint");
  terminal.press("h");
  terminal.await("These hints are about the starter's");
  CHECK_SAYS(terminal.screen(), "A question about apples.");
}

}  // namespace lab::tests
