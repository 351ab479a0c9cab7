#include "classroom/slurm.hpp"

#include <fmt/format.h>

#include <thread>

#include "report/layout.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "toolchain/search_path.hpp"

namespace lab::classroom {
namespace {

constexpr int longest_pause_seconds = 20;  // A site's scheduler should not be asked often.
constexpr int most_failed_polls = 10;

fs::path job_file(const Ledger& ledger) { return ledger.folder() / "slurm/job.txt"; }

// sbatch names a job "123", or "123;cluster".
std::string number_of(std::string_view job) { return std::string(job.substr(0, job.find(';'))); }

std::string slurm_program(const char* name) {
  if (const auto program = toolchain::find_program(name)) return *program;
  throw support::CannotJudge(fmt::format("--slurm needs {}, which is not on the PATH.", name));
}

support::Command squeue_for(const std::string& job) {
  support::Command squeue{{"/usr/bin/env"}};
  // With one of the user's own filters, a job that still runs could seem to be gone.
  for (const char* filter :
       {"ACCOUNT", "LICENSES", "NAMES", "PARTITION", "QOS", "STATES", "USERS", "FORMAT2"})
    squeue.arguments.push_back(fmt::format("--unset=SQUEUE_{}", filter));
  const std::string number = number_of(job);
  squeue.arguments.insert(squeue.arguments.end(), {slurm_program("squeue"), "--noheader",
                                                   "--format=task %i", "--jobs", number});
  if (number != job) squeue.arguments.push_back("--clusters=" + job.substr(number.size() + 1));
  return squeue;
}

void pause_for(int seconds) {
  for (int tenth = 0; tenth < 10 * seconds && !support::is_interrupted(); ++tenth)
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
}

}  // namespace

std::string submit_array(const Ledger& ledger, std::size_t tasks,
                         const std::vector<std::string>& site_options) {
  const fs::path folder = job_file(ledger).parent_path();
  fs::create_directories(folder);
  const char* path = std::getenv("PATH");  // Some sites pass a job no environment.
  support::replace_file(
      folder / "job.sh",
      fmt::format("#!/bin/sh\nexport PATH={}\nexec {} {} {} \"$SLURM_ARRAY_TASK_ID\" {}\n",
                  report::shell_word(path ? path : "/usr/bin:/bin"),
                  report::shell_word(fs::read_symlink("/proc/self/exe")), slice_command,
                  report::shell_word(ledger.folder()), tasks));

  // Of two options the later wins, so the site's can replace the first ones, and not the last.
  support::Command sbatch{{slurm_program("sbatch"), "--job-name=kernel-lab", "--output=%A_%a.log"},
                          folder};
  sbatch.arguments.insert(sbatch.arguments.end(), site_options.begin(), site_options.end());
  sbatch.arguments.insert(sbatch.arguments.end(),
                          {"--parsable", fmt::format("--array=0-{}", tasks - 1), "job.sh"});
  const support::Finished submitted = support::run(sbatch, {.seconds = 300});
  std::string job;  // A site may print notices of its own too.
  for (const std::string_view line : support::split_lines(submitted.output))
    if (const std::string first = number_of(line);
        !first.empty() && first.find_first_not_of("0123456789") == std::string::npos)
      job = line;
  if (!submitted.ending.succeeded() || job.empty())
    throw support::CannotJudge(
        fmt::format("sbatch did not take the job. It says:\n{}", support::trim(submitted.output)));
  support::replace_file(job_file(ledger), job);
  return number_of(job);
}

void wait_for_array(const Ledger& ledger, const ShowProgress& show) {
  const std::optional<std::string> job = support::read_file(job_file(ledger));
  if (!job) return;
  const std::size_t all = ledger.count_pending();
  for (int polls = 1, failed = 0;; ++polls) {
    const support::Finished queue = support::run(squeue_for(*job));
    const auto says = [&](const char* words) {
      return queue.output.find(words) != std::string::npos;
    };
    if (all != 0) show(all - std::min(all, ledger.count_pending()), all);
    if (queue.ending.succeeded() ? !says("task ") : says("Invalid job id")) break;
    failed = queue.ending.succeeded() ? 0 : failed + 1;
    if (failed == most_failed_polls)
      throw support::CannotJudge(
          fmt::format("squeue keeps failing. Run this again to collect job {}. It says:\n{}", *job,
                      support::trim(queue.output)));
    pause_for(std::min(1 + polls / 10, longest_pause_seconds));
  }
  fs::remove(job_file(ledger));
}

}  // namespace lab::classroom
