// mbarrier, in all its forms.
#include <cstring>

#include <utility>

#include "protocol/diagnostic.hpp"
#include "simulator/instructions/lanewise.hpp"
#include "simulator/instructions/pieces.hpp"

namespace lab::sim {
namespace {

// An arrival's result has the phase above, and the arrivals that were pending below.
constexpr unsigned state_phase_shift = 32;

// Calls visit(address, lanes) for each different one that the first input holds.
template <class Visit>
void each_address(const Warp& warp, const Op& op, Mask lanes, Visit visit) {
  const Lanes addresses = warp.in(op, 0);  // A result may take its register.
  while (lanes != 0) {
    const Address address = addresses[first_lane(lanes) % warp_size];
    Mask same = 0;
    for (const unsigned lane : each(lanes)) same |= Mask(addresses[lane] == address) << lane;
    lanes &= ~same;
    visit(address, same);
  }
}

template <class Visit>
void each_mbarrier(Warp& warp, const Op& op, Mask lanes, Visit visit) {
  each_address(warp, op, lanes, [&](Address address, Mask same) {
    visit(find_mbarrier(warp, op, first_lane(same), address), same);
  });
}

void tell(Warp& warp, const Op& op, Signal::Kind kind, Mask lanes, const Mbarrier& barrier,
          s64 phase) {
  warp.machine().notify(&Observer::on_signal,
                        Signal{kind, warp, op, lanes, &barrier, phase, &barrier});
}

Misuse misuse_of(const Warp& warp, const Op& op, unsigned lane, protocol::Id id,
                 const Mbarrier& barrier) {
  return {warp,
          op,
          lane,
          id,
          {{"count", barrier.count}},
          barrier.region,
          s64(barrier.offset),
          barrier.initialized_by,
          "initialises it"};
}

void run_init(Warp& warp, const Op& op, Mask lanes) {
  each_address(warp, op, lanes, [&](Address address, Mask same) {
    const unsigned lane = first_lane(same);
    const Location where = locate(warp, op, lane, address);
    if (!where.region) throw Abort{Outcome::illegal_address};
    if (where.region->owner != &warp.block()) mbarrier_at(warp, op, lane, where);
    Mbarrier& barrier = warp.block().add_mbarrier(*where.region, where.offset);
    barrier.pending = barrier.count = u32(warp.in(op, 1)[lane]);
    if (barrier.count == 0 || barrier.count > Mbarrier::most_count)
      stop_for(warp, misuse_of(warp, op, lane, protocol::Id::bad_mbarrier_count, barrier),
               Outcome::trapped);
    barrier.initialized_by = &op;
    warp.machine().notify(&Observer::on_supplied, *where.region, where.offset, sizeof(u64));
    tell(warp, op, Signal::initialization, same, barrier, 0);
  });
}

void run_invalidate(Warp& warp, const Op& op, Mask lanes) {
  each_address(warp, op, lanes, [&](Address address, Mask same) {
    if (const Location where = locate(warp, op, first_lane(same), address); where.region)
      std::memset(where.region->data + where.offset, 0, sizeof(u64));
  });
}

// The inputs after the address: how many arrive, the bytes to expect, and the bytes brought.
void run_arrival(Warp& warp, const Op& op, Mask lanes) {
  each_mbarrier(warp, op, lanes, [&](Mbarrier& barrier, Mask same) {
    warp.block().cluster().note_progress();
    barrier.settle(warp.machine());
    tell(warp, op, Signal::arrival, same, barrier, barrier.phase);
    for (const unsigned lane : each(same)) {
      const auto operand = [&](unsigned i) { return s64{u32(warp.in(op, i)[lane])}; };
      const s64 arrivals = operand(1);
      // The manual wants each phase waited for, before any arrival in the next.
      if (arrivals > barrier.pending || (arrivals != 0 && barrier.awaited + 1 < barrier.phase)) {
        warp.machine().notify(&Observer::on_misuse,
                              misuse_of(warp, op, lane, protocol::Id::too_many_arrivals, barrier));
        if (arrivals > barrier.pending) throw Abort{Outcome::trapped};
      }
      if (operand(2) != 0) barrier.expected_by = &op;
      if (arrivals != 0) barrier.arrived_by = &op;
      barrier.bytes_expected += operand(2);
      barrier.bytes_brought += operand(3);
      if (!op.out.empty())
        warp.out(op, 0)[lane] = u64(barrier.phase << state_phase_shift | barrier.pending);
      if (op.mode != 0) barrier.count -= arrivals;
      barrier.pending -= arrivals;
      barrier.update();
    }
  });
}

void run_copy_arrival(Warp& warp, const Op& op, Mask lanes) {
  each_mbarrier(warp, op, lanes, [&](Mbarrier& barrier, Mask same) {
    warp.block().cluster().note_progress();
    barrier.settle(warp.machine());
    Mbarrier::Due due{{}, same, count(same), 0};
    for (const SharedWork& work : warp.async.copies[AsyncWork::copy].unfinished()) {
      if (!(work->unfinished & same)) continue;
      due.work.push_back(work);
      if (work->barrier) continue;
      work->barrier = &barrier;
      work->issued_in = barrier.phase;
    }
    barrier.due.push_back(std::move(due));
    barrier.arrived_by = &op;
    if (op.mode == 0) barrier.pending += count(same);
    tell(warp, op, Signal::arrival, same, barrier, barrier.phase);
  });
}

enum WaitMode : u8 { by_parity = 1, may_block = 2 };

void run_wait(Warp& warp, const Op& op, Mask lanes) {
  const unsigned shift = op.mode & by_parity ? 0 : state_phase_shift;
  std::array<std::pair<Mbarrier*, Mask>, warp_size> passed;
  std::size_t barriers = 0;
  Warp::Stall stall{&op};
  each_mbarrier(warp, op, lanes, [&](Mbarrier& barrier, Mask same) {
    const auto too_soon = [&] {
      Mask early = 0;
      for (const unsigned lane : each(same))
        early |= Mask((warp.in(op, 1)[lane] >> shift & 1) == u64(barrier.phase & 1)) << lane;
      return early;
    };
    if (too_soon() != 0) barrier.settle(warp.machine());
    const Mask early = too_soon();
    if (early != 0) stall = {&op, stall.lanes | early, &barrier};
    if (early != same) passed[barriers++] = {&barrier, same & ~early};
  });
  if (stall.lanes != 0 && (op.mode & may_block) && !warp.has_timed_out())
    return warp.stall(stall, true);

  for (const auto& [barrier, done] : std::span(passed).first(barriers)) {
    if (std::exchange(barrier->awaited, barrier->phase - 1) != barrier->phase - 1)
      warp.block().cluster().note_progress();
    tell(warp, op, Signal::wait, done, *barrier, barrier->phase - 1);
  }
  for (const unsigned lane : each(lanes)) warp.out(op, 0)[lane] = !has(stall.lanes, lane);
  if (stall.lanes != 0) warp.stall(stall, false);
}

void begin_mbarrier(Decoder& d, Op::Kind kind, Order order, Handler run, std::size_t address) {
  d.op.kind = kind;
  d.op.space = d.space();
  d.op.type = d.type();
  d.op.order = decode_order(d, order);
  d.op.scope = decode_scope(d);
  d.op.run = run;
  d.require(d.op.type.size == 8);
  d.input(address, b64_type);
}

void decode_arrival(Decoder& d, bool drops) {
  begin_mbarrier(d, Op::issue, Order::release, run_arrival, 1);
  d.op.mode = drops;
  d.has("noComplete");
  d.output(d.operand(0));
  const bool expects = d.has("expect_tx");
  d.operands() > 2 && !expects ? d.input(2, b32_type) : d.input_constant(1);
  expects ? d.input(2, b32_type) : d.input_constant(0);
  d.input_constant(0);
}

void decode_mbarrier(Decoder& d) {
  if (const auto drops = d.which({"arrive", "arrive_drop"})) return decode_arrival(d, *drops != 0);
  if (const auto brings = d.which({"expect_tx", "complete_tx"})) {
    begin_mbarrier(d, Op::issue, Order::relaxed, run_arrival, 0);
    for (unsigned i = 0; i < 3; ++i) i == 1 + *brings ? d.input(1, b32_type) : d.input_constant(0);
  } else if (const auto blocks = d.which({"test_wait", "try_wait"})) {
    begin_mbarrier(d, Op::wait, Order::acquire, run_wait, 1);
    d.op.mode = (d.has("parity") ? by_parity : 0) | (*blocks != 0 ? may_block : 0);
    d.output(d.operand(0));
    d.input(2, b64_type);
  } else if (d.has("init")) {
    begin_mbarrier(d, Op::issue, Order::weak, run_init, 0);
    d.input(1, b32_type);
  } else if (d.has("inval")) {
    begin_mbarrier(d, Op::issue, Order::weak, run_invalidate, 0);
  } else {
    d.require(d.has("pending_count"));
    d.plain(d.type(), lanewise([](u32 pending) { return pending; }), 1);
  }
}

}  // namespace

// cp.async.mbarrier.arrive
void decode_copy_arrival(Decoder& d) {
  d.require(d.has("arrive"));
  d.op.mode = d.has("noinc");
  begin_mbarrier(d, Op::issue, Order::release, run_copy_arrival, 0);
}

Opcodes mbarrier_opcodes() { return {{"mbarrier", decode_mbarrier}}; }

}  // namespace lab::sim
