// What slow answers are told.
#include "tests/support.hpp"

namespace lab::tests {
namespace {

Result check_timed(const std::string& name) {
  return check(name.substr(0, 2), root() / "checker/tests/answers/timed" / (name + ".cu"));
}

// A failure, or the warning that goes with a pass.
json about_speed(const Result& result) {
  const json& findings = result.report.at("findings");
  return findings.empty() ? result.report.at("notes").at(0) : findings.at(0);
}

}  // namespace

TEST_CASE("each slow answer is told its cause, at its line") {
  for (const fs::path& file : files_in("checker/tests/answers/slow", ".cu")) {
    const std::string name = file.stem();
    const Result result = run_lab(
        {"profile", name.substr(0, name.find('-')), "--no-gpu", "--file", file, "--json", "-"});
    INFO(name, result.text);
    const json report = json::parse(result.text);
    const json best = report.at("profile").at("kernels").at(0).at("advice").at(0);
    CHECK(text_of(file).starts_with("// " + best.at("id").get<std::string>() + "\n"));
    const json told = about_speed({0, {}, report});
    CHECK(told.at("kind") == "too-slow");
    CHECK_SAYS(told.at("message").get<std::string>(), "most of the gap is");
    CHECK_SAYS(told.at("advice").get<std::string>(), best.at("change").get<std::string>());
    CHECK_SAYS(told.at("locations").at(0).at("text").get<std::string>(), "// HERE");
  }
}

TEST_CASE("an answer that a card would fail passes on its estimate, and is warned") {
  for (const auto& [name, on_a_card] :
       {std::pair{"17-one-element-a-thread", 1.82}, {"21-eight-by-eight", 2.52}}) {
    const Result result = check_timed(name);
    INFO(result.text);
    CHECK(result.status == 0);
    CHECK(about_speed(result).at("title") == "probably too slow on a GPU");
    CHECK_SAYS(result.text, "the pass stands");
    CHECK(std::abs(result.report.at("time").at("ratio").get<double>() / on_a_card - 1) <= 0.2);
  }
  const Result solution = check("17", course::find_lesson("17").solution());
  CHECK(solution.report.at("notes").empty());
}

TEST_CASE("an answer that a card only just fails is told that it may") {
  const Result result = check_timed("10-a-stretch-for-each-thread");
  INFO(result.text);
  CHECK(result.status == 0);
  CHECK(about_speed(result).at("title") == "may be too slow on a GPU");
  CHECK_SAYS(about_speed(result).at("advice").get<std::string>(), "neighbouring elements");
  constexpr double on_a_card = 1.62;
  CHECK(std::abs(result.report.at("time").at("ratio").get<double>() / on_a_card - 1) <= 0.1);
}

TEST_CASE("the cause that is named is the real one") {
  const Result small = check_timed("18-small-blocks");
  CHECK(small.row("time") == "failed");
  CHECK_SAYS(small.text, "Too few threads are in flight");
  CHECK_NEVER_SAYS(small.text, "bank");
  CHECK_SAYS(check_timed("21-large-blocks").text, "needs 167 registers");

  const Result conflicts = check("21", root() / "checker/tests/answers/wrong/bank-conflicts.cu");
  CHECK(conflicts.row("technique") == "failed");
  CHECK_SAYS(conflicts.text, "16 of them are bank conflicts");
  CHECK_SAYS(conflicts.text, "most of the gap is");
}

TEST_CASE("a scan in which one thread looks back fails without a card") {
  const Result result = check_timed("19-one-thread-looks-back");
  CHECK(result.row("time") == "failed");
  CHECK_SAYS(result.text, "waiting for other blocks");
  CHECK_SAYS(result.text, "Let a whole warp look back");
}

}  // namespace lab::tests
