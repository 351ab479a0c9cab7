#include <fmt/format.h>

#include <thread>

#include "tests/classroom/school.hpp"
#include "toolchain/search_path.hpp"

namespace lab::tests {
namespace {

bool is_slurm_idle() {
  return support::run({{"/usr/bin/env", "sinfo", "--noheader", "--format=%t"}}, {.seconds = 20})
             .output == "idle\n";
}

}  // namespace

TEST_CASE("a job array on a real Slurm gives the marks") {
  const Variable path("PATH", fmt::format("{}:/usr/sbin", std::getenv("PATH")));
  for (const char* program : {"slurmctld", "slurmd", "munged", "sbatch"})
    if (!toolchain::find_program(program))
      return skip(fmt::format("Slurm, since {} is not installed", program));
  if (!can_grade()) return;

  const TemporaryFolder cluster;
  const Words ports = [] {
    const std::array<Listener, 2> free;
    return Words{std::to_string(free[0].port), std::to_string(free[1].port)};
  }();
  support::Process daemons(
      {{"/bin/sh", root() / "checker/tests/classroom/slurm.sh", ports[0], ports[1]},
       cluster.path()},
      {});
  const Variable settings("SLURM_CONF", cluster.path() / "slurm.conf");
  std::string log;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  while (!(fs::exists(cluster.path() / "slurmd.pid") && is_slurm_idle())) {
    log += daemons.take_output();
    REQUIRE_MESSAGE(std::chrono::steady_clock::now() < deadline, log);
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
  }

  const School school("[lessons]\n00 = 5\n");
  school.hand_in({{"ann/lesson00.cu", solution_of("00")},
                  {"bob/lesson00.cu", "nonsense"},
                  {"cyd/lesson00.cu", solution_of("00")}});
  const Result refused = school.grade({"--no-gpu", "--slurm", "--", "--partition=research"});
  CHECK(refused.status == 3);
  CHECK_SAYS(refused.text, "invalid partition specified: research");

  const Variable filter("SQUEUE_PARTITION", "research");
  const Result result = school.grade({"--no-gpu", "--slurm", "--tasks", "2", "--", "-p", "teaching",
                                      "--export=NONE", "--output=task %a.log"});
  INFO(result.text, daemons.take_output());
  REQUIRE(result.status == 0);
  Grades grades = school.grades();
  CHECK(Words{grades["ann"]["total"], grades["bob"]["total"], grades["cyd"]["total"]} ==
        Words{"5", "0", "5"});
  CHECK_SAYS(text_of(school / "out/slurm/task 0.log"), "Checked 2 of 2 files");
  CHECK_SAYS(text_of(school / "out/slurm/task 1.log"), "Checked 1 of 1 files");
}

TEST_CASE("a job on another cluster is looked for there") {
  if (!can_grade()) return;
  const School school("[lessons]\n00 = 5\n");
  school.hand_in({{"ann/lesson00.cu", "nonsense"}});
  write_files(school / "bin", {{"sbatch", "#!/bin/sh\necho 'A notice'\necho '123;far'\n"},
                               {"squeue", "#!/bin/sh\necho \"$@\" >\"$0.asked\"\n"}});
  for (const char* program : {"bin/sbatch", "bin/squeue"})
    fs::permissions(school / program, fs::perms::owner_all);
  const Variable path("PATH", fmt::format("{}:{}", (school / "bin").string(), std::getenv("PATH")));
  CHECK_SAYS(school.grade({"--no-gpu", "--slurm", "--", "--clusters=far"}).text, "as job 123.");
  CHECK_SAYS(text_of(school / "bin/squeue.asked"), "--jobs 123 --clusters=far");
}

}  // namespace lab::tests
