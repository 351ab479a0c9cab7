// Running a warp, and parting and rejoining its lanes. warp_sync.cpp has the ways in which it
// waits.
#include "simulator/warp.hpp"

#include <algorithm>
#include <utility>

#include "simulator/observer.hpp"

namespace lab::sim {
namespace {

constexpr std::uint32_t slice_steps = 8192;
constexpr std::size_t max_live_registers = 1 << 17;
constexpr unsigned cycles_per_step = 4;
constexpr unsigned honest_clock_reads = 64;

}  // namespace

Warp::Warp(Block& block, unsigned index)
    : block_(&block),
      machine_(&block.machine()),
      launch_(&block.launch()),
      code_(program().ops.data()),
      index_(index),
      present_(all_lanes >> (warp_size - std::min(warp_size, launch_->threads() - thread(0)))),
      registers_(program().routines[0].registers) {
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const Dim3 at = launch_->block.coordinates(thread(lane));
    thread_index_[0][lane] = at.x;
    thread_index_[1][lane] = at.y;
    thread_index_[2][lane] = at.z;
  }
  stack_.kind = Region::local;
  stack_.size = program().stack_bytes * warp_size;
  if (stack_.size != 0) stack_pages_ = map_pages(stack_.size);
  stack_.data = stack_pages_.get();
  banks_[1] = program().constants.data();
}

void Warp::start() {
  alive_ = present_;
  path_ = {};
  paths_.assign(1, {.lanes = alive_, .frame = {}});
  joins_.clear();
  polls_ = {};
  async = {};
  stall_ = {};
  stalls_ = 0;
  last_loop_ = code_;
  steps_ = clock_reads_ = clock_skipped_ = 0;
  cycles_ = {};
  traced_ = false;
}

void Warp::enter(const Path& path) {
  path_ = path;
  banks_[0] = registers_.data() + path.frame.registers;
  rejoin_ = path.join == nowhere || joins_[path.join].ends_call ? nowhere : joins_[path.join].pc;
}

void Warp::suspend() {
  if (path_.lanes != 0) paths_.insert(paths_.begin(), path_);
  path_.lanes = 0;
}

bool Warp::resume_any() {
  do {
    for (std::size_t i = paths_.size(); i-- > 0;) {
      if (paths_[i].state != Path::ready) continue;
      enter(paths_[i]);
      paths_.erase(paths_.begin() + std::ptrdiff_t(i));
      return true;
    }
  } while (!paths_.empty() && (complete_collectives() || release_any()));
  return false;
}

Warp::Status Warp::run() {
  if (std::exchange(status_, blocked) == paused) {
    run_path();
  } else {
    slice_ = slice_steps;
    polled_global_ = starving_ = false;
    stall_.lanes = 0;
  }
  while (status_ == blocked && resume_any()) run_path();
  if (status_ == paused) return paused;
  if (starving_) release_any();
  steps_ += slice_steps - slice_;
  launch_->steps += slice_steps - slice_;
  return status_;
}

bool Warp::pauses_before(const Op& op) {
  if (std::exchange(wants_pause_, false)) return false;  // It has been announced already.
  machine_->notify_step(*this, op, path_.lanes);
  if (wants_pause_) status_ = paused;
  return wants_pause_;
}

void Warp::run_path() {
  std::uint64_t* executions = launch_->executions.data();
  const Cycles* cycles = launch_->op_cycles.data();
  while (path_.lanes != 0) {
    if (path_.pc == rejoin_) {
      arrive();
      continue;
    }
    if (slice_ == 0) {
      status_ = polled_global_ ? polling : interrupted;
      starving_ = polls_[0].fingerprint != 0;
      suspend();
      return;
    }
    const Op& op = code_[path_.pc];
    if (traced_ && pauses_before(op)) return;
    --slice_;
    Mask lanes = path_.lanes;
    if (lanes != all_lanes) launch_->absent_lanes[path_.pc] += count(~lanes);
    cycles_ += cycles[path_.pc];
    ++executions[path_.pc++];
    if (op.guarded) lanes &= true_lanes(read(op.guard)) ^ (op.guard_negated ? all_lanes : 0);
    if (lanes != 0) op.run(*this, op, lanes);
  }
}

void Warp::open_join(Mask lanes, std::uint32_t pc, bool ends_call) {
  auto slot = std::ranges::find(joins_, Mask{0}, &Join::expected);
  if (slot == joins_.end()) slot = joins_.emplace(slot);
  *slot = {lanes, 0, pc, path_.frame, path_.join, ends_call};
  path_.join = std::uint32_t(slot - joins_.begin());
}

void Warp::branch(const Op& op, Mask lanes, std::uint32_t target) {
  if (target < path_.pc) last_loop_ = &op;
  if (lanes == path_.lanes) {
    path_.pc = target;
    return;
  }
  machine_->notify(&Observer::on_divergence, *this, op, lanes);
  if (op.rejoin != nowhere && op.rejoin != rejoin_) {
    open_join(path_.lanes, op.rejoin, false);
    rejoin_ = op.rejoin;
  }
  path_.lanes &= ~lanes;
  if (target == rejoin_)
    joins_[path_.join].arrived |= lanes;
  else
    paths_.push_back({lanes, target, path_.frame, path_.join});
}

void Warp::call(const Op& op, Mask lanes, std::uint32_t routine) {
  const Routine& caller = program().routines[op.routine];
  const Routine& callee = program().routines[routine];
  const Frame frame{path_.frame.registers + caller.registers,
                    path_.frame.stack + caller.frame_bytes,
                    std::uint32_t(path_.frame.card_stack + caller.card_frame_bytes)};
  // The driver makes the stack as large as a kernel is known to need.
  const std::size_t limit = std::max(launch_->stack_limit, program().card_stack_bytes);
  const std::size_t wanted = frame.card_stack + callee.card_frame_bytes;
  const std::size_t registers = std::size_t{frame.registers} + callee.registers;
  if (wanted > limit ||
      frame.stack + callee.frame_bytes + callee.outgoing_bytes > program().stack_bytes ||
      registers > max_live_registers) {
    machine_->notify(&Observer::on_hazard, Hazard{.kind = Hazard::stack_overflow,
                                                  .warp = *this,
                                                  .op = op,
                                                  .lanes = lanes,
                                                  .bytes = wanted,
                                                  .limit = limit});
    throw Abort{Outcome::illegal_address};
  }
  if (registers_.size() < registers) registers_.resize(registers);

  // Lanes that call through different pointers make their calls in turn.
  if (lanes != path_.lanes) {
    if (rejoin_ != path_.pc) open_join(path_.lanes, path_.pc, false);
    paths_.push_back({path_.lanes & ~lanes, path_.pc - 1, path_.frame, path_.join});
  }
  open_join(lanes, path_.pc, true);
  enter({lanes, callee.entry, frame, path_.join});
}

void Warp::leave() {
  while (!joins_[path_.join].ends_call) {
    Join& passed = joins_[path_.join];
    path_.join = passed.parent;
    passed.expected &= ~path_.lanes;
    if (passed.arrived != 0 && passed.arrived == passed.expected) release(passed);
  }
  arrive();
}

void Warp::exit() {
  alive_ &= ~path_.lanes;
  for (Join& join : joins_) {
    join.expected &= alive_;
    if (join.arrived != 0 && join.arrived == join.expected) release(join);
  }
  block_->exited(count(path_.lanes));
  path_.lanes = 0;
}

void Warp::arrive() {
  Join& join = joins_[path_.join];
  join.arrived |= path_.lanes;
  path_.lanes = 0;
  if (join.arrived != join.expected) return;
  enter({join.arrived, join.pc, join.frame, join.parent});
  join.expected = join.arrived = 0;
}

void Warp::release(Join& join) {
  paths_.push_back({join.arrived, join.pc, join.frame, join.parent});
  join.expected &= ~join.arrived;
  join.arrived = 0;
}

// In what is left of the join's own function, or of those that called it.
bool Warp::barrier_follows(const Join& join) const {
  for (std::uint32_t at = join.parent; at != nowhere; at = joins_[at].parent)
    if (joins_[at].ends_call && code_[joins_[at].pc].is(Op::has_barrier)) return true;
  return code_[join.pc].is(Op::has_barrier);
}

// Gives up on a rejoin, because the missing lanes are waiting for the ones that have arrived.
bool Warp::release_any() {
  Join* innermost = nullptr;
  for (Join& join : joins_)
    if (join.arrived != 0 && (!innermost || count(join.expected) < count(innermost->expected)))
      innermost = &join;
  if (!innermost) return false;
  for (const Path& path : paths_) {
    if (path.state != Path::at_barrier || (path.lanes & innermost->expected) == 0) continue;
    if (!waiting_op(path).is(Op::aligned) || !barrier_follows(*innermost)) continue;
    machine_->notify(&Observer::on_hazard, Hazard{Hazard::barrier_skipped, *this, waiting_op(path),
                                                  path.lanes, innermost->arrived});
  }
  release(*innermost);
  return true;
}

void Warp::merge_paths() {
  for (std::size_t i = paths_.size(); i-- > 1;) {
    const auto last = paths_.begin() + std::ptrdiff_t(i);
    const auto twin = std::find_if(paths_.begin(), last, [&](const Path& path) {
      return path.pc == last->pc && path.frame == last->frame && path.join == last->join &&
             path.state == Path::ready && last->state == Path::ready;
    });
    if (twin == last) continue;
    twin->lanes |= last->lanes;
    paths_.erase(last);
  }
}

std::uint64_t Warp::fingerprint() const {
  std::uint64_t sum = clock_reads_;
  for (const Path& path : paths_)
    sum += std::rotl((std::uint64_t{path.pc} << 32 | path.lanes) * 0x9E3779B97F4A7C15,
                     int(path.state + path.frame.registers));
  return sum;
}

Mask Warp::ready_lanes() const {
  Mask lanes = 0;
  for (const Path& path : paths_) lanes |= path.state == Path::ready ? path.lanes : 0;
  return lanes;
}

std::vector<const Op*> Warp::callers() const {
  std::vector<const Op*> calls;
  if (path_.lanes == 0) return calls;
  for (std::uint32_t at = path_.join; at != nowhere; at = joins_[at].parent)
    if (joins_[at].ends_call) calls.push_back(&code_[joins_[at].pc - 1]);
  return calls;
}

Warp::Whereabouts Warp::whereabouts(unsigned lane) const {
  Whereabouts where;
  Path own = path_;
  if (!has(own.lanes, lane)) {
    for (const Join& join : joins_) {
      if (!has(join.arrived, lane)) continue;
      own = {join.arrived, join.pc, join.frame, join.parent};
      where.state = Whereabouts::at_join;
    }
    for (const Path& path : paths_) {
      if (!has(path.lanes, lane)) continue;
      own = path;
      own.pc -= path.state != Path::ready;
      where.state = std::array{Whereabouts::ready, Whereabouts::at_barrier,
                               Whereabouts::at_collective}[path.state];
    }
  }
  where.barrier = own.barrier;
  where.calls = {{own.pc, own.frame}};
  for (std::uint32_t at = own.join; at != nowhere; at = joins_[at].parent)
    if (joins_[at].ends_call) where.calls.push_back({joins_[at].pc - 1, joins_[at].frame});
  return where;
}

std::uint64_t Warp::read_clock() {
  const std::uint64_t elapsed = (steps_ + slice_steps - slice_) * cycles_per_step + clock_skipped_;
  // A loop that waits for the clock would take minutes, so its time passes ever faster.
  if (++clock_reads_ > honest_clock_reads && clock_skipped_ < (std::uint64_t{1} << 50))
    clock_skipped_ += elapsed / 1024;
  if (clock_skipped_ != 0)
    launch_->longest_clock_wait = std::max(launch_->longest_clock_wait, elapsed);
  return machine_->cycles + elapsed;
}

}  // namespace lab::sim
