// answers/planted/planted.cuh says how these files work.
#include <cstdlib>
#include <regex>

#include "support/files.hpp"
#include "support/process.hpp"
#include "tests/support.hpp"
#include "toolchain/mpi.hpp"
#include "toolchain/search_path.hpp"

namespace lab::tests {
namespace {

fs::path planted(const std::string& lesson) {
  return root() / "checker/tests/answers/planted" / ("lesson" + lesson + ".cu");
}

Result check_with(const std::string& lesson, const std::string& mistake) {
  const Variable chosen("LAB_MISTAKE", mistake);
  if (text_of(planted(lesson)).find("MISTAKE_" + mistake) == std::string::npos || mistake.empty())
    return check(lesson, planted(lesson));
  const Variable defined("NVCC_APPEND_FLAGS", "-DMISTAKE_" + mistake);
  return check(lesson, planted(lesson));
}

void check_planted(const std::string& lesson) {
  const Result right = check_with(lesson, "");
  const std::string source = text_of(planted(lesson));
  if (source.starts_with("// Right, but too slow"))
    CHECK_MESSAGE(right.titles() == Words{"too slow"}, right.text);
  else
    CHECK_MESSAGE(right.status == 0, right.text);
  const std::regex mark(R"(// ([a-z\d-]+): (.*))");
  REQUIRE(std::regex_search(source, mark));
  for (std::sregex_iterator match(source.begin(), source.end(), mark), end; match != end; ++match) {
    const Result wrong = check_with(lesson, match->str(1));
    INFO(lesson, " with ", match->str(1), ":\n", wrong.text);
    CHECK(wrong.status == 1);
    if (wrong.status != 1) continue;
    const auto says_it = [&](const std::string& title) {
      return title.find(match->str(2)) != std::string::npos;
    };
    CHECK(std::ranges::any_of(wrong.titles(), says_it));
  }
}

// Puts a program in the folder, under another name. False if it is not installed.
bool provide(const TemporaryFolder& folder, const std::string& name, const std::string& installed) {
  const auto program = toolchain::find_program(installed);
  if (program) fs::create_symlink(*program, folder.path() / name);
  return program.has_value();
}

}  // namespace

TEST_CASE("another answer passes, and each planted mistake alone fails with its own message") {
  for (const course::Lesson& lesson : lessons())
    if (!is_reduction(lesson) && !lesson.is_challenge() && can_be_judged(lesson))
      SUBCASE(lesson.number.c_str()) check_planted(lesson.number);
}

TEST_CASE("a lesson with a harness tells a changed interface from an error in the file") {
  const std::string solution = text_of(course::find_lesson("03").solution());
  const Result renamed = check_text("03", replaced(solution, "checked_launch", "launch_checked"));
  CHECK(renamed.titles() == Words{"the lab cannot call this file"});
  CHECK_SAYS(renamed.text, "\"checked_launch\" is undefined");
  const Result unclosed = check_text("03", solution.substr(0, solution.rfind('}')));
  CHECK(unclosed.titles() == Words{"the file does not compile"});
  CHECK_SAYS(unclosed.text, "Count the braces");
}

TEST_CASE("a finding counts a buffer of bytes in bytes, however wide the load") {
  const Result result = check_text("18", replaced(text_of(course::find_lesson("18").solution()),
                                                  "wide_count = n /", "wide_count = (n + 15) /"));
  CHECK_SAYS(result.text, "reads in[1024] and the 15 after it, but `in` has only 1031 elements");
}

TEST_CASE("a race's advice fits a lost update, and a plain store to an atomic place") {
  const Result histogram = check("18", course::find_lesson("18").starter());
  CHECK_SAYS(histogram.text, "use atomicAdd");
  CHECK_SAYS(histogram.text, "Nothing sets bins[64] to 0");  // The race is not blamed for that.
  const Result scan =
      check_text("19", replaced(text_of(course::find_lesson("19").solution()),
                                "StatusRef(place).store(status, cuda::memory_order_relaxed)",
                                "place = status"));
  CHECK_SAYS(scan.text, "One of the two is atomic and the other is not");
  const Variable mistake("LAB_MISTAKE", "no-acquire");
  CHECK_SAYS(check("19", root() / "checker/tests/answers/planted/lesson19.cu").text,
             "Load the flag with memory_order_acquire");
}

TEST_CASE("a starter's findings lead to its mistakes, once each") {
  const Result histogram = check("18", course::find_lesson("18").starter());
  CHECK_SAYS(histogram.text, "cudaMemsetAsync(bins, 0, bin_count);");
  CHECK_SAYS(histogram.text, "numbers an array's cells straight through");
  CHECK_NEVER_SAYS(check("20", course::find_lesson("20").starter()).text, "never written");
  const Words titles = check("21", course::find_lesson("21").starter()).titles();
  CHECK(std::ranges::count(titles, "race on shared memory") == 2);
}

TEST_CASE("a deadlock names the shuffle that some lanes went round") {
  const Result result =
      check_text("19", replaced(text_of(course::find_lesson("19").starter()), "value += __shfl_up",
                                "if (threadIdx.x % warp_size >= distance) value += __shfl_up"));
  CHECK_SAYS(result.text, "deadlock within a warp");
  CHECK_SAYS(result.text, ">= distance) value += __shfl_up_sync");
}

TEST_CASE("the shape that is explained is that of the finding") {
  const Result result =
      check_text("21", replaced(text_of(course::find_lesson("21").solution()), "in_b && ", ""));
  CHECK(result.first_finding().at("size") == 1);
  CHECK(result.first_finding().at("shape") == "1 × 1 × 1 (rows × inner × columns)");
}

TEST_CASE("the MPI lesson works with MPICH too") {
  const TemporaryFolder folder;
  if (!provide(folder, "mpicxx", "mpicxx.mpich") || !provide(folder, "mpirun", "mpirun.mpich") ||
      !provide(folder, "hydra_pmi_proxy", "hydra_pmi_proxy"))
    return skip("MPICH, which is not installed under Debian's names");
  const Variable path("PATH", folder.path().string() + ":" + std::getenv("PATH"));
  const Result right = check_with("14", "");
  CHECK_MESSAGE(right.status == 0, right.text);
  CHECK(check_with("14", "scaled").first_finding().at("title") ==
        "a gather that would overrun its array");
}

TEST_CASE("an MPI in the system's folder does not put that folder before the compiler's") {
  const TemporaryFolder system;
  support::write_file(system.path() / "libc.so.6", "");
  for (const char* name : {"mpicxx", "mpirun"}) {
    support::write_file(system.path() / name,
                        "#!/bin/sh\necho g++ -L/mpi/lib -L" + system.path().string() + "\n");
    fs::permissions(system.path() / name, fs::perms::owner_all);
  }
  const Variable path("PATH", system.path());
  Words searched = toolchain::find_mpi().compile_flags;
  std::erase_if(searched,
                [](const std::string& flag) { return !flag.starts_with("-Xlinker=-rpath"); });
  CHECK(searched == Words{"-Xlinker=-rpath,/mpi/lib"});
}

TEST_CASE("the MPI lesson needs no ssh") {
  if (!can_be_judged(course::find_lesson("14"))) return;
  const Variable before_5("OMPI_MCA_plm_rsh_agent", "absent");
  const Variable since_5("PRTE_MCA_plm_ssh_agent", "absent");
  const Result result = check_with("14", "");
  CHECK_MESSAGE(result.status == 0, result.text);
}

TEST_CASE("without MPI its lesson cannot be judged, and the others can") {
  const fs::path nvcc_folder = fs::path(toolchain::find_program("nvcc").value_or("")).parent_path();
  if (fs::exists(nvcc_folder / "mpicxx"))
    return skip("a machine without MPI: this toolchain has it beside nvcc");
  const TemporaryFolder folder;
  for (const char* name : {"gcc", "g++", "as", "ld", "sh"}) provide(folder, name, name);
  const Variable path("PATH", folder.path());
  const Result result = check("14", course::find_lesson("14").solution());
  CHECK(result.status == 3);
  CHECK_SAYS(result.text, "This lesson needs MPI");
  CHECK(check("00", course::find_lesson("00").solution()).status == 0);
}

}  // namespace lab::tests
