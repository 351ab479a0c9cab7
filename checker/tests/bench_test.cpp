// What ./lab bench reports, and whom it leaves out. How fast anything is belongs to the benchmarks.
#include <unistd.h>

#include "config.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "tests/pictures/browser.hpp"
#include "tests/support.hpp"
#include "toolchain/compiler.hpp"
#include "toolchain/search_path.hpp"

namespace lab::tests {
namespace {

Result bench(Words arguments) {
  const TemporaryFolder folder;
  arguments.insert(arguments.begin(), "bench");
  arguments.insert(arguments.end(), {"--json", folder.path() / "times.json"});
  Result result = run_lab(arguments);
  INFO(result.text);
  const json whole = json::parse(text_of(folder.path() / "times.json"));
  CHECK(whole.at("format") == 1);
  result.report = whole.at("lessons").at(0);
  return result;
}

Words timed_in(const Result& result) {
  Words names;
  for (const json& time : result.report.at("times")) names.push_back(time.at("entrant"));
  return names;
}

std::string other_answer(const std::string& lesson) {
  return root() / "checker/tests/answers/planted" / ("lesson" + lesson + ".cu");
}

}  // namespace

TEST_CASE("without a card, each version is estimated at each size, and the page has a chart") {
  const std::string answer = other_answer("17");
  const Result result = bench({"17", "--no-gpu", "--file", answer, "--starter", "--smallest",
                               "200000", "--largest", "1048576"});
  INFO(result.text);
  CHECK(result.status == 0);
  CHECK_SAYS(result.text, "They are not measurements");
  CHECK_NEVER_SAYS(result.text, "median");
  REQUIRE(timed_in(result) == Words{"yours", "starter", "solution", "a copy", "yours", "starter",
                                    "solution", "a copy"});
  const json& times = result.report.at("times");
  for (const json& time : times) CHECK(time.at("estimated") == true);
  CHECK(times[5].at("us") > times[6].at("us"));
  const double us = times[6].at("us");
  CHECK(times[6].at("gb_per_s").get<double>() == doctest::Approx(8 * 1024 * 1024 / us / 1e3));
  CHECK(times[6].at("against_peer").get<double>() ==
        doctest::Approx(times[7].at("us").get<double>() / us));

  const TemporaryFolder folder;
  const fs::path page = folder.path() / "page.html";
  REQUIRE(run_lab({"show", "17", "--no-gpu", "--file", answer, "--out", page}).status == 0);
  if (const auto seen = visit(page)) {
    CHECK_SAYS(picture(*seen, "bench"), "Estimated GB/s");
    CHECK_SAYS(picture(*seen, "bench"), "At 1024 × 1024: yours");
  }
  // Those times are not another file's.
  REQUIRE(run_lab({"show", "17", "--no-gpu", "--solution", "--out", page}).status == 0);
  if (const auto seen = visit(page)) CHECK_NEVER_SAYS(picture(*seen, "bench"), "yours");
}

TEST_CASE("code that is wrong, or might never end, is not timed") {
  const Variable mistake("LAB_MISTAKE", "no-barrier");
  const Result wrong =
      bench({"17", "--no-gpu", "--file", other_answer("17"), "--largest", "65536"});
  CHECK(wrong.status == 1);
  CHECK_SAYS(wrong.text, "To see why: ./lab check 17");
  CHECK(timed_in(wrong) == Words{"solution", "a copy"});

  const Result stuck = bench({"06", "--no-gpu", "--starter", "--file",
                              course::find_lesson("06").starter(), "--largest", "8192"});
  CHECK(stuck.status == 0);
  CHECK_SAYS(stuck.text, "starter: it might never end");
  CHECK(timed_in(stuck).size() == 8);
  CHECK(timed_in(stuck).back() == "cub::DeviceReduce");
}

TEST_CASE("on a card, samples are taken and their answers checked") {
  const SimulatedCard card;
  const Result result =
      bench({"17", "--file", other_answer("17"), "--samples", "1", "--largest", "65536"});
  INFO(result.text);
  CHECK(result.status == 0);
  CHECK(timed_in(result) == Words{"yours", "solution", "a copy"});
  CHECK(result.report.at("times").at(0).at("estimated") == false);
  CHECK(result.report.at("times").at(0).at("samples").size() == 1);

  // It is right at every size that a check tries, and rests on its first answer at this one.
  const TemporaryFolder folder;
  support::write_file(
      folder.path() / "lazy.cu",
      replaced(text_of(course::find_lesson("17").solution()), "if (tiles == 0) return;",
               "static int calls = 0;\n if (tiles == 0 || (rows == 256 && calls++ > 0)) return;"));
  const Result lazy =
      bench({"17", "--file", folder.path() / "lazy.cu", "--samples", "1", "--largest", "65536"});
  CHECK(lazy.status == 1);
  CHECK_SAYS(lazy.text, "yours: no right answer while it is timed");
  CHECK(timed_in(lazy) == Words{"solution", "a copy"});
}

TEST_CASE("a peer is built for the card itself, also for a user who cannot write to /") {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "peer.cu";
  support::write_file(file, "#if defined __CUDA_ARCH__ && __CUDA_ARCH__ != 860\n#error\n#endif\n");
  CHECK(toolchain::compile(file, {.card = 86, .native = true}).program.has_value());

  // Root can, so here it is kept from doing so.
  Words command{lab_program(), "bench", "17", "--samples", "1", "--largest", "65536"};
  if (geteuid() == 0) {
    const auto bubblewrap = toolchain::find_program("bwrap");
    if (!bubblewrap) return skip("a read-only /, which needs bubblewrap");
    const fs::path temporary = fs::temp_directory_path();
    const fs::path build = config::build;
    command.insert(command.begin(), {*bubblewrap, "--ro-bind", "/", "/", "--dev", "/dev", "--bind",
                                     temporary, temporary, "--bind", build, build});
  }
  const SimulatedCard card;
  const support::Finished lab = support::run({command, root()}, {.seconds = 600});
  CHECK_MESSAGE(lab.ending.succeeded(), lab.output);
  CHECK_SAYS(lab.output, "Measured on");
}

TEST_CASE("a benchmark that cannot be run is refused at once") {
  CHECK_SAYS(run_lab({"bench", "00"}).text, "has no benchmark");
  for (const Words& arguments : {Words{"bench", "17", "00"},
                                 {"bench", "99"},
                                 {"bench", "--file", other_answer("17")},
                                 {"bench", "17", "--samples", "0"},
                                 {"bench", "17", "--json", "/"}})
    CHECK(run_lab(arguments).status == 2);
}

}  // namespace lab::tests
