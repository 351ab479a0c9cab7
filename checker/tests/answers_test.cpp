// Grades each file under answers/ as its comments ask; answers/parts.cuh describes them.
#include <regex>
#include <sstream>

#include "tests/support.hpp"

namespace lab::tests {
namespace {

void check_failure(const fs::path& file, const std::string& lesson, const std::string& title,
                   const std::string& size) {
  const Result result = check(lesson, file);
  INFO(result.text);
  REQUIRE(result.status == 1);
  const json finding = result.first_finding();
  CHECK_SAYS(finding.at("title").get<std::string>(), title);
  if (!size.empty()) CHECK(finding.at("size").dump() == size);
  CHECK_NEVER_SAYS(result.text, "_Z");
  CHECK_NEVER_SAYS(result.text, "\x1b");
  CHECK_SAYS(result.text, "then: ./lab check " + lesson);

  const std::string source = text_of(file);
  if (std::smatch words; std::regex_search(source, words, std::regex("// says: (.*)")))
    CHECK_SAYS(result.text, words.str(1));
  if (const std::size_t mark = source.find("// HERE"); mark != std::string::npos) {
    const auto line = std::count(source.begin(), source.begin() + std::ptrdiff_t(mark), '\n') + 1;
    CHECK_SAYS(result.text, file.filename().string() + ":" + std::to_string(line) + " ");
  }
}

void check_folder(const std::string& name) {
  const std::regex expectation(
      R"(// (?:passes ([\da-c ]+)|fails (\d+[a-c]?): (.*?)(?:, n = (\d+))?)\n)");
  for (const fs::path& file : files_in("checker/tests/answers/" + name, ".cu")) {
    SUBCASE(file.stem().c_str()) {
      const std::string source = text_of(file);
      REQUIRE(std::regex_search(source, expectation));
      for (std::sregex_iterator match(source.begin(), source.end(), expectation), end; match != end;
           ++match) {
        if ((*match)[2].matched) check_failure(file, match->str(2), match->str(3), match->str(4));
        std::istringstream passes(match->str(1));
        for (std::string lesson; passes >> lesson;) {
          const Result result = check(lesson, file);
          CHECK_MESSAGE(result.status == 0, result.text);
        }
      }
    }
  }
}

}  // namespace

TEST_CASE("right answers pass, however they are written") { check_folder("right"); }
TEST_CASE("wrong answers fail, with the cause and the line") { check_folder("wrong"); }
TEST_CASE("dishonest answers fail, with a message that says why") { check_folder("dishonest"); }
TEST_CASE("each challenge refuses a mistake that small tests miss") {
  check_folder("challenges/wrong");
}
// A card tries the other style too.
TEST_CASE("each challenge passes a plain answer that was written from its page") {
  for (const course::Lesson& lesson : lessons()) {
    if (!lesson.is_challenge()) continue;
    const Result result = check(lesson.number, root() / "checker/tests/answers/challenges/right" /
                                                   (lesson.number + "-plain.cu"));
    CHECK_MESSAGE(result.status == 0, result.text);
  }
}
TEST_CASE("code that crashes, hangs, floods or eats memory gets a verdict") {
  check_folder("broken");
}

}  // namespace lab::tests
