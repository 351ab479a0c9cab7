// cp.async, and the groups by which a thread waits for its copies.
#include <cstring>

#include "protocol/diagnostic.hpp"
#include "simulator/instructions/lanewise.hpp"
#include "simulator/instructions/pieces.hpp"
#include "simulator/instructions/update.hpp"

namespace lab::sim {
namespace {

using Staged = std::array<std::byte, std::size_t{warp_size} * AsyncWork::piece_bytes>;

// Reads, for each lane, the access's bytes from `start` on.
void fetch(Warp& warp, const Op& access, Mask lanes, unsigned start, unsigned size,
           AsyncAccess& async, Staged& staged) {
  Lanes bases = warp.in(access, 0);
  for (u64& base : bases) base += start;
  while (lanes != 0) {
    const Target from = find_target(warp, access, lanes, bases);
    lanes &= ~from.lanes;
    if (!from.region) continue;
    announce(warp, access, *from.region, from.lanes, from.offsets, async);
    if (!async.source) async.source = from.region;
    for (const unsigned lane : each(from.lanes)) {
      std::memcpy(&staged[lane * size + start], from.at(lane), access.bytes());
      if (from.region != async.source) continue;
      async.source_offsets[lane] = from.offsets[lane] - start;
      async.source_bytes[lane] = u8(start + access.bytes());
    }
  }
}

void fetch_all(Warp& warp, const Op& op, Mask lanes, AsyncAccess& async, Staged& staged) {
  const CopyAccesses accesses(op);
  const unsigned size = accesses.store.bytes();
  const auto wanted = [&](unsigned lane) {
    const auto operand = u32(warp.in(op, 2)[lane]);
    return op.mode == 0 ? operand : operand & 1 ? 0 : size;
  };
  Mask whole = 0;
  Mask partial = 0;
  for (const unsigned lane : each(lanes)) {
    if (wanted(lane) > size)
      warp.machine().notify(&Observer::on_misuse,
                            Misuse{warp,
                                   op,
                                   lane,
                                   protocol::Id::copy_source_too_long,
                                   {{"wanted", s32(wanted(lane))}, {"size", size}}});
    if (wanted(lane) == 0) continue;
    (wanted(lane) >= size || warp.in(op, 1)[lane] % size != 0 ? whole : partial) |= bit(lane);
  }
  fetch(warp, accesses.load, whole, 0, size, async, staged);
  for (unsigned byte = 0; partial != 0; ++byte) {
    fetch(warp, accesses.load_byte, partial, byte, size, async, staged);
    for (const unsigned lane : each(partial))
      if (wanted(lane) == byte + 1) partial &= ~bit(lane);
  }
}

void run_async_copy(Warp& warp, const Op& op, Mask lanes) {
  const Op& store = CopyAccesses(op).store;
  const unsigned size = store.bytes();
  while (lanes != 0) {
    const Target to = find_target(warp, store, lanes);
    lanes &= ~to.lanes;
    if (!to.region) continue;
    AsyncAccess async{std::make_shared<AsyncWork>(AsyncWork{.kind = AsyncWork::copy,
                                                            .op = &op,
                                                            .warp = &warp,
                                                            .unfinished = to.lanes,
                                                            .to = to.region})};
    warp.async.copies[AsyncWork::copy].add(async.work);
    Staged staged{};
    fetch_all(warp, op, to.lanes, async, staged);
    announce(warp, store, *to.region, to.lanes, to.offsets, async, staged.data());
    async.work->writes.reserve(count(to.lanes));
    for (const unsigned lane : each(to.lanes)) {
      AsyncWork::Write& write = async.work->writes.emplace_back(
          AsyncWork::Write{to.offsets[lane], u8(size), u8(lane), {}});
      std::memcpy(write.data.data(), &staged[std::size_t{lane} * size], size);
    }
  }
}

void decode_async_copy(Decoder& d) {
  const std::array spaces{d.space(), d.space()};
  d.require(spaces == std::array{ptx::Space::shared, ptx::Space::global});
  const std::size_t operands = d.operands() - d.has("L2::cache_hint");
  ignore_cache_hints(d);
  const u64 size = d.literal(2);
  d.require(size == 4 || size == 8 || size == 16);
  CopyAccesses::add(d, spaces,
                    {d.value_of(d.operand(0), b64_type), d.value_of(d.operand(1), b64_type)},
                    unsigned(size), false, Op::store);
  const ptx::Operand& extent = d.operand(operands > 3 ? 3 : 2);
  d.input(extent, b32_type);
  d.op.mode = extent.is_predicate;  // It says to ignore the source.
  d.op.run = run_async_copy;
}

template <AsyncWork::Kind kind>
bool decode_group(Decoder& d) {
  const std::optional<unsigned> form = d.which({"commit_group", "wait_group", "wait_all"});
  if (!form) return false;
  if (*form != 1) {
    d.op.kind = Op::issue;
    d.op.run = [](Warp& warp, const Op&, Mask lanes) { warp.async.copies[kind].commit(lanes); };
    if (*form == 0) return true;
    d.op.traits = Op::helper;
    d.then();
  }
  d.op.kind = Op::issue;  // It never stalls, since it finishes the work itself.
  d.op.offset = *form == 1 ? s64(d.literal(0)) : 0;
  d.op.mode = d.has("read");
  d.op.traits = kind == AsyncWork::bulk_copy ? Op::async_proxy : 0;
  d.op.run = [](Warp& warp, const Op& op, Mask lanes) {
    warp.machine().notify(&Observer::on_signal, Signal{Signal::group_wait, warp, op, lanes});
    warp.async.copies[kind].wait(warp, lanes, unsigned(op.offset), op.mode != 0);
  };
  return true;
}

void decode_cp(Decoder& d) {
  d.require(d.has("async"));
  if (d.has("prefetch")) {
    d.ignore_prefixed("");
    d.op.run = [](Warp&, const Op&, Mask) {};
  } else if (d.has("bulk")) {
    if (!decode_group<AsyncWork::bulk_copy>(d)) decode_bulk_copy(d, d.has("reduce"));
  } else if (d.has("mbarrier")) {
    decode_copy_arrival(d);
  } else if (!decode_group<AsyncWork::copy>(d)) {
    decode_async_copy(d);
  }
}

// The inputs are the address, the mbarrier's, and the values.
void run_async_store(Warp& warp, const Op& op, Mask lanes) {
  const Op& store = (&op)[-1];
  for (const unsigned lane : each(lanes)) {
    Mbarrier& barrier = find_mbarrier(warp, op, lane, warp.in(op, 1)[lane]);
    const Location to = locate(warp, store, lane, warp.in(op, 0)[lane]);
    const AsyncAccess async{std::make_shared<AsyncWork>(AsyncWork{.kind = AsyncWork::bulk_copy,
                                                                  .op = &op,
                                                                  .warp = &warp,
                                                                  .unfinished = bit(lane),
                                                                  .barrier = &barrier,
                                                                  .bytes = store.bytes(),
                                                                  .to = to.region,
                                                                  .update = op.update,
                                                                  .type = op.source_type}),
                            lane};
    if (to.region) {
      AsyncWork::Write write{to.offset, u8(store.bytes()), u8(lane), {}};
      for (std::size_t i = 2; i < op.in.size(); ++i)
        std::memcpy(&write.data[(i - 2) * op.source_type.size], &warp.in(op, i)[lane],
                    op.source_type.size);
      announce(warp, store, *to.region, 1, Lanes{{to.offset}}, async, write.data.data());
      async.work->writes.push_back(write);
    }
    count_on(barrier, warp, lane, async.work);
  }
}

}  // namespace

// st.async and red.async
void decode_async_store(Decoder& d, bool reduces) {
  d.require(d.has("mbarrier::complete_tx::bytes"));
  decode_order(d, Order::weak);
  decode_scope(d);
  const ptx::Space space = d.space();
  const Type type = d.type();
  const std::vector<ptx::Operand> values = d.items(1);
  const std::size_t bytes = values.size() * type.size;
  d.which({"v2", "v4"});
  d.require(bytes == 4 || bytes == 8 || bytes == 16);
  const Reg address = d.value_of(d.operand(0), b64_type);
  add_async_access(d, reduces ? Op::atomic : Op::store, space, address, unsigned(bytes), false);
  d.op.kind = Op::issue;
  d.op.type = b64_type;
  d.op.source_type = type;
  d.op.space = space;
  d.op.order = Order::release;
  if (reduces) d.op.update = decode_update(d);
  d.op.run = run_async_store;
  d.inputs = {address};
  d.input(2, b64_type);
  for (const ptx::Operand& value : values) d.input(value, type);
}

Opcodes copy_opcodes() { return {{"cp", decode_cp}}; }

}  // namespace lab::sim
