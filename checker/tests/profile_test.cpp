// `lab profile` without a card, `run --profile`, and the description of another card.
#include "protocol/card_model.hpp"
#include "protocol/json.hpp"
#include "support/files.hpp"
#include "tests/support.hpp"

namespace lab::tests {
namespace {

std::string slow_program() { return programs() / "slow.cu"; }

json profile_report(Words options = {}) {
  options.insert(options.begin(), {"profile", slow_program(), "--no-gpu", "--json", "-"});
  return json::parse(run_lab(options).text);
}

json h100() {
  json card = protocol::CardModel{};
  card["format"] = 1;
  return card;
}

}  // namespace

TEST_CASE("a profile gives each kernel's time, limit, resources, costliest lines and best change") {
  const Variable hidden("CUDA_VISIBLE_DEVICES", "");
  const Result result = run_lab({"profile", slow_program()});
  INFO(result.text);
  CHECK(result.status == 0);
  for (const char* words :
       {"estimates for an H100, and no measurements", "total 256 blocks of 256 threads",
        "limit atomics that queue, which alone would take 9", "and no spills",
        "100%: a multiprocessor holds 8 blocks, capped by", "slow.cu:2 __global__ void total",
        "makes 65,536 atomic updates", "touches 32 sectors of 32 bytes, though 4 would hold",
        "write 0.5f for 0.5", "times as fast", "for the slowest of 3 launches", "merge it with"})
    CHECK_SAYS(result.text, words);

  const json report = profile_report();
  CHECK(report.at("launches").size() == 6);
  CHECK(report.at("launches").at(0).at("limit") == "atomics");
  CHECK(report.at("launches").at(5).at("limit") == "launch");
  const json columns = report.at("profile").at("kernels").at(1);
  CHECK(columns.at("lines").size() == 3);
  CHECK(columns.at("lines").at(0).at("location").at("line") == 6);
  CHECK(columns.at("advice").at(0).at("estimated_us") < columns.at("estimated_us"));
}

TEST_CASE("a chain of blocks takes what its microbenchmark measured for each link") {
  const protocol::CardModel card;
  const json launch =
      json::parse(
          run_lab({"profile", programs() / "flag_chain.cu", "--no-gpu", "--json", "-"}).text)
          .at("launches")
          .at(0);
  const double link =
      launch.at("estimated_us").get<double>() * card.clock_mhz / launch.at("blocks").get<double>();
  CHECK(link == doctest::Approx(card.flag_latency).epsilon(0.2));
}

TEST_CASE("run prints a line for each kernel on request") {
  const std::string text = run_lab({"run", slow_program(), "--profile"}).text;
  CHECK_SAYS(text, "lab: total, 256 blocks of 256 threads: an estimated");
  CHECK(std::ranges::count(text, '\n') == 5);
  CHECK_NEVER_SAYS(run_lab({"run", slow_program()}).text, "estimated");
  CHECK(run_lab({"run", slow_program(), "--profile", "--fast"}).status == 2);
}

TEST_CASE("a lesson is profiled at its timed size, whatever its technique, once it is right") {
  const Result earlier =
      run_lab({"profile", "06", "--no-gpu", "--file", course::find_lesson("05").solution()});
  CHECK(earlier.status == 0);
  CHECK_SAYS(earlier.text, "At n = 67,108,864");
  CHECK_SAYS(earlier.text, "262,144 blocks of 256 threads");

  const Result wrong =
      run_lab({"profile", "06", "--no-gpu", "--file", course::find_lesson("06").starter()});
  CHECK(wrong.status == 1);
  CHECK_SAYS(wrong.text, "Mend that first");
  CHECK(run_lab({"profile", "14", "--no-gpu"}).status == 2);
}

TEST_CASE("estimates follow the card that is described") {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "card.json";
  json card = h100();
  card["name"] = "Smaller";
  card["float_atomic_sector"] = 2 * card.at("float_atomic_sector").get<double>();
  card["threads_per_multiprocessor"] = 1536;
  support::write_file(file, "\xEF\xBB\xBF" + replaced(card.dump(2), "\n", "\r\n"));
  const json usual = profile_report().at("launches").at(0);
  const json report = profile_report({"--card", file});
  CHECK(report.at("profile").at("card") == "Smaller");
  CHECK(report.at("launches").at(0).at("estimated_us").get<double>() /
            usual.at("estimated_us").get<double>() ==
        doctest::Approx(2).epsilon(0.02));
  CHECK_SAYS(report.dump(), "a multiprocessor holds 6 blocks");
}

TEST_CASE("a file that describes no card is refused, with the reason") {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "card.json";
  const auto with = [](const char* name, const json& value) {
    json card = h100();
    card[name] = value;
    if (value.is_null()) card.erase(name);
    return card.dump();
  };
  CHECK_SAYS(run_lab({"profile", "00", "--card", file}).text, "cannot be read");
  for (const auto& [text, why] : {std::pair<std::string, const char*>{"[1", "no JSON object"},
                                  {with("format", 2), "\"format\" is not 1"},
                                  {with("fp64", nullptr), "lacks \"fp64\""},
                                  {with("l2_bytes", 0), "\"l2_bytes\" is not a number above 0"},
                                  {with("clock_mhz", "fast"), "\"clock_mhz\" is not a number"},
                                  {with("multiprocessors", 0.5), "is not from 1 to 4096"}}) {
    support::write_file(file, text);
    const Result result = run_lab({"profile", "00", "--card", file});
    CHECK(result.status == 2);
    CHECK_SAYS(result.text, why);
  }
}

TEST_CASE("a kernel is still estimated without its machine code") {
  const double with_code = profile_report().at("launches").at(1).at("estimated_us");
  const double without = profile_report({"--rdc"}).at("launches").at(1).at("estimated_us");
  CHECK(without == doctest::Approx(with_code).epsilon(0.25));
}

}  // namespace lab::tests
