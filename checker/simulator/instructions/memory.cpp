// Loads, stores and fences.
#include "simulator/instructions/addressing.hpp"
#include "simulator/instructions/lanewise.hpp"
#include "simulator/linker.hpp"

namespace lab::sim {
namespace {

template <class T>
u64 read(const std::byte* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return u64(value);
}

template <class T>
void gather_lanes(Lanes& out, const Target& target, std::size_t shift) {
  const std::byte* data = target.region->data + shift;
  const Pattern* pattern = target.pattern;
  if (pattern && pattern->lowest == pattern->highest)
    return broadcast(out, read<T>(data + target.offsets[first_lane(target.lanes) % warp_size]),
                     target.lanes);
  if (target.lanes == all_lanes) {
#pragma GCC unroll 32
    for (unsigned lane = 0; lane < warp_size; ++lane)
      out[lane] = read<T>(data + target.offsets[lane]);
  } else {
    for (const unsigned lane : each(target.lanes)) out[lane] = read<T>(data + target.offsets[lane]);
  }
}

template <class T>
void run_load(Warp& warp, const Op& op, Mask lanes) {
  while (lanes != 0) {
    const Target target = find_target(warp, op, lanes);
    lanes &= ~target.lanes;
    if (!target.region) {
      for (unsigned i = 0; i < op.elements; ++i) broadcast(warp.out(op, i), 0, target.lanes);
      continue;
    }
    target.announce(warp, op);
    if (target.contiguous && op.elements == 1) {
      Lanes& out = warp.out(op, 0);
      const std::byte* from = target.at(0);
      for (unsigned lane = 0; lane < warp_size; ++lane)
        out[lane] = read<T>(from + lane * sizeof(T));
    } else {
      for (unsigned i = 0; i < op.elements; ++i)
        gather_lanes<T>(warp.out(op, i), target, i * sizeof(T));
    }
    if (lanes == 0 && op.is_strong()) note_poll(warp, op, target);
  }
}

template <class T>
void run_store(Warp& warp, const Op& op, Mask lanes) {
  std::array<T, 32 / sizeof(T) * warp_size> values;
  if (op.elements == 1) {
    const Lanes& in = warp.in(op, 1);
    for (unsigned lane = 0; lane < warp_size; ++lane) values[lane] = T(in[lane]);
  } else {
    for (unsigned i = 0; i < op.elements; ++i)
      for (unsigned lane = 0; lane < warp_size; ++lane)
        values[lane * op.elements + i] = T(warp.in(op, 1 + i)[lane]);
  }
  const auto* stored = reinterpret_cast<const std::byte*>(values.data());
  while (lanes != 0) {
    const Target target = find_target(warp, op, lanes);
    lanes &= ~target.lanes;
    if (!target.region) continue;
    target.announce(warp, op, stored);
    if (target.contiguous) {
      std::memcpy(target.at(0), stored, std::size_t{warp_size} * op.bytes());
      continue;
    }
    for (const unsigned lane : each(target.lanes))
      for (unsigned i = 0; i < op.elements; ++i)
        std::memcpy(target.at(lane) + i * sizeof(T), &values[lane * op.elements + i], sizeof(T));
  }
}

// Every thread reads the same kernel argument, and nothing can go wrong.
template <class T>
void run_load_argument(Warp& warp, const Op& op, Mask lanes) {
  const std::byte* from = warp.program().parameter_space->data + op.offset;
  for (unsigned i = 0; i < op.elements; ++i, from += sizeof(T))
    broadcast(warp.out(op, i), extend(read<T>(from), op.type), lanes);
}

void shortcut_argument(Decoder& d) {
  const Program& program = d.linker().program();
  Op& op = d.op;
  if (op.space != ptx::Space::param || !is_constant(d.inputs[0])) return;
  const Address address = program.constant(d.inputs[0]);
  if (!program.parameter_space->holds(address, op.bytes())) return;
  op.kind = Op::compute;
  constexpr std::array by_size{run_load_argument<u8>, run_load_argument<u16>,
                               run_load_argument<u32>, run_load_argument<u64>};
  op.run = by_size[std::countr_zero(op.type.size)];
  op.offset = s64(address - program.parameter_space->base);
  op.weight = 0;  // Machine instructions read arguments in place.
}

void decode_ld(Decoder& d) {
  decode_access(d, Op::load, 1);
  for (const ptx::Operand& result : d.items(0)) d.output(result);
  d.require(d.outputs.size() == d.op.elements);
  d.op.run = load_handler(d.op.type);
  shortcut_argument(d);
}

void decode_st(Decoder& d) {
  if (d.has("async")) return decode_async_store(d, false);
  decode_access(d, Op::store, 0);
  for (const ptx::Operand& value : d.items(1)) d.input(value, d.op.type);
  d.require(d.inputs.size() == 1U + d.op.elements);
  d.op.run = store_handler(d.op.type);
}

void decode_proxy_fence(Decoder& d) {
  d.op.run = [](Warp&, const Op&, Mask) {};  // No tensor map or alias is ever cached here.
  const bool is_async = d.take_prefixed("async").has_value();
  d.require(is_async || d.has("alias") || d.has("tensormap::generic"));
  if (is_async && d.space() != ptx::Space::global) {
    d.op.kind = Op::issue;
    d.op.run = [](Warp& warp, const Op& op, Mask lanes) {
      warp.machine().notify(&Observer::on_signal, Signal{Signal::proxy_fence, warp, op, lanes});
    };
  }
  decode_order(d, Order::weak);
  decode_scope(d);
  d.ignore_prefixed("sync_restrict");
}

template <bool is_membar>
void decode_fence(Decoder& d) {
  if (d.has("proxy")) return decode_proxy_fence(d);
  d.has("mbarrier_init");
  d.ignore_prefixed("sync_restrict");
  // membar names no order, and is a fence.sc.
  constexpr std::array orders{Order::sequential, Order::acquire_release, Order::acquire,
                              Order::release};
  d.op.order = orders[d.which({"sc", "acq_rel", "acquire", "release"}).value_or(is_membar ? 0 : 1)];
  d.op.kind = Op::fence;
  d.op.scope = decode_scope(d);
  d.op.run = [](Warp& warp, const Op& op, Mask lanes) {
    warp.machine().notify(&Observer::on_synchronization,
                          Synchronization{.object = Synchronization::fence,
                                          .order = op.order,
                                          .scope = op.scope,
                                          .block = warp.block(),
                                          .op = op,
                                          .first_warp = warp.index(),
                                          .participants = {&lanes, 1}});
  };
}

void decode_hint(Decoder& d) {
  d.ignore_prefixed("");
  d.op.run = [](Warp&, const Op&, Mask) {};
}

}  // namespace

Handler load_handler(Type type) {
  switch (type.size) {
    case 1: return type.is_signed() ? run_load<s8> : run_load<u8>;
    case 2: return type.is_signed() ? run_load<s16> : run_load<u16>;
    case 4: return type.is_signed() ? run_load<s32> : run_load<u32>;
    default: return run_load<u64>;
  }
}

Handler store_handler(Type type) {
  constexpr std::array by_size{run_store<u8>, run_store<u16>, run_store<u32>, run_store<u64>};
  return by_size[std::countr_zero(type.size)];
}

Opcodes memory_opcodes() {
  return {{"ld", decode_ld},
          {"ldu", decode_ld},
          {"st", decode_st},
          {"fence", decode_fence<false>},
          {"membar", decode_fence<true>},
          {"prefetch", decode_hint},
          {"prefetchu", decode_hint},
          {"applypriority", decode_hint},
          {"createpolicy", decode_hint},
          {"discard", decode_hint},
          // A launch starts only when the one before has ended.
          {"griddepcontrol", decode_hint}};
}

}  // namespace lab::sim
