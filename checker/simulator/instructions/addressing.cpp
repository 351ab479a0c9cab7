#include "simulator/instructions/addressing.hpp"

#include "simulator/instructions/lanewise.hpp"
#include "simulator/instructions/pieces.hpp"
#include "simulator/local_arrays.hpp"

namespace lab::sim {
namespace {

using ptx::Space;

constexpr Address window_bytes = Address{1} << 32;
// The card maps memory in large pages, so a near miss lands somewhere and nothing faults.
constexpr Address forgiven_global_miss = Address{2} << 20;
constexpr Address forgiven_shared_miss = 1024;

// A region, and what to take off an instruction's addresses to get offsets into it.
struct Found {
  Region* region;
  Address origin;
  std::size_t size;       // How much of it one lane can reach.
  std::size_t start = 0;  // Of a local array, in its thread's stack.
};

Found look_up(Warp& warp, Space space, Address address) {
  Address window = 0;
  if (space == Space::generic && address - shared_window < window_bytes) {
    space = Space::shared;
    window = shared_window;
  } else if (space == Space::generic || space == Space::local) {
    const Address start = space == Space::generic ? local_window : 0;
    if (const auto extent = local_extent(warp.program(), address - start))
      return {&warp.stack(), start + extent->origin, extent->size, extent->start};
    if (space == Space::local) return {&warp.stack(), 0, 0};
  }
  Block* block = &warp.block();
  if (const Address rank = ((address - window) >> shared_block_bits) - 1;
      space == Space::shared && rank < block->cluster().blocks().size()) {
    block = block->cluster().blocks()[rank].get();
    window += (rank + 1) << shared_block_bits;
  }
  Region* region = space == Space::shared ? block->shared_near(address - window)
                                          : warp.machine().memory.near(address);
  if (!region) return {nullptr, window, 0};
  return {region, window + region->base, region->freed ? 0 : region->size};
}

bool card_would_fault(const Warp& warp, const Found& found, Address offset) {
  if (!found.region) return true;
  if (found.region->kind == Region::local)
    return found.start + offset >= warp.program().stack_bytes;
  if (found.region->kind == Region::shared)
    return found.size == 0 ||
           (s64(offset) > 0 &&
            offset >= round_up(found.size, forgiven_shared_miss) + forgiven_shared_miss);
  return offset + forgiven_global_miss >= found.region->size + 2 * forgiven_global_miss;
}

void refuse(Warp& warp, const Op& op, unsigned lane, const Found& found, Address offset) {
  const Region* region = found.region;
  if (!region && (op.space == Space::shared || found.origin == shared_window))
    check_rank(warp, op, lane, offset);
  BadAccess::Why why = BadAccess::out_of_bounds;
  if (!region)
    why = BadAccess::no_such_memory;
  else if (region->freed)
    why = BadAccess::freed;
  else if ((found.origin + offset) % op.bytes() != 0)
    why = BadAccess::misaligned;
  else if (offset + op.bytes() <= found.size && s64(offset) >= 0)
    why = BadAccess::read_only;
  const Address address = region ? region->base + offset : found.origin + offset;
  warp.machine().notify(&Observer::on_bad_access,
                        BadAccess{warp, op, why, lane, region, address, found.size});
  if (why == BadAccess::misaligned) throw Abort{Outcome::misaligned_address};
  if (why == BadAccess::read_only || card_would_fault(warp, found, offset))
    throw Abort{Outcome::illegal_address};
}

}  // namespace

void Target::find(Warp& warp, const Op& op, Mask wanted, const Lanes& bases, Pattern& known) {
  const Address keep = address_mask(op);
  const auto shift = Address(op.offset);
  const unsigned first = first_lane(wanted) % warp_size;  // g++ 14 fears an empty mask.
  const Found found = look_up(warp, op.space, (bases[first] + shift) & keep);

  const Address bytes = op.bytes();
  const bool usable =
      found.size >= bytes && (op.kind == Op::load || found.region->kind != Region::constant);
  const Address last = found.size - bytes;
  const Address origin = found.origin;
  set_lanes(offsets, all_lanes,
            [&](unsigned lane) { return ((bases[lane] + shift) & keep) - origin; });
  const auto fits = [&](unsigned lane) {
    return offsets[lane] <= last && ((origin + offsets[lane]) & (bytes - 1)) == 0;
  };
  if (!usable || !fits(first)) {
    refuse(warp, op, first, found, offsets[first]);
    lanes = bit(first);
    return;
  }

  region = found.region;
  if (region->kind == Region::local) {
    for (const unsigned lane : each(wanted)) lanes |= Mask(fits(lane)) << lane;
    for (unsigned lane = 0; lane < warp_size; ++lane)
      offsets[lane] += lane * warp.program().stack_bytes + found.start;
    return;
  }
  if (!known.matches(wanted, offsets)) known.learn(wanted, offsets, unsigned(bytes));
  // The blocks of a cluster share their patterns.
  known.region = region->owner && warp.launch().cluster.volume() > 1 ? nullptr : region;
  known.origin = origin;
  if (!follow(known, *region, bytes))
    for (const unsigned lane : each(wanted)) lanes |= Mask(fits(lane)) << lane;
}

void note_poll(Warp& warp, const Op& op, const Target& target) {
  u64 fingerprint = target.region->base;
  for (const unsigned lane : each(target.lanes)) {
    fingerprint = fingerprint * 31 + target.offsets[lane];
    for (unsigned i = 0; i < op.out.size(); ++i)
      fingerprint = fingerprint * 8191 + warp.out(op, i)[lane];
  }
  warp.polled(op, fingerprint, target.region->is_global());
}

Scope decode_scope(Decoder& d) {
  if (d.has("cta")) return Scope::block;
  d.which({"cluster", "gpu", "gl"});  // A cluster's scope is taken for the whole card's.
  return d.has("sys") ? Scope::system : Scope::device;
}

Order decode_order(Decoder& d, Order otherwise) {
  return Order(d.which({"weak", "volatile", "relaxed", "acquire", "release", "acq_rel"})
                   .value_or(unsigned(otherwise)));
}

// They change no result.
void ignore_cache_hints(Decoder& d) {
  d.which({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
  d.ignore_prefixed("L1::");
  d.ignore_prefixed("L2::");
}

void decode_access(Decoder& d, Op::Kind kind, std::size_t address_operand) {
  Op& op = d.op;
  op.kind = kind;
  op.space = d.space();
  if (op.space == Space::param) op.traits = Op::parameter;
  op.type = d.type();
  op.scope = decode_scope(d);
  op.order = decode_order(d, kind == Op::atomic ? Order::relaxed : Order::weak);
  if (const auto vector = d.which({"v2", "v4", "v8"})) op.elements = u8(2 << *vector);
  d.require(op.bytes() <= 32);
  if (op.order == Order::volatile_) op.scope = Scope::system;
  if (d.has("nc")) op.traits = Op::read_only;
  d.has("mmio");
  ignore_cache_hints(d);
  d.address(d.operand(address_operand));
}

Reached reach(Warp& warp, unsigned lane, Address address) {
  const Found found = look_up(warp, Space::generic, address);
  const bool is_local = found.region && found.region->kind == Region::local;
  return {found.region, is_local ? lane * warp.program().stack_bytes + found.start : 0, found.size,
          address - found.origin};
}

std::span<const std::byte> peek(Warp& warp, unsigned lane, Address address) {
  const auto [region, start, size, offset] = reach(warp, lane, address);
  if (offset >= size) return {};
  return {region->data + start + offset, size - offset};
}

}  // namespace lab::sim
