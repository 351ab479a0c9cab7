#include "cli/classroom/mutants.hpp"

#include <fmt/format.h>

#include "classroom/marking.hpp"
#include "report/layout.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace lab::cli {
namespace {

using classroom::Mutant;
using classroom::MutantResult;

constexpr std::size_t most_mutants = 24;  // Each costs a compilation.

void print_mutant(const course::Lesson& lesson, const Mutant& mutant, const MutantResult& result) {
  fmt::print("\n        {}  {}:{}  {}\n          before  {}\n          after   {}\n",
             result.outcome == MutantResult::survived ? "survived" : "not judged",
             report::printable(support::shown_path(lesson.solution())), mutant.line,
             Mutant::kind_names[mutant.kind], report::printable(mutant.before),
             report::printable(mutant.after));
  if (!result.why.empty()) fmt::print("          {}\n", report::printable(result.why));
}

}  // namespace

std::string summary_of(MutantCounts counts) {
  const std::size_t unjudged = counts[MutantResult::not_judged];
  const std::size_t all = counts[MutantResult::caught] + counts[MutantResult::survived] + unjudged;
  return fmt::format("{} mutant{}: {} caught, {} survived{}", all, all == 1 ? "" : "s",
                     counts[MutantResult::caught], counts[MutantResult::survived],
                     unjudged == 0 ? "" : fmt::format(", {} not judged", unjudged));
}

judge::ExitStatus verify_mutants(const course::Lesson& lesson, unsigned jobs, MutantCounts& total) {
  const std::vector<Mutant> possible = classroom::mutants_of(
      support::normalise_source(support::read_file(lesson.solution()).value_or("")));
  const std::vector<Mutant> mutants = classroom::sample_of(possible, most_mutants);
  std::vector<MutantResult> results;
  try {
    results =
        classroom::grade_mutants(lesson, mutants, jobs != 0 ? jobs : classroom::count_cores());
  } catch (const support::CannotJudge& error) {
    support::pass_on_interrupt();
    fmt::print("  --    lesson{}  {}\n", lesson.number, report::printable(error.what()));
    return judge::not_judged;
  }
  MutantCounts counts;
  for (std::size_t i = 0; i < mutants.size(); ++i) {
    const MutantResult::Outcome outcome = results[i].outcome;
    ++counts[outcome];
    ++total[outcome];
    if (outcome == MutantResult::survived || outcome == MutantResult::not_judged)
      print_mutant(lesson, mutants[i], results[i]);
  }
  fmt::print("\n        lesson{}  {}.", lesson.number, summary_of(counts));
  if (counts[MutantResult::not_compiled] != 0)
    fmt::print(" {} more did not compile.", counts[MutantResult::not_compiled]);
  if (mutants.size() < possible.size()) fmt::print(" They are a sample of {}.", possible.size());
  fmt::print("\n\n");
  return judge::passed;
}

}  // namespace lab::cli
