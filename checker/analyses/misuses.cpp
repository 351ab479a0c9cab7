#include "analyses/misuses.hpp"

#include <algorithm>

#include "analyses/describe.hpp"

namespace lab::analyses {
namespace {

bool is_in_pipeline(const sim::Warp& warp, const sim::Op& op) {
  return std::ranges::any_of(site_of(warp, op).lines, [](const sim::SourceLine& line) {
    return line.first.ends_with("/cuda/pipeline");
  });
}

// One with a count is the likelier to be wrong.
const sim::Op* barrier_that_holds_others(const sim::Block& block) {
  const sim::Op* found = nullptr;
  for (const sim::Warp& warp : block.warps())
    if (const sim::Op* op = warp.barrier_waited_at(); op && (!found || found->is(sim::Op::aligned)))
      found = op;
  return found;
}

Advice arrivals_advice(const sim::Warp& warp, const sim::Mbarrier& barrier) {
  if (is_in_pipeline(warp, *warp.stall().op)) return Advice::pipeline_unbalanced;
  const bool has_none = barrier.missing_arrivals() == barrier.count;
  if (const sim::Op* last = barrier.arrived_by;
      has_none && !barrier.due.empty() && last && last->opcode == "cp" && last->mode == 0)
    return Advice::copy_arrival_needs_noinc;
  if (barrier_that_holds_others(warp.block())) return Advice::arrivals_held_elsewhere;
  return has_none ? Advice::no_arrivals : Advice::usual;
}

void explain_stall(const sim::Warp& warp, const sim::Mbarrier& barrier, Diagnostic& diagnostic) {
  const bool lacks_bytes = barrier.pending == 0;
  diagnostic.id = lacks_bytes ? Id::bytes_never_complete : Id::phase_never_completes;
  if (lacks_bytes && barrier.bytes_brought == 0) diagnostic.advice = Advice::no_bytes_brought;
  if (!lacks_bytes) diagnostic.advice = arrivals_advice(warp, barrier);
  diagnostic.arguments.insert(
      {{"phase", std::to_string(barrier.phase)},
       {"parity", std::to_string(barrier.phase % 2)},
       {"expected", std::to_string(barrier.bytes_expected)},
       {"brought", std::to_string(barrier.bytes_brought)},
       {"count", std::to_string(barrier.count)},
       {"arrived", std::to_string(barrier.count - barrier.missing_arrivals())}});
  diagnostic.element =
      element_of(warp, *barrier.initialized_by, *barrier.region, std::int64_t(barrier.offset));
  const auto add = [&](const sim::Op* op, const char* label) {
    if (op) diagnostic.sites.push_back(site_of(warp, *op, label));
  };
  lacks_bytes ? add(barrier.expected_by, "expects bytes")
              : add(barrier.initialized_by, "sets the count");
  lacks_bytes ? add(barrier.brought_by, "brings bytes")
              : add(barrier.arrived_by, "the latest arrival");
  if (diagnostic.advice == Advice::arrivals_held_elsewhere)
    add(barrier_that_holds_others(warp.block()), "others wait here");
}

}  // namespace

void Misuses::on_misuse(const sim::Misuse& misuse) {
  if (!diagnostics_.first(&misuse.op, this, int(misuse.id))) return;
  const sim::Warp& warp = misuse.warp;
  Diagnostic diagnostic{.id = misuse.id,
                        .advice = misuse.advice,
                        .arguments = {{"who", subject(warp, misuse.lane)}},
                        .sites = {site_of(warp, misuse.op)}};
  for (const auto& [name, figure] : misuse.figures)
    diagnostic.arguments[name] = std::to_string(figure);
  if (misuse.other) diagnostic.sites.push_back(site_of(warp, *misuse.other, misuse.other_label));
  if (const sim::Region* region = misuse.region) {
    diagnostic.arguments["memory"] = memory_name(*region);
    diagnostic.element = misuse.op.opcode == "mbarrier"
                             ? element_of(warp, misuse.op, *region, misuse.offset)
                             : protocol::Element{region->name, misuse.offset,
                                                 protocol::Element::bytes, region->argument};
    add_origin(diagnostic, *region);
  }
  diagnostics_.add(diagnostic);
}

void Misuses::on_hazard(const sim::Hazard& hazard) {
  const sim::Warp& warp = hazard.warp;
  const sim::Op& op = hazard.op;
  const bool is_partial = hazard.kind == sim::Hazard::partial_warp ||
                          (hazard.kind == sim::Hazard::deadlock && op.is(sim::Op::helper));
  if ((!is_partial && hazard.kind != sim::Hazard::stalled) || !diagnostics_.first(&op, this))
    return;
  Diagnostic diagnostic{.id = Id::partial_warp,
                        .arguments = {{"block", block_name(warp.launch(), warp.block().index())},
                                      {"who", subject(warp, sim::first_lane(hazard.lanes))},
                                      {"these", threads_name(warp, hazard.lanes)},
                                      {"instruction", std::string(op.opcode)}},
                        .sites = {site_of(warp, op)}};
  if (is_partial) {
    if (warp.present() != sim::all_lanes) diagnostic.advice = Advice::short_warp;
  } else if (const sim::Mbarrier* barrier = warp.stall().barrier) {
    explain_stall(warp, *barrier, diagnostic);
  } else if (op.opcode == "setmaxnreg") {
    diagnostic.id = Id::no_registers_to_take;
    diagnostic.arguments.insert(
        {{"wanted", std::to_string(op.mode)}, {"start", std::to_string(warp.program().registers)}});
  } else {
    diagnostic.id = op.opcode == "wgmma" ? Id::partial_warpgroup : Id::cluster_deadlock;
  }
  diagnostics_.add(diagnostic);
}

}  // namespace lab::analyses
