#include "simulator/instructions/pieces.hpp"

#include "protocol/diagnostic.hpp"
#include "simulator/instructions/lanewise.hpp"

namespace lab::sim {

void add_async_access(Decoder& d, Op::Kind kind, ptx::Space space, Reg address, unsigned bytes,
                      bool async_proxy) {
  d.op.kind = kind;
  d.op.space = space;
  d.op.type = {Type::bits, u8(std::min(bytes, 4U))};
  d.op.elements = u8(bytes / d.op.type.size);
  d.op.traits = Op::helper | Op::asynchronous | (async_proxy ? Op::async_proxy : 0);
  d.op.order = kind == Op::atomic ? Order::relaxed : Order::weak;
  d.op.weight = 0;
  d.op.run = [](Warp&, const Op&, Mask) {};
  d.inputs = {address};
  d.then();
}

void CopyAccesses::add(Decoder& d, std::array<ptx::Space, 2> to_from, std::array<Reg, 2> addresses,
                       unsigned bytes, bool async_proxy, Op::Kind store) {
  add_async_access(d, Op::load, to_from[1], addresses[1], bytes, async_proxy);
  add_async_access(d, Op::load, to_from[1], addresses[1], 1, async_proxy);
  add_async_access(d, store, to_from[0], addresses[0], bytes, async_proxy);
  d.op.kind = Op::issue;
  d.op.type = b64_type;  // As its mbarrier is.
  d.op.space = ptx::Space::shared;
  d.inputs = {addresses[0], addresses[1]};
}

Location locate(Warp& warp, const Op& access, unsigned lane, Address address) {
  Lanes bases;
  bases.fill(address);
  const Target target = find_target(warp, access, bit(lane), bases);
  return {target.region, target.offsets[lane]};
}

void announce(Warp& warp, const Op& access, const Region& region, Mask lanes, const Lanes& offsets,
              const AsyncAccess& async, const std::byte* stored) {
  if (lanes == 0) return;
  u64 scattered = ~lanes;
  for (unsigned lane = 0; lane < warp_size; ++lane)
    scattered |= offsets[lane] ^ (offsets[0] + u64{lane} * access.bytes());
  warp.machine().notify(
      Access{warp, access, region, lanes, offsets, scattered == 0, stored, &async});
}

Mbarrier& mbarrier_at(Warp& warp, const Op& op, unsigned lane, Location where) {
  const Region& region = *where.region;
  Mbarrier* barrier = nullptr;
  if (region.owner)
    barrier = warp.block().cluster().blocks()[region.owner->rank()]->mbarrier(region, where.offset);
  if (barrier) return *barrier;
  stop_for(warp,
           {.warp = warp,
            .op = op,
            .lane = lane,
            .id = protocol::Id::not_an_mbarrier,
            .region = &region,
            .offset = s64(where.offset),
            .advice = region.owner == &warp.block() ? protocol::Advice::usual
                      : region.owner                ? protocol::Advice::remote_mbarrier_not_ready
                                                    : protocol::Advice::mbarrier_not_shared},
           Outcome::trapped);
}

Mbarrier& find_mbarrier(Warp& warp, const Op& op, unsigned lane, Address address) {
  const Location where = locate(warp, op, lane, address);
  if (!where.region) throw Abort{Outcome::illegal_address};
  return mbarrier_at(warp, op, lane, where);
}

void count_on(Mbarrier& barrier, Warp& warp, unsigned lane, const SharedWork& work) {
  work->barrier = &barrier;
  work->issued_in = barrier.phase;
  barrier.due.push_back({{work}, bit(lane), 0, work->bytes});
  warp.block().cluster().note_progress();
  warp.machine().notify(&Observer::on_signal, Signal{Signal::arrival, warp, *work->op, bit(lane),
                                                     &barrier, barrier.phase, &barrier});
}

void check_rank(Warp& warp, const Op& op, unsigned lane, Address address) {
  const s64 rank = s64(address >> shared_block_bits) - 1;
  const auto blocks = s64(warp.launch().cluster.volume());
  if (warp.program().maps_blocks && rank >= blocks &&
      warp.block().shared_near(address % (Address{1} << shared_block_bits)))
    stop_for(warp,
             {warp, op, lane, protocol::Id::no_such_rank, {{"rank", rank}, {"blocks", blocks}}},
             Outcome::trapped);
}

void stop_for(Warp& warp, const Misuse& misuse, Outcome outcome) {
  warp.machine().notify(&Observer::on_misuse, misuse);
  throw Abort{outcome};
}

}  // namespace lab::sim
