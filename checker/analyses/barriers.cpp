#include "analyses/barriers.hpp"

#include <fmt/format.h>

#include <optional>

#include "analyses/describe.hpp"

namespace lab::analyses {
namespace {

using sim::Hazard;

constexpr const char* same_barrier_advice =
    "Every thread of a block must reach the same __syncthreads(), the same number of times. Move "
    "it "
    "out of any `if` or loop whose condition differs between threads. On a GPU this can hang, or "
    "seem to work.";

struct FirstArrival {
  const sim::Op* op = nullptr;
  unsigned thread = 0;
};

std::optional<Finding> explain(const Hazard& hazard) {
  const sim::Warp& warp = hazard.warp;
  const std::string in_block = "In " + block_name(warp.launch(), warp.block().index());
  const std::string these = threads_name(warp, hazard.lanes);
  switch (hazard.kind) {
    case Hazard::barrier_skipped:
      return Finding{"barrier",
                     "a barrier that only some threads reach",
                     fmt::format("{}, this barrier is reached by {} and skipped by {}.", in_block,
                                 these, threads_name(warp, hazard.others)),
                     same_barrier_advice,
                     {}};
    case Hazard::not_in_mask:
      return Finding{
          "barrier",
          "a lane missing from its own mask",
          fmt::format("{}, this call is made by {} with a mask that leaves them out.", in_block,
                      these),
          "The mask must name every lane that makes the call. For a whole warp it is 0xffffffff.",
          {}};
    case Hazard::deadlock:
      if (hazard.others == 0)
        return Finding{"barrier",
                       "deadlock at a barrier",
                       fmt::format("{}, this barrier holds {} for ever: the rest never arrive.",
                                   in_block, these),
                       same_barrier_advice,
                       {}};
      return Finding{
          "barrier",
          "deadlock within a warp",
          fmt::format(
              "{}, this call holds {} for ever. Its mask also names {}, which never make it.",
              in_block, these, threads_name(warp, hazard.others)),
          "Every lane in the mask must make the same call. Let the whole warp make it, with a "
          "harmless value such as 0 in the spare lanes, or name only the lanes that do.",
          {}};
    case Hazard::endless:
      return Finding{
          "timeout",
          "a kernel that never ends",
          fmt::format("{} is still in this loop after {} million instructions.",
                      subject(warp, sim::first_lane(hazard.lanes)),
                      warp.launch().budget.without_progress / 1'000'000),
          "Check that each turn brings the loop closer to its end. A stride of 0 stays 0 when "
          "doubled, and an unsigned value is always >= 0.",
          {}};
    case Hazard::starved:
      return Finding{"timeout",
                     "a wait that never ends",
                     fmt::format("{} waits here for memory to change, and nothing changes it.",
                                 subject(warp, sim::first_lane(hazard.lanes))),
                     "Check who should write it. Only so many blocks fit on the card at once, and "
                     "the rest cannot start until those end: "
                     "to wait for all blocks, launch a second kernel.",
                     {}};
    case Hazard::too_much_work:
      return Finding{
          "timeout",
          "far too much work",
          fmt::format(
              "{}, with {} blocks of {} threads, goes past the limit on simulated instructions.",
              warp.program().name, warp.launch().grid.volume(), warp.launch().threads()),
          "Check the size of the grid, and that the loop that launches it ends.",
          {{"", {}, warp.launch().launched_at}}};
    default: return std::nullopt;
  }
}

}  // namespace

void Barriers::on_block_start(const sim::Block& block) { block.shadow.get<FirstArrival>() = {}; }
void Barriers::on_barrier_release(const sim::Block& block) { on_block_start(block); }

void Barriers::on_barrier_arrival(const sim::Warp& warp, const sim::Op& op, sim::Mask lanes) {
  if (!op.aligned) return;
  auto& first = warp.block().shadow.get<FirstArrival>();
  const unsigned thread = warp.thread(sim::first_lane(lanes));
  if (!first.op) first = {&op, thread};
  // Compared by source, since the compiler may copy one barrier.
  if (first.op->source == op.source ||
      !findings_.first(std::min(first.op, &op), std::max(first.op, &op)))
    return;
  findings_.add(
      {"barrier",
       "threads at different barriers",
       fmt::format("{} waits at one barrier while {} waits at another.",
                   subject(warp, sim::first_lane(lanes)), thread_name(warp.launch(), first.thread)),
       same_barrier_advice,
       {site_of(warp, op), site_of(warp, *first.op)}});
}

void Barriers::on_hazard(const Hazard& hazard) {
  if (!findings_.first(&hazard.op, this, hazard.kind)) return;
  if (std::optional<Finding> finding = explain(hazard)) {
    if (finding->sites.empty()) finding->sites = {site_of(hazard.warp, hazard.op)};
    // The mistake is as often where the others went as here.
    if (hazard.others_wait_at)
      finding->sites.push_back(
          site_of(hazard.warp, *hazard.others_wait_at, "the others wait here"));
    findings_.add(*finding);
  }
}

}  // namespace lab::analyses
