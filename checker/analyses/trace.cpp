#include "analyses/trace.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "analyses/value_types.hpp"

namespace lab::analyses {
namespace {

using sim::Mask;
using sim::Op;
using sim::Warp;

constexpr std::size_t most_traces = 6;
constexpr std::size_t most_faulty_traces = 3;
constexpr std::size_t moves_in_a_trace = 2048;
constexpr std::size_t moves_in_a_turn = 24;
// A block is recorded in case it turns out to have a fault, but only until this many moves are
// made.
constexpr std::size_t moves_in_case = 60'000;

using SharedTrace = std::shared_ptr<BlockTrace>;

// A warp's present stay on the watched line.
struct Visit {
  Mask inside = 0;
  std::map<const Op*, Mask> done;
  std::uint64_t turn = 0;
  std::size_t moves = 0;
};

struct Followed {
  bool is_so = false;
};

struct MovesLeft {
  std::size_t count = 0;
};

std::optional<std::uint64_t> index_in(const sim::Dim3& size, Trace::Position at) {
  if (at.size() == 1) return at[0] < size.volume() ? std::optional(at[0]) : std::nullopt;
  at.resize(3);
  if (at[0] >= size.x || at[1] >= size.y || at[2] >= size.z) return std::nullopt;
  return at[0] + size.x * (at[1] + size.y * at[2]);
}

// Lanes are refused one at a time.
bool continues(const Move& last, const Move& move) {
  return last.refused && move.refused && last.op == move.op && last.warp == move.warp &&
         last.region == move.region && last.lanes < move.lanes;
}

// A constant or a copy is mere bits, though the array's other moves show that it holds floats.
void share_float_types(std::vector<Move>& moves) {
  std::map<std::pair<const sim::Region*, unsigned>, ptx::Type> floats;
  for (const Move& move : moves)
    if (move.region && move.type.is_float()) floats[{move.region, move.type.size}] = move.type;
  for (Move& move : moves) {
    const auto type = floats.find({move.region, move.type.size});
    if (type != floats.end() && move.type.kind == ptx::Type::bits) move.type = type->second;
  }
}

}  // namespace

bool Trace::is_watched(const sim::SourceLine& line) const {
  return line.second == options_.line && ("/" + line.first).ends_with("/" + options_.file);
}

bool Trace::is_followed(const Warp& warp) {
  return warp.block().shadow.get<SharedTrace>() && warp.shadow.get<Followed>().is_so;
}

void Trace::on_launch(const sim::Launch& launch) {
  block_ = index_in(launch.grid, options_.block);
  if (!options_.thread.empty()) {
    thread_ = index_in(launch.block, options_.thread);
    if (!thread_) block_.reset();
  }
  if (options_.line == 0) return;
  at_line_.clear();
  for (const sim::Source& source : launch.program->sources)
    at_line_.push_back(std::ranges::any_of(
        source.lines, [&](const sim::SourceLine& at) { return is_watched(at); }));
  line_has_code_ = std::ranges::any_of(launch.program->ops,
                                       [&](const Op& op) { return bool(at_line_[op.source]); });
}

void Trace::on_block_start(const sim::Block& block) {
  const sim::Launch& launch = block.launch();
  running_ = &block;
  const bool keep =
      block.index() == block_ && traces_ < most_traces &&
      (options_.line != 0 ? line_has_code_ : kernels_seen_.insert(launch.program).second);
  // The last block is the likeliest to go wrong.
  const bool in_case = options_.line == 0 && options_.block.empty() &&
                       faulty_traces_ < most_faulty_traces &&
                       (moves_made_ < moves_in_case || block.index() + 1 == launch.grid.volume());
  SharedTrace& trace = block.shadow.get<SharedTrace>() = nullptr;
  if (!keep && !in_case) return;
  trace = std::make_shared<BlockTrace>();
  trace->launch = &launch;
  trace->block = block.index();
  trace->turns.resize(block.warps().size());
  for (const auto& member : block.cluster().blocks()) {
    for (const sim::Region& region : member->shared()) {
      trace->shared.push_back(region);
      if (member.get() != &block)
        trace->shared.back().name += " of rank " + std::to_string(member->rank());
    }
  }
  if (keep) kept_.push_back(trace);
  traces_ += keep;
  for (const Warp& warp : block.warps()) {
    // Equal shares, since one warp may run far ahead of the others.
    warp.shadow.get<MovesLeft>().count = moves_in_a_trace / block.warps().size();
    warp.shadow.get<Visit>() = {};
    warp.shadow.get<Followed>().is_so = options_.line != 0 && involves_thread(warp, sim::all_lanes);
    if (is_followed(warp)) warp.trace();
  }
}

void Trace::on_launch_end(const sim::Launch& /*launch*/) {
  running_ = nullptr;
  for (const SharedTrace& trace : std::exchange(kept_, {})) {
    share_float_types(trace->moves);
    sink_(*trace);
  }
}

void Trace::blame() {
  const SharedTrace trace = running_ ? running_->shadow.get<SharedTrace>() : nullptr;
  if (!trace || std::exchange(trace->faulty, true)) return;
  ++faulty_traces_;
  if (std::ranges::find(kept_, trace) == kept_.end()) kept_.push_back(trace);
}

bool Trace::involves_thread(const Warp& warp, Mask lanes) const {
  return !thread_ ||
         (*thread_ / sim::warp_size == warp.index() && sim::has(lanes, *thread_ % sim::warp_size));
}

bool Trace::wants(const Warp& warp) {
  running_ = &warp.block();
  BlockTrace* trace = running_->shadow.get<SharedTrace>().get();
  if (!trace) return false;
  bool has_room = warp.shadow.get<MovesLeft>().count != 0;
  if (options_.line != 0) {
    const auto& visit = warp.shadow.get<Visit>();
    if (visit.inside == 0 || visit.turn > options_.turns) return false;
    has_room = visit.moves < moves_in_a_turn;
  }
  trace->cut |= !has_room;
  return has_room;
}

void Trace::add(const Warp& warp, Move move) {
  BlockTrace& trace = *warp.block().shadow.get<SharedTrace>();
  auto& visit = warp.shadow.get<Visit>();
  const Mask lanes = move.issuer ? sim::bit(*move.issuer) : move.lanes;
  if (options_.line != 0 && !((lanes & visit.inside) && involves_thread(warp, lanes))) return;
  if (const sim::Block* owner = move.region ? move.region->owner : nullptr)
    move.region = &trace.shared[owner->rank() * owner->shared().size() +
                                std::size_t(move.region - owner->shared().data())];
  if (!trace.moves.empty() && continues(trace.moves.back(), move)) {
    trace.moves.back().lanes |= move.lanes;
    trace.moves.back().targets.push_back(move.targets[0]);
    return;
  }
  move.phase = trace.phase;
  move.turn = visit.turn;
  if (!move.values.empty())
    move.type = move.kind == Move::test ? move.op->type : value_type(warp.program(), *move.op);
  trace.moves.push_back(std::move(move));
  ++moves_made_;
  ++visit.moves;
  if (options_.line == 0) --warp.shadow.get<MovesLeft>().count;
}

void Trace::on_synchronization(const sim::Synchronization& event) {
  if (event.is_arrival() && wants(event.only_warp()))
    add(event.only_warp(), {Move::barrier, &event.op, event.first_warp, event.participants[0]});
  if (const SharedTrace& trace = event.block.shadow.get<SharedTrace>())
    trace->phase += event.is_opening();
}

void Trace::on_hazard(const sim::Hazard& hazard) {
  running_ = &hazard.warp.block();
  if (const SharedTrace& trace = running_->shadow.get<SharedTrace>())
    trace->endless |= hazard.steps != 0;
}

void Trace::depart(const Warp& warp, Mask lanes) {
  Mask& inside = warp.shadow.get<Visit>().inside;
  if ((inside & lanes) && wants(warp))
    for (Move& change : on_departure(warp, inside & lanes)) add(warp, std::move(change));
  inside &= ~lanes;
}

void Trace::on_step(const Warp& warp, const Op& op, Mask lanes) {
  running_ = &warp.block();
  if (options_.line == 0) return;
  const SharedTrace& trace = running_->shadow.get<SharedTrace>();
  const std::vector<sim::SourceLine>& lines = warp.program().sources[op.source].lines;
  if (!trace || lines.empty() || lines[0].second == 0) return;
  auto& visit = warp.shadow.get<Visit>();
  if (!at_line_[op.source]) {
    const auto on_line = [&](const Op* call) { return bool(at_line_[call->source]); };
    if ((visit.inside & lanes) &&
        (op.routine == 0 || std::ranges::none_of(warp.callers(), on_line)))
      depart(warp, lanes);
    return;
  }
  if (!involves_thread(warp, lanes)) return;
  // A loop may lie wholly on the line, so an instruction that comes again also begins a turn.
  if ((lanes & ~visit.inside) || (lanes & visit.done[&op])) {
    if (!(lanes & visit.inside) && !begins_visit(warp, op)) return;
    if (begins_visit(warp, op) || (lanes & visit.done[&op])) {
      depart(warp, lanes);
      visit = {lanes, {}, ++trace->turns[warp.index()]};
      if (wants(warp)) add(warp, {Move::arrival, &op, warp.index(), lanes});
      for (Move& use : wants(warp) ? on_arrival(warp, op, lanes) : std::vector<Move>{})
        add(warp, std::move(use));
    }
  }
  visit.done[&op] |= lanes;
  if (op.kind == Op::test && wants(warp)) add(warp, test_of(warp, op, lanes));
}

}  // namespace lab::analyses
