#include "inspector/tracker.hpp"

#include "analyses/initialisation.hpp"
#include "simulator/image.hpp"

namespace lab::inspector {
namespace {

constexpr std::size_t most_host_writes = 4096;

}  // namespace

void Tracker::on_launch(const sim::Launch& launch) {
  symbols.load(launch.program->image->module());
  code_ = &codes_.try_emplace(launch.program, *launch.program, symbols).first->second;
  launch_ = &launch;
  launch_start_ = ++time_;
  ended_.clear();
  blocks_ended_ = 0;
}

void Tracker::on_launch_end() {
  blocks_.clear();
  step_ = {};
  launch_ = nullptr;
}

void Tracker::on_block_start(const sim::Block& block) {
  blocks_[block.index()] = &block;
  for (const sim::Warp& warp : block.warps()) {
    WarpProgress& progress = WarpProgress::of(warp);
    for (auto& [key, held] : progress.variables) held.set = 0;
    progress.statements.clear();
    progress.set_stack.clear();
    progress.started = time_;
    progress.last_step = 0;
  }
}

void Tracker::on_block_end(const sim::Block& block) {
  blocks_.erase(block.index());
  ended_[block.index() / 64] |= std::uint64_t{1} << block.index() % 64;
  ++blocks_ended_;
  step_ = {};
}

bool Tracker::has_ended(std::uint64_t block) const {
  const auto bits = ended_.find(block / 64);
  return bits != ended_.end() && (bits->second >> block % 64 & 1) != 0;
}

const sim::Warp* Tracker::warp_of(debug::Thread thread) const {
  const auto block = blocks_.find(thread.block);
  if (block == blocks_.end() || thread.thread >= launch_->threads()) return nullptr;
  return &block->second->warps()[thread.thread / sim::warp_size];
}

unsigned Tracker::depth(const sim::Warp& warp, const sim::Op& op) const {
  unsigned depth = code_->points[warp.pc(op)].depth;
  if (op.routine != 0)
    for (const sim::Op* call : warp.callers()) depth += code_->points[warp.pc(*call)].depth + 1;
  return depth;
}

// A new frame holds what earlier calls have left there.
void Tracker::enter(const sim::Warp& warp, const sim::Op& op, sim::Mask lanes) const {
  WarpProgress& progress = WarpProgress::of(warp);
  const sim::Routine& routine = warp.program().routines[op.routine];
  const std::size_t end = std::size_t{warp.register_base()} + routine.registers;
  if (progress.set_registers.size() < end) progress.set_registers.resize(end);
  for (std::size_t row = warp.register_base(); row < end; ++row)
    progress.set_registers[row] &= ~lanes;
  const auto arrays = routine.places.lower_bound("__local_depot");
  if (arrays == routine.places.end() || !arrays->first.starts_with("__local_depot")) return;
  progress.set_stack.resize(warp.stack().size);
  for (const unsigned lane : sim::each(lanes)) {
    const auto frame = progress.set_stack.begin() +
                       std::ptrdiff_t(lane * warp.program().stack_bytes + warp.frame_pointer());
    std::fill(frame + std::ptrdiff_t(arrays->second.address), frame + routine.frame_bytes, false);
  }
}

void Tracker::bind(const sim::Warp& warp, const Binding& binding, sim::Mask lanes) const {
  WarpProgress& progress = WarpProgress::of(warp);
  Held& held = progress.variables[WarpProgress::key(warp.register_base(), binding.slot)];
  for (const unsigned lane : sim::each(lanes)) {
    const std::uint64_t value =
        binding.reg ? warp.read(*binding.reg)[lane] & binding.mask : binding.constant;
    if (binding.assigns || !sim::has(held.set, lane) || held.values[lane] != value)
      held.written[lane] = progress.last_step;
    held.values[lane] = value;
  }
  sim::Mask set = lanes;
  if (binding.reg)
    set &= progress.set_registers[warp.register_base() + *binding.reg] &
           analyses::Initialisation::set_lanes(warp, *binding.reg);
  held.set = (held.set & ~lanes) | set;
}

void Tracker::on_step(const sim::Warp& warp, const sim::Op& op, sim::Mask lanes) {
  step_ = {&warp, &op, lanes, 0, 0, ++time_};
  WarpProgress& progress = WarpProgress::of(warp);
  const Point& point = code_->points[warp.pc(op)];
  if (!point.scope) {
    progress.last_step = time_;
    return;
  }
  if (warp.pc(op) == warp.program().routines[op.routine].entry) enter(warp, op, lanes);
  for (const std::uint32_t slot : point.forgets)
    progress.variables[WarpProgress::key(warp.register_base(), slot)].set &= ~lanes;
  for (const Binding& binding : point.bindings) bind(warp, binding, lanes);
  progress.last_step = time_;

  if (point.statement != 0 || !point.enters.empty()) {
    const unsigned here = depth(warp, op);
    const auto statements_at = [&](unsigned level) -> auto& {
      if (progress.statements.size() <= level) progress.statements.resize(level + 1);
      return progress.statements[level];
    };
    for (const Scope* scope : point.enters)
      for (const unsigned lane : sim::each(lanes))
        statements_at(here - point.depth + scope->inlined_depth())[lane] = 0;
    for (const unsigned lane : sim::each(point.statement != 0 ? lanes : 0)) {
      const std::uint32_t before = std::exchange(statements_at(here)[lane], point.statement);
      step_.arrived |= before != point.statement ? sim::bit(lane) : 0;
      step_.entered |= before == 0 ? sim::bit(lane) : 0;
    }
  }

  sim::Mask* registers = &progress.set_registers[warp.register_base()];
  sim::Mask set = lanes;
  for (const sim::Reg reg : op.in)
    if (point.passes_unset && !sim::is_constant(reg)) set &= registers[reg];
  for (const sim::Reg reg : op.out) registers[reg] = (registers[reg] & ~lanes) | set;
}

void Tracker::on_access(const sim::Access& access) {
  if (access.region.kind != sim::Region::local || access.op.kind == sim::Op::load) return;
  std::vector<bool>& set = WarpProgress::of(access.warp).set_stack;
  set.resize(access.region.size);
  for (const unsigned lane : sim::each(access.lanes))
    std::fill_n(set.begin() + std::ptrdiff_t(access.offsets[lane]), access.op.bytes(), true);
}

void Tracker::on_transfer(const sim::Transfer& transfer) {
  if (!transfer.to) return;
  if (host_writes_.size() == most_host_writes) host_writes_.pop_front();
  host_writes_.push_back(
      {time_, transfer.to->base + transfer.to_offset, transfer.bytes, transfer.called_at});
}

}  // namespace lab::inspector
