#include "classroom/mutant_grading.hpp"

#include <fmt/format.h>

#include <atomic>
#include <future>
#include <nlohmann/json.hpp>

#include "course/grading/check.hpp"
#include "course/grading/lesson_cases.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace lab::classroom {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MutantResult, outcome, why)

namespace {

namespace fs = std::filesystem;

constexpr const char* mutant_result_name = "mutant.json";
constexpr support::Limits mutant_limits{.seconds = 600};
constexpr std::uint64_t mutant_seed = 1;  // Fixed, so that a survivor can be seen again.

// `scratch` is shared by a lesson's mutants, so that they compile its solution only once.
MutantResult grade_source(const course::Lesson& lesson, const std::string& source,
                          const fs::path& scratch) {
  const support::TemporaryFolder folder(scratch);
  for (const fs::path& file : fs::directory_iterator(lesson.solution().parent_path()))
    if (file.filename() != lesson.file().filename())  // It may include its neighbours.
      fs::create_symlink(absolute(file), folder.path() / file.filename());
  support::write_file(folder.path() / lesson.file().filename(), source);
  try {
    const support::Finished finished =
        support::run({{fs::read_symlink("/proc/self/exe"), mutant_command, absolute(lesson.folder)},
                      folder.path(),
                      {{"TMPDIR", scratch}}},
                     mutant_limits);
    if (finished.ending.why == support::Ending::time)
      return {.why = fmt::format("Grading it took over {} seconds.", mutant_limits.seconds)};
    if (!finished.ending.succeeded())
      return {.why = fmt::format("The check ended early. {}",
                                 support::trim(finished.output).substr(0, 500))};
  } catch (const support::CannotJudge& error) {
    if (support::is_interrupted()) throw;
    return {.why = error.what()};
  }
  return nlohmann::json::parse(support::read_file(folder.path() / mutant_result_name).value_or(""));
}

MutantResult result_of(const judge::Verdict& verdict) {
  for (const protocol::Finding& finding : verdict.rows[judge::Row::answers].findings)
    if (finding.kind == "compile-error") return {MutantResult::not_compiled};
  if (verdict.failed()) return {MutantResult::caught};
  if (verdict.obstacle) return {MutantResult::not_judged, verdict.obstacle->message};
  return {MutantResult::survived};
}

}  // namespace

std::vector<MutantResult> grade_mutants(const course::Lesson& lesson,
                                        std::span<const Mutant> mutants, unsigned jobs) {
  const support::TemporaryFolder scratch;
  std::vector<MutantResult> results(mutants.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < mutants.size(); i = next++)
      results[i] = grade_source(lesson, mutants[i].source, scratch.path());
  };
  std::vector<std::future<void>> workers(std::min<std::size_t>(jobs, mutants.size()));
  for (std::future<void>& worker : workers) worker = std::async(std::launch::async, work);
  for (std::future<void>& worker : workers) worker.get();

  // That all were caught means nothing unless a file can pass here, as a survivor would show.
  if (mutants.empty() ||
      std::ranges::count(results, MutantResult::survived, &MutantResult::outcome) != 0)
    return results;
  const MutantResult control =
      grade_source(lesson, support::read_file(lesson.solution()).value_or(""), scratch.path());
  if (control.outcome != MutantResult::survived)
    throw support::CannotJudge(fmt::format(
        "A copy of the solution in another folder does not pass with --no-gpu --seed {}, so its "
        "mutants show nothing. {}",
        mutant_seed, control.why));
  return results;
}

int grade_mutant_here(const fs::path& lesson_folder) {
  const course::Lesson lesson = course::load_lesson(lesson_folder);
  course::load_cases(lesson);  // From the user's cache, which is then left alone.
  const fs::path here = fs::current_path();
  setenv("KERNEL_LAB_CACHE", (here.parent_path() / "cache").c_str(), 1);
  // A check ends at the first row that fails, so most mutants never reach technique and time.
  const judge::Verdict verdict =
      course::check(lesson, {here / lesson.file().filename(), mutant_seed, false});
  support::pass_on_interrupt();
  support::write_file(mutant_result_name,
                      nlohmann::json(result_of(verdict))
                          .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  return judge::passed;
}

}  // namespace lab::classroom
