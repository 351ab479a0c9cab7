// The ways in which a warp's lanes wait: for each other, for their block, and for memory to change.
#include <algorithm>

#include <utility>

#include "simulator/observer.hpp"
#include "simulator/warp.hpp"

namespace lab::sim {
namespace {

constexpr unsigned repeats_before_yield = 2;
constexpr unsigned repeats_before_starving = 16;

}  // namespace

// The living lanes that these lanes' masks name.
Mask Warp::awaited(const Path& path) const {
  const Op& op = waiting_op(path);
  const Reg reg = op.in.back();
  if (reg & constant_bit) return Mask(read(reg)[0]) & alive_;
  Mask named = 0;
  for (const unsigned lane : each(path.lanes))
    named |= Mask(registers_[path.frame.registers + reg][lane]);
  return named & alive_;
}

void Warp::meet(const Op& op) {
  const Lanes& masks = in(op, op.in.size() - 1);
  Mask outsiders = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane) outsiders |= ~Mask(masks[lane]) & bit(lane);
  outsiders &= path_.lanes;
  if (outsiders != 0)
    machine_->notify(&Observer::on_hazard, Hazard{Hazard::not_in_mask, *this, op, outsiders});

  if (awaited(path_) & ~path_.lanes) {
    path_.state = Path::at_collective;
    suspend();
    return;
  }
  Collective collective;
  collective.op = &op;
  collective.lanes = path_.lanes;
  collective.masks = &masks;
  for (unsigned i = 0; i + 1 < op.in.size(); ++i) collective.in[i] = &in(op, i);
  if (op.kind == Op::warp_sync) return synchronize(collective);
  op.combine(collective);
  deliver(op, path_.lanes, collective);
}

// Lanes with different masks meet in different groups.
void Warp::synchronize(const Collective& collective) {
  for (Mask rest = collective.lanes; rest != 0;) {
    const Mask group = collective.group(first_lane(rest));
    rest &= ~group;
    machine_->notify(&Observer::on_synchronization, Synchronization{.object = Synchronization::warp,
                                                                    .order = Order::acquire_release,
                                                                    .block = *block_,
                                                                    .op = *collective.op,
                                                                    .first_warp = index_,
                                                                    .participants = {&group, 1}});
  }
}

void Warp::deliver(const Op& op, Mask lanes, const Collective& collective) {
  machine_->notify(&Observer::on_exchange, Exchange{*this, op, lanes, collective});
  for (unsigned i = 0; i < op.out.size(); ++i) assign(out(op, i), collective.out[i], lanes);
}

// Lanes may come to one collective by different instructions, if those are of the same kind.
bool Warp::complete_collectives() {
  for (const Path& first : paths_) {
    if (first.state != Path::at_collective) continue;
    Mask gathered = 0;
    Mask needed = first.lanes;
    for (Mask before = all_lanes; before != gathered;) {
      before = gathered;
      for (const Path& path : paths_) {
        if (path.state != Path::at_collective || (path.lanes & needed) == 0) continue;
        if (waiting_op(path).combine != waiting_op(first).combine) continue;
        gathered |= path.lanes;
        needed |= awaited(path);
      }
    }
    if (needed & ~gathered) continue;
    complete_collective(gathered);
    return true;
  }
  return false;
}

void Warp::complete_collective(Mask lanes) {
  std::array<Lanes, 5> brought{};
  Collective collective;
  collective.lanes = lanes;
  for (const Path& path : paths_) {
    if ((path.lanes & lanes) == 0) continue;
    enter(path);
    collective.op = &waiting_op(path);
    for (unsigned i = 0; i < collective.op->in.size(); ++i)
      assign(brought[i], in(*collective.op, i), path.lanes);
  }
  for (unsigned i = 0; i < collective.in.size(); ++i) collective.in[i] = &brought[i];
  collective.masks = &brought[collective.op->in.size() - 1];
  const bool passes_values = collective.op->kind == Op::collective;
  passes_values ? collective.op->combine(collective) : synchronize(collective);
  for (Path& path : paths_) {
    if ((path.lanes & lanes) == 0) continue;
    enter(path);
    if (passes_values) deliver(waiting_op(path), path.lanes, collective);
    path.state = Path::ready;
  }
  path_.lanes = 0;
  merge_paths();
}

void Warp::wait_at_barrier(unsigned id) {
  path_.state = Path::at_barrier;
  path_.barrier = id;
  suspend();
}

Mask Warp::pass_barrier(unsigned id, unsigned arrived, unsigned votes) {
  Mask waited = 0;
  for (Path& path : paths_) {
    if (path.state != Path::at_barrier || path.barrier != id) continue;
    waited |= path.lanes;
    path.state = Path::ready;
    const Op& op = waiting_op(path);
    if (!op.out.empty())
      broadcast(registers_[path.frame.registers + op.out[0]],
                barrier_result(BarrierVote(op.mode), arrived, votes), path.lanes);
  }
  merge_paths();
  return waited;
}

const Op* Warp::barrier_waited_at() const {
  const auto waiting = std::ranges::find(paths_, Path::at_barrier, &Path::state);
  return waiting == paths_.end() ? nullptr : &waiting_op(*waiting);
}

void Warp::report_deadlock(bool collectives_only) {
  for (const Path& path : paths_) {
    const bool collective = path.state == Path::at_collective;
    if (collectives_only && !collective) continue;
    const Mask missing = collective ? awaited(path) & ~path.lanes : 0;
    Hazard hazard{Hazard::deadlock, *this, waiting_op(path), path.lanes, missing};
    for (const Path& other : paths_)
      if ((other.lanes & missing) != 0) hazard.others_wait_at = &waiting_op(other);
    machine_->notify(&Observer::on_hazard, hazard);
    throw Abort{Outcome::stuck};
  }
}

void Warp::yield() {
  status_ = polling;
  suspend();
}

bool Warp::has_timed_out() {
  const std::uint64_t progress = block_->cluster().progress();
  if (std::exchange(stalled_since_, progress) != progress) stalls_ = 0;
  return stalls_ >= stalls_before_timeout;
}

void Warp::stall(const Stall& stall, bool repeats) {
  starving_ = has_timed_out();
  ++stalls_;
  stall_ = stall;
  status_ = stalled;
  last_loop_ = stall.op;
  if (repeats) --launch_->executions[--path_.pc];
  suspend();
}

void Warp::polled(const Op& op, std::uint64_t fingerprint, bool global) {
  fingerprint = (fingerprint * 0x9E3779B97F4A7C15 + pc(op)) | 1;
  polled_global_ |= global;
  const auto seen = std::ranges::find(polls_, fingerprint, &Poll::fingerprint);
  if (seen == polls_.end()) {
    std::shift_right(polls_.begin(), polls_.end(), 1);
    polls_[0] = {fingerprint, 0};
  } else if (++seen->repeats >= repeats_before_yield) {
    status_ = global ? polling : interrupted;
    starving_ = seen->repeats >= repeats_before_starving;
    return suspend();
  }
  if (global && launch_->yields_after_polls) yield();
}

}  // namespace lab::sim
