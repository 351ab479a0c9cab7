#include <doctest/doctest.h>
#include <fmt/format.h>

#include "job.hpp"
#include "support/text.hpp"

namespace lab::cases::lesson14 {
namespace {

constexpr const char* ended_early = "the ranks ended early";

std::string setting(const Solved& solved) {
  const Problem& problem = solved.problem;
  const std::size_t ranks = solved.by_rank.size();
  return fmt::format("With {} rank{}, {} row{}, {} columns and {} layers", ranks,
                     ranks == 1 ? "" : "s", problem.rows, problem.rows == 1 ? "" : "s",
                     problem.columns, problem.layers);
}

std::span<const Gatherv> gathers_of(const Outcome& outcome) {
  return {outcome.gathers, std::size_t(std::clamp(outcome.gather_count, 0, most_gathers))};
}

Finding bad_shares(const Solved& solved) {
  const Outcome& outcome = solved.by_rank[0];
  std::string table = "\n  rank  first  count";
  std::optional<int> negative;
  for (int r = 0; r < outcome.ranks; ++r) {
    table += fmt::format("\n  {:>4}{:>7}{:>7}", r, outcome.firsts[r], outcome.counts[r]);
    if (outcome.counts[r] < 0 && !negative) negative = r;
  }
  if (negative)
    return {"wrong-answer", "a share with a negative count",
            fmt::format("{}, share_of() gives rank {} fewer than no rows:{}", setting(solved),
                        *negative, table),
            "Rounding up gives the early ranks so much that the rows run out before the ranks do."};
  return {"wrong-answer", "shares that do not cover the rows",
          fmt::format("{}, share_of() does not deal out each row once, in order:{}",
                      setting(solved), table),
          "Each share must begin where the one before ends, and the counts must add up to the "
          "number of rows."};
}

Finding flawed(const Solved& solved, const Gatherv& call) {
  const int r = std::clamp(call.rank, 0, most_ranks - 1);
  const std::string buffer = call.buffer[0] ? fmt::format("`{:.15}`", call.buffer) : "the buffer";
  const std::string units =
      "Counts and displacements are in elements of the array that is being gathered. Work them out "
      "afresh for each array.";
  Finding finding{
      "out-of-bounds", {}, {}, units, grading().learner().locate({site_of(call.stack)})};
  if (call.flaw == Gatherv::overrun) {
    finding.title = "a gather that would overrun its array";
    finding.message = fmt::format(
        "rank {}'s piece would land on elements {} to {} of {}, which has only {}. The lab stopped "
        "it first.",
        r, call.displacements[r],
        call.displacements[r] + std::min(call.counts[r], call.sent[r]) - 1, buffer, call.capacity);
  } else if (call.flaw == Gatherv::short_source) {
    finding.title = "a rank that sends more than it has";
    finding.message =
        fmt::format("rank {} sends {} floats from an array of {}.", r, call.sent[r], call.owned[r]);
  } else if (call.flaw == Gatherv::overlap) {
    finding.title = "pieces that overlap";
    finding.message = fmt::format("rank {}'s piece would land on another's.", r);
  } else {
    finding.kind = "api-error";
    finding.title = call.flaw == Gatherv::negative ? "a negative count" : "counts that disagree";
    finding.message = fmt::format("rank {} sends {} floats, and the root expects {} from it.", r,
                                  call.sent[r], call.counts[r]);
  }
  finding.message =
      fmt::format("{}, {}\n  rank  sends  count  displacement", setting(solved), finding.message);
  for (std::size_t rank = 0; rank < solved.by_rank.size(); ++rank)
    finding.message += fmt::format("\n  {:>4}{:>7}{:>7}{:>14}", rank, call.sent[rank],
                                   call.counts[rank], call.displacements[rank]);
  return finding;
}

std::optional<Finding> fault_in(const Solved& solved, const Finished& finished) {
  std::vector<Site> waiting;
  bool all_done = true;
  for (std::size_t rank = 0; rank < solved.by_rank.size(); ++rank) {
    const Outcome& outcome = solved.by_rank[rank];
    all_done &= outcome.state == Outcome::done;
    for (const Gatherv& call : gathers_of(outcome))
      if (call.flaw != Gatherv::none) return flawed(solved, call);
    if (outcome.state == Outcome::hung)
      waiting.push_back(site_of(outcome.stack, fmt::format("rank {}", rank)));
    if (outcome.state != Outcome::crashed) continue;
    Finding crash =
        explain({Ending::signalled, outcome.signal},
                {{}, false, {}, false, grading().learner().locate({site_of(outcome.stack)})});
    crash.message = fmt::format("{}, on rank {}: {}", setting(solved), rank, crash.message);
    return crash;
  }
  if (!waiting.empty())
    return Finding{
        "timeout", "ranks that wait for ever",
        fmt::format("{}, the ranks have not finished after {} seconds.", setting(solved),
                    patience_seconds),
        "Every rank must make every collective call, in the same order, even with nothing to send.",
        grading().learner().locate(waiting)};
  if (solved.by_rank[0].overran)
    return Finding{"out-of-bounds", "a write outside the arrays",
                   setting(solved) + ", gather() writes beside `surface` or `volume`.",
                   "Check where each rank's piece is put."};
  if (all_done) return std::nullopt;
  if (finished.ending.why > Ending::signalled) return explain(finished.ending, {});
  return Finding{"crash", ended_early,
                 setting(solved) + ", a rank exits, or MPI finds an error and ends them all.",
                 "What was printed may say why. The lab calls MPI_Init and MPI_Finalize, so "
                 "gather() must not."};
}

void require_array(const Solved& solved, const char* name, const float* expected,
                   const float* found, int row_length) {
  const float* end = expected + solved.problem.rows * row_length;
  const std::ptrdiff_t at = std::mismatch(expected, end, found).first - expected;
  if (expected + at == end) return;
  fail({"wrong-answer",
        "a piece in the wrong place",
        fmt::format("{}, row {} of `{}` is wrong on rank 0.", setting(solved), at / row_length,
                    name),
        "A rank's displacement is its first row times the length of a row of this array.",
        {},
        {},
        Mismatch{fmt::format("{}[{}] = {}", name, at, expected[at]),
                 found[at] < 0 ? "what was there before the call"
                               : fmt::format("{}[{}] = {}", name, at, found[at])}});
}

Call as_call(const Solved& solved, const Finished& finished) {
  Call call;
  call.size = solved.by_rank.size();
  for (const Outcome& outcome : solved.by_rank)
    for (const Gatherv& noted : gathers_of(outcome)) {
      Gather& gather = call.gathers.emplace_back(
          Gather{fmt::format("{:.15}", noted.buffer), noted.capacity, {}, site_of(noted.stack)});
      for (std::size_t r = 0; r < call.size; ++r)
        gather.pieces.push_back({noted.counts[r], noted.displacements[r], noted.sent[r]});
    }
  if (auto fault = fault_in(solved, finished)) call.faults = {*fault};
  call.finished = call.faults.empty();
  call.output = finished.output;
  // Where the lab stopped the ranks itself, the launcher's banner about that would only mislead.
  if (!call.finished && call.faults[0].title != ended_early)
    for (const char rule : {'-', '='})
      call.output.resize(std::min(call.output.size(), call.output.find(std::string(70, rule))));
  if (trim(call.output).empty()) call.output.clear();
  return call;
}

void require_gathered(const Solved& solved, const Finished& finished) {
  const Outcome& root = solved.by_rank[0];
  if (root.state == Outcome::bad_shares) fail(bad_shares(solved));
  const Call call = as_call(solved, finished);
  grading().record(call);
  if (!call.finished) fail(no_answer());
  const Problem& problem = solved.problem;
  require_array(solved, "surface", problem.surface, root.surface, problem.columns);
  require_array(solved, "volume", problem.volume, root.volume, problem.columns * problem.layers);
}

}  // namespace

TEST_SUITE("answers/gatherv") {
  TEST_CASE("both arrays reach rank 0, however the rows divide") {
    for (const unsigned ranks : {2, 1, 3, 4, 7}) {
      const Job job =
          run_job(ranks, {2 * int(ranks), 5, 9, 1, 2, 11 + int(random_for(0, ranks)() % 50)});
      for (const Solved& solved : job.problems) require_gathered(solved, job.finished);
    }
    grading().summarise("1, 2, 3, 4 and 7 ranks, with even, uneven and empty shares");
  }
}

}  // namespace lab::cases::lesson14
