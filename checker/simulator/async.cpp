#include "simulator/async.hpp"

#include <cstring>

#include "simulator/instructions/update.hpp"
#include "simulator/observer.hpp"

namespace lab::sim {

void AsyncWork::write(Mask finishing) {
  finishing &= unfinished;
  unfinished &= ~finishing;
  reading &= ~finishing;
  for (const Write& piece : writes) {
    if (!has(finishing, piece.lane) || to->freed) continue;
    std::byte* place = to->data + piece.offset;
    if (update == Update::none) {
      std::memcpy(place, piece.data.data(), piece.bytes);
      continue;
    }
    for (unsigned at = 0; at < piece.bytes; at += type.size) {
      std::uint64_t operand = 0;
      std::memcpy(&operand, &piece.data[at], type.size);
      apply_update(update, type, place + at, {operand, 0}, to->is_global());
    }
  }
  if (unfinished == 0) writes = std::vector<Write>();
}

void AsyncGroups::add(const SharedWork& work) {
  work->group = committed_;
  // Those that an mbarrier has finished are never waited for here.
  if (unfinished_.size() == unfinished_.capacity())
    std::erase_if(unfinished_, [](const SharedWork& old) { return old->unfinished == 0; });
  unfinished_.push_back(work);
}

void AsyncGroups::commit(Mask lanes) {
  for (const unsigned lane : each(lanes)) ++committed_[lane];
}

void AsyncGroups::wait(Warp& warp, Mask lanes, unsigned newest, bool only_reads) {
  for (const SharedWork& work : unfinished_) {
    Mask done = 0;
    for (const unsigned lane : each(lanes & (only_reads ? work->reading : work->unfinished)))
      done |= Mask(committed_[lane] - work->group[lane] > newest) << lane;
    if (done == 0) continue;
    work->reading &= ~done;
    if (!only_reads) work->write(done);
    warp.machine().notify(&Observer::on_completion,
                          Completion{.work = *work, .lanes = done, .only_reads = only_reads});
  }
  std::erase_if(unfinished_, [](const SharedWork& work) { return work->unfinished == 0; });
}

std::int64_t Mbarrier::missing_arrivals() const {
  std::int64_t missing = pending;
  for (const Due& one : due) missing -= one.arrivals;
  return missing;
}

void Mbarrier::settle(Machine& machine) {
  if (due.empty() || missing_arrivals() > 0) return;
  for (const std::int64_t current = phase; phase == current && !due.empty(); due.pop_front()) {
    const Due& next = due.front();
    for (const SharedWork& work : next.work) {
      work->write(next.lanes);
      machine.notify(
          &Observer::on_completion,
          Completion{.work = *work, .lanes = next.lanes, .object = this, .phase = phase});
      brought_by = work->op;
    }
    pending -= std::min<std::int64_t>(pending, next.arrivals);
    bytes_brought += std::int64_t(next.bytes);
    update();
  }
}

void Mbarrier::update() {
  if (pending != 0 || bytes_expected != bytes_brought) return;
  ++phase;
  pending = count;
  bytes_before = bytes_expected;
  bytes_expected = bytes_brought = 0;
}

}  // namespace lab::sim
