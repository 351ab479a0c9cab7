#include "tests/pictures/browser.hpp"

#include "report/scene.hpp"
#include "support/files.hpp"

namespace lab::tests {
namespace {

const fs::path streams = root() / "checker/tests/pictures/streams.cu";

struct Page {
  TemporaryFolder folder;
  fs::path file = folder.path() / "page.html";

  Result show(Words words) const {
    words.insert(words.begin(), "show");
    words.insert(words.end(), {"--no-gpu", "--out", file});
    return run_lab(words);
  }
};

// Over all steps, in the first column or the second.
int conflicts_in(const json& seen, std::size_t column = 0) {
  int total = 0;
  for (const json& step : seen.at("steps")) total += step.at("conflicts").at(column).get<int>();
  return total;
}

json slice_named(const json& trace, std::string_view name) {
  for (const json& event : trace.at("traceEvents"))
    if (event.at("name").get<std::string>() == name) return event;
  FAIL("no event is named ", std::string(name));
  return {};
}

}  // namespace

TEST_CASE("the slider finds bank conflicts in rung 2, and none in rung 3") {
  const Page page;
  REQUIRE(page.show({"05", "--solution", "--no-ladder"}).status == 0);
  const auto strided = visit(page.file);
  if (!strided) return;
  const json& steps = strided->at("steps");
  REQUIRE(steps.size() == 10);
  CHECK(conflicts_in(*strided) == 105);
  CHECK(steps[0].at("queued") == 0);
  CHECK_SAYS(steps[2].at("summaries").at(0).get<std::string>(), "18 bank conflicts");
  CHECK(steps[2].at("queued") == 3 * 24);  // In each access, 8 of 32 cells are served at once.
  CHECK_SAYS(picture(*strided, "glance"), "32 sectors");

  REQUIRE(page.show({"06", "--solution", "--no-ladder"}).status == 0);
  const json sequential = visit(page.file).value_or(json{});
  REQUIRE(sequential.at("steps").size() == 10);
  CHECK(conflicts_in(sequential) == 0);
  for (const json& step : sequential.at("steps")) CHECK(step.at("queued") == 0);
}

TEST_CASE("a slow answer is drawn at its timed size, with a roofline and each line's code") {
  const Page page;
  REQUIRE(page.show({"18", "--file", root() / "checker/tests/answers/timed/18-small-blocks.cu"})
              .status == 0);
  const json data = data_in(page.file);
  CHECK(data.at("calls").at(0).at("size") == 1 << 26);
  const json& lines = data.at("code").at("lines");
  const auto barrier = std::ranges::find_if(
      lines, [](const json& line) { return line.dump().find("bar.sync") != std::string::npos; });
  REQUIRE(barrier != lines.end());
  const auto& source = data.at("source").at("files").at(0).at("lines");
  CHECK_SAYS(source.at(barrier->at("line").get<std::size_t>() - 1).dump(), "__syncthreads");
  if (data.at("code").at("lacks_disassembler") == true)
    skip("SASS: nvdisasm is not installed");
  else
    CHECK_SAYS(barrier->at("sass").dump(), "BAR.SYNC");
  if (const auto seen = visit(page.file)) {
    CHECK_SAYS(picture(*seen, "roofline"), "of its roof");
    CHECK_SAYS(picture(*seen, "limits"), "latency");
  }
}

TEST_CASE("an answer that passes stands beside the solution, and has a bar on the ladder") {
  const Page page;
  const fs::path answer = course::find_lesson("06").solution();
  REQUIRE(page.show({"05", "--file", answer}).status == 0);
  const json ladder = data_in(page.file).at("ladder");
  REQUIRE(ladder.size() == 9);
  CHECK(ladder[1].at("own") == ladder[2].at("reference"));
  CHECK(ladder[1].at("own").at("us") < ladder[1].at("reference").at("us"));
  CHECK(ladder[8].at("reference").at("us") < ladder[4].at("reference").at("us"));
  if (const auto seen = visit(page.file)) {
    CHECK(conflicts_in(*seen, 0) == 0);
    CHECK(conflicts_in(*seen, 1) == 105);
    CHECK_SAYS(picture(*seen, "ladder"), "cub::DeviceReduce");
    CHECK_SAYS(picture(*seen, "ladder"), "µs, estimated");
    CHECK_NEVER_SAYS(picture(*seen, "ladder"), "measured");
  }

  const Result again = page.show({"08", "--file", course::find_lesson("08").starter()});
  REQUIRE(again.status == 0);
  const json data = data_in(page.file);
  CHECK(data.at("blocks").at("solution").empty());
  CHECK_FALSE(data.at("ladder")[4].at("own").contains("us"));
  CHECK(data.at("ladder")[8] == ladder[8]);
  CHECK(data.at("races").at(0).at("index") == 16);
}

TEST_CASE("any program is drawn, with its race, its faulty block, its streams and its own text") {
  const Page page;
  CHECK(run_program(streams, {"--html", page.file}).status == 1);
  const json data = data_in(page.file);
  const json& trace = data.at("calls").at(0).at("timeline");
  CHECK(slice_named(trace, "transpose").at("tid") != slice_named(trace, "count").at("tid"));
  CHECK(slice_named(trace, "left open").at("args").at("never_closed") == true);
  const auto is_last_of_clear = [](const json& block) {
    return block.at("kernel") == "clear" && block.at("name") == "block 10" && block.at("faulty");
  };
  CHECK(std::ranges::count_if(data.at("blocks").at("own"), is_last_of_clear) == 1);

  const auto seen = visit(page.file);
  if (!seen) return;
  CHECK(seen->at("planted") == 0);
  CHECK_SAYS(seen->at("text").get<std::string>(), "// </script><b id=\"planted\"> <!-- must stay");
  CHECK_SAYS(picture(*seen, "events"), "</script><b id=\"planted\">\xEF\xBF\xBD");
  CHECK_SAYS(picture(*seen, "race"), "Two threads reach total[0]");
  CHECK_SAYS(picture(*seen, "race"), "Thread 0 reads block 1");
  CHECK_SAYS(picture(*seen, "race"), "Thread 0 writes block 0");
  CHECK_SAYS(picture(*seen, "timeline"), "Stream 2");
}

TEST_CASE("a huge program that crashes still gives a page under 2 MB, which says what it lacks") {
  const Page page;
  std::string text = text_of(streams);
  while (text.size() < 400'000) text += "// " + std::string(150, '<') + "\xC3\n";
  support::write_file(page.folder.path() / "huge.cu", text);
  run_program(page.folder.path() / "huge.cu", {"--html", page.file, "--", "much"});
  CHECK(file_size(page.file) < 2'000'000);
  const auto seen = visit(page.file);
  if (!seen) return;
  for (const char* words : {"later events", "Left out, to keep the page small: the last", "abort"})
    CHECK_SAYS(seen->at("text").get<std::string>(), words);
}

TEST_CASE("each rank's piece is laid over the receive buffer") {
  const Page page;
  if (page.show({"14", "--file", course::find_lesson("14").starter()}).status == 3)
    return skip("MPI is not installed, so no gather was drawn");
  const auto seen = visit(page.file);
  if (!seen) return;
  CHECK_NEVER_SAYS(picture(*seen, "gather"), "✕");
  CHECK_SAYS(seen->at("pictures").at("gather").back().get<std::string>(),
             "36 at 36 ✕ 36 past the end");
}

TEST_CASE("a file that does not compile is shown with its error") {
  const Page page;
  support::write_file(page.folder.path() / "answer.cu", "int first;\nint second = ;\n");
  CHECK(page.show({"05", "--file", page.folder.path() / "answer.cu", "--no-ladder"}).status == 0);
  CHECK(data_in(page.file).at("findings").at("list").at(0).at("places").at(0).at("line") == 2);
  if (const auto seen = visit(page.file))
    CHECK_SAYS(seen->at("text").get<std::string>(), "✕ 2int second = ;");
}

TEST_CASE("a note is shown at the top and at its line, and not as a failure") {
  const Page page;
  const std::string file = page.folder.path() / "noted.cu";
  support::write_file(file, "int first;\nint second;\n");
  judge::Run run;
  run.program_status = 0;
  run.notes = {{"value",
                "a bad quotient",
                "It divides 0 by 0.",
                "Test the divisor.",
                {{file, 2, "int second;", ""}}}};
  support::write_file(page.file, report::to_page({.file = file, .run = run}));
  const auto seen = visit(page.file);
  if (!seen) return;
  const std::string text = seen->at("text");
  for (const char* words :
       {"and no findings", "Test the divisor.", "2int second;Note: a bad quotient. It divides"})
    CHECK_SAYS(text, words);
  CHECK_NEVER_SAYS(text, "✕");
}

TEST_CASE("the timeline is exported for Perfetto, for the size that is asked for") {
  const Page page;
  const fs::path exported = page.folder.path() / "trace.json";
  REQUIRE(page.show({"05", "--file", course::find_lesson("05").starter(), "--size", "0",
                     "--no-ladder", "--perfetto", exported})
              .status == 0);
  const json trace = json::parse(text_of(exported));
  const json kernel = slice_named(trace, "sum_blocks");
  CHECK(kernel.at("ph") == "X");
  CHECK(kernel.at("dur") > 0);
  CHECK(kernel.at("ts") >= slice_named(trace, "launch").at("ts"));
  CHECK(trace == data_in(page.file).at("calls").at(0).at("timeline"));
}

TEST_CASE("a page never replaces source code, or a file of another kind") {
  const TemporaryFolder folder;
  const fs::path source = folder.path() / "answer.cu";
  const fs::path notes = folder.path() / "notes.txt";
  support::write_file(source, "mine");
  support::write_file(notes, "mine");
  fs::create_symlink(source, folder.path() / "link.html");
  for (const fs::path& place : {source, notes, folder.path() / "link.html"}) {
    for (const Words& words : {Words{"show", "05", "--solution", "--out", place},
                               Words{"show", "05", "--out", "-", "--perfetto", place},
                               Words{"run", streams, "--html", place}}) {
      const Result result = run_lab(words);
      CHECK(result.status == 2);
      CHECK_SAYS(result.text, "would overwrite");
    }
    CHECK(text_of(place) == "mine");
  }
  CHECK_SAYS(run_lab({"show", "05", "--out", folder.path() / "no/page.html"}).text, "Cannot write");
}

}  // namespace lab::tests
