#include "runtime/recorder.hpp"

#include "analyses/describe.hpp"
#include "inspector/line_variables.hpp"
#include "protocol/card.hpp"
#include "runtime/listing.hpp"
#include "runtime/process.hpp"
#include "runtime/reporter.hpp"

namespace lab::runtime {
namespace {

using protocol::Recording;

constexpr std::size_t most_lines = 40'000;  // Over all launches.
constexpr unsigned most_races = 8;

struct Listed {
  bool is_done = false;
};

Recording::Array array_of(const sim::Region& region) {
  return {.name = region.name,
          .memory = analyses::memory_name(region),
          .bytes = region.size,
          .skew = unsigned(region.base % protocol::card::bank_row_bytes),
          .origin = {.addresses = region.allocated_at},
          .argument = region.argument};
}

void add_moves(const analyses::BlockTrace& trace, Recording::Block& block) {
  const sim::Program& program = *trace.launch->program;
  std::map<const sim::Region*, std::size_t> arrays;
  std::map<std::uint32_t, std::size_t> places;
  for (const analyses::Move& move : trace.moves) {
    const sim::Op& op = *move.op;
    if (places.emplace(op.source, places.size()).second)
      block.sites.push_back({.lines = program.sources[op.source].lines});
    block.moves.push_back({.kind = move.kind,
                           .warp = move.warp,
                           .lanes = move.lanes,
                           .phase = move.phase,
                           .turn = move.turn,
                           .instruction = unsigned(&op - program.ops.data()),
                           .place = places.at(op.source),
                           .element_bytes = op.type.size,
                           .elements = op.elements,
                           .refused = move.refused,
                           .conflicts = move.conflicts,
                           .indices = move.targets,
                           .values = move.variable ? move.texts : analyses::values_text(move),
                           .issuer = move.issuer,
                           .variable = move.variable});
    if (!move.region) continue;
    if (arrays.emplace(move.region, arrays.size()).second)
      block.arrays.push_back(array_of(*move.region));
    block.moves.back().array = arrays.at(move.region);
    for (std::int64_t& offset : block.moves.back().indices)
      offset /= std::max<int>(1, op.type.size);
  }
}

}  // namespace

Recorder::Recorder(const protocol::RecordOptions& options)
    : Trace({options.block, options.thread, options.file, options.line, options.turns},
            [this](const analyses::BlockTrace& trace) { report_block(trace); }),
      tracker_(ask_for_sources) {}

void Recorder::on_launch(const sim::Launch& launch) {
  Trace::on_launch(launch);
  launch_ = &launch;
  ++launches_;
  if (!std::exchange(launch.program->shadow.get<Listed>().is_done, true))
    report(listing_of(*launch.program));
  if (line_has_code() && !std::exchange(state_.line_has_code, true)) report(state_);
  if (lines_ > most_lines && !std::exchange(state_.lines_cut, true)) report(state_);
  lines_ += launch.program->sources.size();
  if (!line_has_code() || !launch.program->entry->debug) return;
  tracker_.memory = &Process::get().simulation().machine.memory;
  tracker_.supply =
      launch.schedule.extent == protocol::Schedule::whole_grid ? nullptr : Patterns::supply;
  tracker_.on_launch(launch);
  has_statement_ = std::ranges::any_of(tracker_.code().points, [&](const inspector::Point& point) {
    return point.statement != 0 && is_watched(tracker_.code().line_of(point.statement));
  });
}

void Recorder::on_launch_end(const sim::Launch& launch) {
  Trace::on_launch_end(launch);
  tracker_.on_launch_end();
}

void Recorder::on_block_start(const sim::Block& block) {
  Trace::on_block_start(block);
  if (tracker_.launch()) tracker_.on_block_start(block);
}

void Recorder::on_block_end(const sim::Block& block) {
  if (tracker_.launch()) tracker_.on_block_end(block);
}

void Recorder::on_access(const sim::Access& access) {
  if (tracks(access.warp)) inspector::Tracker::on_access(access);
  Trace::on_access(access);
}

void Recorder::on_step(const sim::Warp& warp, const sim::Op& op, sim::Mask lanes) {
  if (tracks(warp)) tracker_.on_step(warp, op, lanes);
  Trace::on_step(warp, op, lanes);
}

// Where paths meet, nvcc leaves moves on whichever line came last in the text.
bool Recorder::begins_visit(const sim::Warp& warp, const sim::Op& op) const {
  return !tracks(warp) || !has_statement_ || tracker_.code().points[warp.pc(op)].statement != 0;
}

Recorder::Moves Recorder::on_arrival(const sim::Warp& warp, const sim::Op& /*op*/,
                                     sim::Mask /*lanes*/) {
  if (!tracks(warp)) return {};
  return inspector::variables_used(tracker_,
                                   [this](const sim::SourceLine& at) { return is_watched(at); });
}

Recorder::Moves Recorder::on_departure(const sim::Warp& warp, sim::Mask lanes) {
  return tracks(warp) ? inspector::variables_set(tracker_, warp, lanes) : Moves{};
}

void Recorder::on_finding(const protocol::Diagnostic& finding, const analyses::RacingPair* race) {
  blame();
  if (!race || races_++ >= most_races) return;
  const auto side = [&](std::size_t which) {
    const auto [block, thread] = race->sides.at(which);
    return Recording::Race::Side{.thread = analyses::thread_name(*launch_, thread),
                                 .block = analyses::block_name(*launch_, block),
                                 .warp = thread / sim::warp_size,
                                 .site = finding.sites.at(which)};
  };
  report(Recording::Race{.array = array_of(*race->region),
                         .index = race->offset / race->element_bytes,
                         .sides = {side(0), side(1)}});
}

void Recorder::report_block(const analyses::BlockTrace& trace) const {
  const sim::Launch& launch = *trace.launch;
  Recording::Block block{.kernel = launch.program->name,
                         .launch = launches_,
                         .name = analyses::block_name(launch, trace.block),
                         .index = trace.block,
                         .blocks = launch.grid.volume(),
                         .threads = launch.threads(),
                         .thread = watched_thread(),
                         .turns = trace.turns,
                         .cut = trace.cut,
                         .faulty = trace.faulty,
                         .endless = trace.endless};
  add_moves(trace, block);
  report(std::move(block));
}

}  // namespace lab::runtime
