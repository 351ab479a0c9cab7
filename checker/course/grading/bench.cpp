#include "course/grading/bench.hpp"

#include <fmt/format.h>

#include "config.hpp"
#include "course/catalog/reference.hpp"
#include "course/grading/lesson_cases.hpp"
#include "support/files.hpp"

namespace lab::course {

using namespace judge;

namespace {

using Entry = Bench::Entry;

Entry built(Sweep::Role role, const std::filesystem::path& file,
            const toolchain::CompileOptions& how) try {
  const toolchain::Compiled compiled = toolchain::compile(file, how);
  return {role, compiled.program,
          compiled.program ? "" : "it does not compile. " + compiled.errors.at(0).message};
} catch (const toolchain::Unsupported&) {
  return {role, {}, "a library that it needs is not installed."};
}

Verdict check_correctness(Lesson lesson, const std::filesystem::path& file, std::uint64_t seed) {
  std::erase_if(lesson.suites, [](const Lesson::Suite& suite) { return suite.row > Row::faults; });
  return check(lesson, {file, seed, false});
}

// Only code that the simulator finds right and faultless goes near a card.
Entry learner_entry(const Lesson& lesson, const CheckOptions& options,
                    const toolchain::CompileOptions& how) {
  if (support::read_file(options.file) == support::read_file(lesson.starter()))
    return {Sweep::learner, {}, "it is still the starter."};
  const Verdict verdict = check_correctness(lesson, options.file, options.seed);
  if (verdict.failed())
    return {Sweep::learner,
            {},
            fmt::format("it is not right yet. To see why: ./lab check {}", lesson.number),
            true};
  if (verdict.obstacle) throw toolchain::Unsupported(*verdict.obstacle);
  Entry entry = built(Sweep::learner, options.file, how);
  if (how.card != 0 && entry.program && !entry.program->runs_on_card())
    return {Sweep::learner, {}, "it uses instructions that this GPU lacks."};
  return entry;
}

Entry starter_entry(const Lesson& lesson, std::uint64_t seed,
                    const toolchain::CompileOptions& how) {
  const Verdict verdict = check_correctness(lesson, lesson.starter(), seed);
  for (const Finding& fault : verdict.rows[Row::faults].findings)
    if (fault.kind == "timeout" || fault.kind == "barrier")
      return {Sweep::starter, {}, "it might never end."};
  return built(Sweep::starter, lesson.starter(), how);
}

Entry solution_entry(const Lesson& lesson, const toolchain::CompileOptions& how) {
  if (!lesson.reference) return built(Sweep::solution, lesson.solution(), how);
  if (how.card == 0 || !exists(binary_in(*lesson.reference)))
    return {Sweep::solution, {}, "it is withheld."};
  return {Sweep::solution, toolchain::Program(binary_in(*lesson.reference))};
}

// A peer gets its best case.
Entry peer_entry(const Lesson& lesson, const std::filesystem::path& file,
                 toolchain::CompileOptions how) {
  how.native = true;
  if (!lesson.peer_library.empty()) {
    if (how.card == 0) return {Sweep::peer, {}, "it needs a GPU."};
    how.libraries = {lesson.peer_library};
  }
  return built(Sweep::peer, file, how);
}

void run_sweep(const Lesson& lesson, const BenchOptions& options, Sweep& sweep) {
  load_cases(lesson);
  sweep.environment = {{}, "--no-gpu", config::cuda_version};
  const std::optional<Card> card =
      options.use_card ? card_for(lesson, sweep.environment.why_no_card) : std::nullopt;
  if (card) sweep.environment = {card->name, {}, config::cuda_version};

  options.announce("compiling");
  const toolchain::CompileOptions how = options_for(lesson, card);
  auto solution = std::async(std::launch::async, solution_entry, lesson, how);
  std::future<Entry> peer;
  if (lesson.peer) peer = std::async(std::launch::async, peer_entry, lesson, *lesson.peer, how);
  Bench bench{options, sweep, {learner_entry(lesson, options, how)}};
  if (options.with_starter) bench.entries.push_back(starter_entry(lesson, options.seed, how));
  bench.entries.push_back(solution.get());
  if (peer.valid()) bench.entries.push_back(peer.get());

  // No entrant is this grading's learner, so nothing that one does goes to a verdict.

  Verdict verdict;
  verdict.seed = options.seed;
  Grading grading(lesson, verdict, toolchain::Program(""), {}, card, options);
  grading.shared<Bench*>([&] { return &bench; });
  run_suite_of(lesson, lesson.bench, grading);
  for (const Row& row : verdict.rows)
    if (!row.findings.empty()) throw support::CannotJudge(row.findings[0].message);
}

}  // namespace

Sweep bench(const Lesson& lesson, const BenchOptions& options) {
  Sweep sweep{lesson.number, lesson.title, support::shown_path(options.file), options.seed};
  try {
    run_sweep(lesson, options, sweep);
  } catch (const std::exception& error) {
    sweep.obstacle = obstacle_from(error);
  }
  return sweep;
}

}  // namespace lab::course
