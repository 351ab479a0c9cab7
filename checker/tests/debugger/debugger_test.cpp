// The simulator's debugger, on whole programs.
#include <random>

#include "tests/debugger/transcript.hpp"
#include "tests/study/terminal.hpp"

namespace lab::tests {
namespace {

Words stops(const std::string& which) { return {debugged("stops.cu"), "--", which}; }
std::string stop_line(std::string_view words) { return line_with(debugged("stops.cu"), words); }

Words values_in(const std::string& text) {
  Words values;
  for (const std::string_view line : support::split_lines(text))
    if (line.starts_with('$')) values.emplace_back(line);
  return values;
}

}  // namespace

TEST_CASE("the values at breakpoints are those that cuda-gdb gave on a card") {
  const std::string script = support::run({{"/bin/sh", debugged("script.sh")}}).output;
  const Words ours = values_in(Transcript({debugged("kernels.cu")}, {script}).text);
  const Words recorded = values_in(text_of(debugged("recorded.txt")));
  REQUIRE(recorded.size() > 80);
  REQUIRE(ours.size() == recorded.size());
  for (std::size_t i = 0; i < ours.size(); ++i) CHECK(ours[i] == recorded[i]);
}

TEST_CASE("a finding is a stop, just before it happens") {
  converse(stops("race"), {{"continue", "race on shared memory"},
                           {"print own", "= 32 ;"},
                           {"print out[own]", "= 0 ;"},
                           {"other", "cells[own] = own * SCALE;"},
                           {"print own", "= 0 ;"},
                           {"print cells[0]", "= <unset> ;"},
                           {"other", "thread (32,0,0)"},
                           {"continue", "exited with status 0"},
                           {"reverse-continue", "race on shared memory"}});
  converse(stops("overrun"), {{"other", "none has been found"},
                              {"run", "out of bounds in global memory"},
                              {"print i", "= 100 ;"},
                              {"print out[i]", "element 100 of the buffer, which has 100"},
                              {"print out[98]@3", ", <out of bounds>} ;"}});
  converse(stops("unset"),
           {{"continue", "out[threadIdx.x] = doubled;"},
            {"info locals", "<unset> <repeats 56 times>} taken = <unset> doubled = <unset>"},
            {"other", "const int taken"},
            {"who-wrote cells[8]", "Nothing has set cells[8]."},
            {"cuda thread 7", "thread (7,0,0)"},
            {"next", "const int doubled"},
            {"print taken", "= 1 ;"}});
  converse({debugged("stops.cu"), "--ignore", "race", "--", "race"}, {{"continue", "exited"}});
  CHECK_SAYS(converse(stops("error"), {{"next", "launched no kernel"}}), "found in host code");
  CHECK_SAYS(
      converse(stops("crash"), {{"print 1", "not running"}, {"run overrun", "out of bounds"}}),
      "device memory used on the host");
}

TEST_CASE("an endless loop stops inside the loop that every build blames, with turns to spare") {
  const std::string outer = "for (int outer = 0; outer < 8; outer += stride) {";
  converse(stops("nested"), {{"continue", "Stopped inside the loop"},
                             {"frame", outer},
                             {"next 200", outer},
                             {"print outer", "= 0 ;"},
                             {"continue", "gives the launch up"}});
  CHECK_SAYS(run_lab({"run", debugged("stops.cu"), "--", "nested"}).text, outer);
}

TEST_CASE("each lane's variables follow its own path, and are unset until it sets them") {
  const std::string text =
      converse(stops("branches"),
               {{"print choice", "= <unset> ;"},
                {"print choice + 1", "`choice` is unset."},
                {"advance " + stop_line("is_odd = own > 100"), "is_odd = own > 100;"},
                {"info locals",
                 "sometimes = <unset> choice = -1 is_odd = false is_low = true sum = <unset>"},
                {"break " + stop_line("sum += k") + " if k == 2 && own == 33", "Breakpoint 1"},
                {"continue", "thread (33,0,0)"},
                {"print sum", "= 1 ;"},
                {"lanes sometimes", "threads 32 to 63: lanes 0-7 <unset> 7 <unset> 7"},
                {"lanes choice", "lanes 0-7 9 165 9 175"},
                {"lanes is_odd", "lanes 0-7 false true false true"},
                {"info cuda threads", "waiting at the barrier * (0,0,0) (32,0,0) (63,0,0) 32"},
                {"who-wrote choice", "choice = own * Factor;"},
                {"print choice", "= -1 ;"},
                {"watch choice", "in this thread"},
                {"continue", "Old value = -1 New value = 165"},
                {"reverse-continue", "just before the write"},
                {"print choice", "= -1 ;"},
                {"delete", ";"},
                {"reverse-continue", "no more history"},
                {"reverse-next", "no more history"},
                {"continue", "exited"}});
  CHECK(text.find("from the kernel") == text.rfind("from the kernel"));
  CHECK_SAYS(text, "from the kernel");
}

TEST_CASE("a step of a thread that waits its turn runs the line that is shown") {
  converse(stops("branches"), {{"break " + stop_line("choice = own * Factor"), "Breakpoint 1"},
                               {"continue", "choice = own * Factor;"},
                               {"cuda thread 0", "is_odd = own > 100;"},
                               {"next", "choice += 10;"},
                               {"cuda thread 1", "int sum = 0;"},
                               {"next", "for (int k"}});
  converse({debugged("stops.cu"), "--ignore", "uninitialized", "--", "unset"},
           {{"break " + stop_line("const int doubled"), "Breakpoint 1"},
            {"continue", "const int doubled"},
            {"cuda thread 40", "const int taken"},
            {"next", "const int doubled"}});
}

TEST_CASE("who-wrote and the focus go to other threads, blocks and launches") {
  converse(stops("chain"), {{"cuda block 1 thread 4", "had not started"},
                            {"next", "if (i <= n)"},
                            {"print i", "= 36 ;"},
                            {"cuda block 0 thread 2", "had exited"},
                            {"print i", "= 2 ;"},
                            {"who-wrote n", "argument of the launch"},
                            {"continue", "exited"},
                            {"who-wrote out[80]", "cudaMemset(first"},
                            {"who-wrote out[9]", "add_neighbour<<<2, 32>>>(second, first);"},
                            {"print out[9]", "= 0 ;"},
                            {"who-wrote sum", "const int sum"},
                            {"who-wrote in[8]", "the host set it between two launches"},
                            {"who-wrote in[40]", "block (1,0,0), thread (8,0,0)"},
                            {"backtrace", "Launch 1: overrun<<<(2,1,1),(32,1,1)>>>"},
                            {"break add_neighbour if blockIdx.x == 1", "Breakpoint 1"},
                            {"continue", "Launch 2"},
                            {"watch out[33]", "Watchpoint 2"},
                            {"continue", "Old value = 0 New value = 65"},
                            {"finish", "host code, which is not stepped"}});
}

TEST_CASE("steps back come to the lines and values of the steps forwards") {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed)
  // Far enough into a launch that its checkpoints have been thinned.
  Words commands{"break " + stop_line("sum += unsigned(turn)") + " if turn == 90000", "continue",
                 "delete", "display turn", "display sum"};
  std::vector<int> places;
  for (int place = 0; places.size() < 150; places.push_back(place)) {
    const bool goes_back = random() % 5 < 3;
    commands.emplace_back(goes_back ? "reverse-step" : "step");
    place += goes_back ? -1 : 1;
  }
  const Transcript session(stops("long"), commands);
  std::map<int, std::string> seen;
  for (std::size_t i = 0; i < places.size(); ++i) {
    const std::string& reply = session.replies.at(commands.size() - places.size() + i);
    CHECK(seen.emplace(places[i], reply).first->second == reply);
    if (places[i] % 2 != 0) continue;
    const std::uint64_t turn = 90'000 + places[i] / 2;
    CHECK_SAYS(reply, "turn = " + std::to_string(turn) +
                          " 2: sum = " + std::to_string(unsigned(turn * (turn - 1) / 2)));
  }
}

TEST_CASE("a program of several files, saved on Windows, has breakpoints in each") {
  const TemporaryFolder folder;
  const fs::path main = folder.path() / "my main.cu";
  support::write_file(folder.path() / "twice.cuh",
                      "#pragma once\nconstexpr int two = 2;\nstatic __device__ int calls = 5;\n"
                      "static __device__ int twice(int x) {\n  return two * x + calls - 5;\n}\n");
  support::write_file(
      folder.path() / "other.cu",
      "#include \"twice.cuh\"\n__device__ int more(int y) {\n  ++calls;\n  return twice(y);\n}\n");
  support::write_file(
      main,
      "\xEF\xBB\xBF#include \"twice.cuh\"\r\n__device__ int more(int);\r\n"
      "__global__ void both(int* out) {\r\n  *out = twice(3) + more(4);\r\n}\r\n"
      "int main() { int* out; cudaMalloc(&out, 4); both<<<1, 1>>>(out); cudaFree(out); }\r\n");
  converse({main, folder.path() / "other.cu"},
           {{"break twice.cuh:5", "Breakpoint 1 at twice.cuh:5."},
            {"continue", "twice (x=3)"},
            {"print calls * two", "= 10 ;"},
            {"finish", "Value returned is 6"},
            {"continue", "twice (x=4)"},
            {"print calls", "= 6 ;"},
            {"print y", "The caller more has one"},
            {"backtrace", "more (y=4) at other.cu:4 #2 both"},
            {"reverse-finish", "return twice(y);"},
            {"list my main.cu:4", "1 #include"},
            {"break othre.cu:3", "Did you mean `other.cu`?"}});
  support::write_file(main, "int main() { return }");
  const Transcript broken({main}, {});
  CHECK(broken.status == 1);
  CHECK_SAYS(broken.text, "does not compile");
}

TEST_CASE("at a terminal, Ctrl-C stops anywhere, and commands can be edited and recalled") {
  Terminal terminal(
      {{lab_program(), "debug", "--no-gpu", debugged("stops.cu"), "--", "long"}, root()});
  std::size_t seen = 0;
  const auto await = [&](const std::string& words) {
    INFO("Waiting for: ", words);
    terminal.await([&] { return terminal.screen().find(words, seen) != std::string::npos; });
    seen = terminal.screen().find(words, seen) + words.size();
  };
  const auto type = [&](std::string_view keys, const std::string& words) {
    terminal.press(keys);
    await(words);
    await("(lab) ");
  };
  type("", "Try:");
  terminal.press("run host\n");
  await("host: starting");
  type("\x03", "in host code");
  terminal.press("run input\n");
  await("input: starting");
  type("A\n", "exited with status 0");
  type("print n\n", "$1 = 65");
  terminal.press("run long\n");
  await("counting");
  type("\x03", "Interrupted.");
  type("print turns\n", "$2 = 1099511627776");
  if (text_of(lab_program()).find("libreadline") == std::string::npos)
    return skip("editing commands, since readline is not installed");
  type("\x1b[A / 2\n", "$3 = 549755813888");
  type("rint 5\x01p\n", "$4 = 5");
  terminal.press("nonsense");
  await("nonsense");
  type("\x03", "");
  type("print 6\n", "$5 = 6");
  terminal.press("\x04");
  CHECK(terminal.finish().succeeded());
  CHECK(terminal.sane());
}

}  // namespace lab::tests
