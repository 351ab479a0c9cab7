// Starters are read from .starter/, so a learner's edits change nothing here.
#include <algorithm>
#include <regex>

#include "support/text.hpp"
#include "tests/support.hpp"

namespace lab::tests {
namespace {

std::vector<course::Lesson> reductions() {
  std::vector<course::Lesson> all = lessons();
  std::erase_if(all, std::not_fn(is_reduction));
  REQUIRE(all.size() == 7);
  return all;
}

bool has_name(const json& finding, const std::string& name) {
  return finding.at("id") == name || finding.at("title") == name;
}

}  // namespace

TEST_CASE("each starter fails for its declared reason, as its page shows, whatever the seed") {
  for (const course::Lesson& lesson : lessons()) {
    if (!can_be_judged(lesson)) continue;
    for (const char* seed : {"1", "18446744073709551615"}) {
      const Result result = check(lesson.number, lesson.starter(), {"--no-gpu", "--seed", seed});
      INFO(result.text);
      CHECK(result.status == 1);
      for (const std::string& name : lesson.starter_findings)
        CHECK(std::ranges::any_of(result.report.at("findings"),
                                  [&](const json& found) { return has_name(found, name); }));
      const json finding = result.first_finding();
      CHECK(has_name(finding, lesson.starter_findings[0]));
      CHECK(result.row("technique") != "passed");
      CHECK(result.row("time") == "unchecked");
      CHECK_SAYS(result.text, "./lab hint " + lesson.number);
      if (lesson.is_challenge()) {
        CHECK_NEVER_SAYS(text_of(lesson.starter()), "__global__");
        break;
      }

      const json& place = finding.at("locations").at(0);
      const std::string page = text_of(lesson.folder / "README.md");
      CHECK_SAYS(page, fs::path(place.at("file").get<std::string>()).filename().string() + ":" +
                           place.at("line").dump() + " " +
                           squeezed(place.at("text").get<std::string>()));
      // Each version of ptxas gives its own count of registers.
      const std::string message = squeezed(finding.at("message").get<std::string>());
      const std::regex varying(message.find("registers") == std::string::npos ? "^$" : "[0-9,]+");
      CHECK_SAYS(std::regex_replace(page, varying, "N"), std::regex_replace(message, varying, "N"));
    }
  }
}

TEST_CASE("each solution passes every row that its lesson has") {
  for (const course::Lesson& lesson : lessons()) {
    if (!can_be_judged(lesson)) continue;
    const Result result = check(lesson.number, lesson.solution());
    INFO(result.text);
    CHECK(result.status == 0);
    CHECK(result.row("answers") == "passed");
    CHECK(result.row("faults") == "passed");
    for (const judge::Row::Name row : {judge::Row::technique, judge::Row::time})
      CHECK(result.row(judge::Row::names[row]) == (lesson.grades(row) ? "passed" : "unchecked"));
    if (lesson.grades(judge::Row::time)) CHECK_SAYS(result.text, "estimated");
    CHECK_NEVER_SAYS(result.text, "not checked");
  }
}

TEST_CASE("the rung before fails on technique, and a later rung passes") {
  const std::vector<course::Lesson> ladder = reductions();
  const Words missing{"idle lanes",       "bank conflicts",
                      "too many threads", "too many block barriers",
                      "loop overhead",    "a grid that grows with the input"};
  for (std::size_t lesson = 0; lesson < ladder.size(); ++lesson) {
    for (std::size_t rung = 0; rung < ladder.size(); ++rung) {
      if (rung + 1 != lesson && rung != lesson + 1 && (rung != 6 || lesson != 0)) continue;
      const Result result = check(ladder[lesson].number, ladder[rung].solution());
      INFO(ladder[rung].number, " as an answer:\n", result.text);
      CHECK(result.status == (rung < lesson ? 1 : 0));
      CHECK(result.row("faults") == "passed");
      if (rung < lesson) CHECK(result.titles() == Words{missing[rung]});
    }
  }
}

TEST_CASE("a constant in place of blockDim.x passes, and turns rung 5 into rung 6") {
  const std::vector<course::Lesson> ladder = reductions();
  const auto with_constant = [&](std::size_t rung) {
    return replaced(text_of(ladder[rung].solution()), "blockDim.x", "block_size");
  };
  for (std::size_t rung = 0; rung < 5; ++rung) {
    const Result result = check_text(ladder[rung].number, with_constant(rung));
    CHECK_MESSAGE(result.status == 0, result.text);
  }
  CHECK(check_text("09", with_constant(4)).status == 0);
}

TEST_CASE("the estimates order the rungs as an H100 does, with each step within a quarter") {
  constexpr std::array measured_us{648.1, 407.7, 317.7, 172.2, 127.2, 118.7, 98.4};
  std::vector<double> estimated;
  for (const course::Lesson& lesson : reductions()) {
    const json time = check(lesson.number, lesson.solution()).report.at("time");
    CHECK(time.at("estimated") == true);
    CHECK(time.at("size") == 1 << 26);
    CHECK(time.at("us") ==
          check("04", lesson.solution(), {"--no-gpu", "--seed", "7"}).report.at("time").at("us"));
    estimated.push_back(time.at("us"));
  }
  for (std::size_t i = 1; i < estimated.size(); ++i) {
    CAPTURE(i);
    const double step = estimated[i - 1] / estimated[i];
    CHECK(step > 1);
    CHECK(std::abs(step / (measured_us[i - 1] / measured_us[i]) - 1) <= 0.25);
  }
}

TEST_CASE("each lesson has three hints, a debrief, and a page of 300 to 600 words") {
  for (const course::Lesson& lesson : lessons()) {
    CAPTURE(lesson.number);
    CHECK(lesson.hints.size() == 3);
    CHECK_SAYS(text_of(lesson.solution().parent_path() / "README.md"),
               lesson.is_challenge() ? "The design" : "What was wrong");
    std::ptrdiff_t words = 0;
    bool in_code = false;
    const std::string page = text_of(lesson.folder / "README.md");
    for (const std::string_view line : support::split_lines(page)) {
      in_code ^= line.starts_with("```");
      if (!in_code && !line.empty()) words += std::ranges::count(squeezed(line), ' ') + 1;
    }
    CHECK(words >= 300);
    CHECK(words <= 600);
  }
}

}  // namespace lab::tests
