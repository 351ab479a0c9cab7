#include <regex>

#include "support/files.hpp"
#include "tests/support.hpp"

namespace lab::tests {
namespace {

// Lesson 05's solution adds on line 19.
Result trace_solution(Words options) {
  options.insert(options.begin(), {"trace", "05", "--solution"});
  return run_lab(options);
}

}  // namespace

TEST_CASE("trace gives the cells and values of one thread in each turn") {
  const Result result =
      trace_solution({"--line", "19", "--block", "2", "--thread", "3", "--size", "1000"});
  INFO(result.text);
  CHECK(result.status == 0);
  CHECK_SAYS(result.text, "block 2, thread 3");
  CHECK_SAYS(result.text, "Turn 8");
  CHECK_NEVER_SAYS(result.text, "Turn 9");
  CHECK_SAYS(result.text, "###T............................ 4 of them");

  const std::regex access(R"(partial\[(\d+)\] = (\d+))");
  std::vector<std::pair<int, int>> cells;
  for (std::sregex_iterator match(result.text.begin(), result.text.end(), access), end;
       match != end; ++match)
    cells.emplace_back(std::stoi(match->str(1)), std::stoi(match->str(2)));
  REQUIRE(cells.size() == 3 * 6);  // Thread 3 has a pair while there are more than three.
  for (std::size_t turn = 0; turn < 6; ++turn) {
    const auto [one, other, written] =
        std::tie(cells[3 * turn], cells[3 * turn + 1], cells[3 * turn + 2]);
    const int stride = 1 << turn;
    CHECK(written.first == 6 * stride);
    CHECK(one.first + other.first == 13 * stride);
    CHECK(written.second == one.second + other.second);
  }
}

TEST_CASE("trace shows the lanes of a whole block, and an overrun as one") {
  const Result result =
      run_lab({"trace", "05", "--file", course::find_lesson("05").starter(), "--line", "19"});
  CHECK(result.status == 0);
  CHECK_SAYS(result.text, "warps 4-7 ################################ 32 lanes active; none reads");
  CHECK_SAYS(result.text, "partial[508]: OUT OF BOUNDS, as partial has 256 elements");
}

TEST_CASE("trace shows the first turns of a loop that never ends, on a line with no access") {
  const Result result =
      run_lab({"trace", "15", "--file", course::find_lesson("15").starter(), "--line", "13"});
  CHECK(result.status == 0);
  CHECK_SAYS(result.text,
             "Turn 1 warps 0-2 ################################ 32 lanes active uses low = 0, in "
             "every active lane uses high = 3, in every active lane compares 0 with 3");
  CHECK_SAYS(result.text, "lesson15.cu:13 while (low < high) { In block 0");
  CHECK_SAYS(result.text, "Turn 6");
  CHECK_NEVER_SAYS(result.text, "Turn 7");
  CHECK_SAYS(result.text, "the loop never ends");
}

TEST_CASE("trace follows the call in which its thread goes wrong") {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "answer.cu";
  support::write_file(file,
                      replaced(text_of(course::find_lesson("15").solution()), "i >= n", "i > n"));
  const Result result = run_lab({"trace", "15", "--file", file, "--line", "37", "--thread", "100"});
  CHECK_SAYS(result.text, "with n = 100.");
  CHECK_SAYS(result.text, "values[100]: OUT OF BOUNDS");
}

TEST_CASE("trace shows the variables that a line uses and sets, only where a thread runs it") {
  const Result result =
      run_lab({"trace", "15", "--solution", "--line", "18", "--thread", "0", "--size", "100"});
  // For 61 among 40, 80 and 120, and then among 50, 60, 70 and 80.
  CHECK_SAYS(result.text, "uses middle = 1 sets high = 1 Turn 2");
  CHECK_SAYS(result.text, "uses middle = 2 sets high = 2");
  CHECK_NEVER_SAYS(result.text, "Turn 3");
}

TEST_CASE("trace says what is wrong with a line, a block, a thread or a size") {
  const std::vector<std::pair<Words, std::string>> mistakes{
      {{"--line", "15", "--size", "1"}, "Threads run these lines: 7, 9, 10, 12, 13, 16"},
      {{"--line", "999"}, "has 37 lines"},
      {{"--line", "19", "--block", "4", "--size", "1000"},
       "No launch runs block 4. The largest has 4 blocks"},
      {{"--line", "19", "--thread", "0,1", "--size", "1"}, "No launch runs thread 0,1"},
      {{"--line", "19", "--thread", "-1"}, "--thread takes a number"},
      {{"--line", "0"}, "--line takes a whole number"},
      {{}, "--line is required"}};
  for (const auto& [options, words] : mistakes) {
    const Result result = trace_solution(options);
    CHECK(result.status == 2);
    CHECK_SAYS(result.text, words);
  }
}

}  // namespace lab::tests
