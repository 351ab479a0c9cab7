// Moving values, converting addresses, and reading special registers.
#include <cmath>

#include "protocol/card.hpp"
#include "simulator/block.hpp"
#include "simulator/instructions/lanewise.hpp"

namespace lab::sim {
namespace {

void run_copy(Warp& warp, const Op& op, Mask lanes) {
  assign(warp.out(op, 0), warp.in(op, 0), lanes);
}

// This is how powf(-1, 0.5f) comes by its NaN.
void run_non_finite(Warp& warp, const Op& op, Mask lanes) {
  check_finite(warp, op, warp.in(op, 0), lanes);
  run_copy(warp, op, lanes);
}

bool is_non_finite(const ptx::Operand& operand, Type type) {
  return type.is_float() && !type.pair && type.size >= 4 && operand.kind == ptx::Operand::literal &&
         !std::isfinite(real_value(operand.value.as_float(type.size), type, false));
}

void run_pack(Warp& warp, const Op& op, Mask lanes) {
  const Type part{Type::bits, u8(op.type.size / op.in.size())};
  for (const unsigned lane : each(lanes)) {
    u64 whole = 0;
    for (unsigned i = 0; i < op.in.size(); ++i)
      whole |= extend(warp.in(op, i)[lane], part) << (8 * part.size * i);
    warp.out(op, 0)[lane] = whole;
  }
}

void run_unpack(Warp& warp, const Op& op, Mask lanes) {
  for (const unsigned lane : each(lanes)) {
    const u64 whole = warp.in(op, 0)[lane];
    for (unsigned i = 0; i < op.out.size(); ++i)
      warp.out(op, i)[lane] = whole >> (8 * op.type.size / op.out.size() * i);
  }
}

void decode_mov(Decoder& d) {
  d.op.type = d.type();
  for (const ptx::Operand& result : d.items(0)) d.output(result);
  for (const ptx::Operand& value : d.items(1)) d.input(value, d.op.type);
  d.require(std::min(d.inputs.size(), d.outputs.size()) == 1 && d.inputs.size() <= d.op.type.size);
  d.op.weight = 0.25;  // Most moves vanish when registers are allocated.
  if (d.inputs.size() == d.outputs.size()) {
    d.op.kind = Op::copy;
    d.op.run = is_non_finite(d.operand(1), d.op.type) ? run_non_finite : run_copy;
  } else {
    d.op.run = d.inputs.size() > 1 ? run_pack : run_unpack;
  }
}

Address window_of(ptx::Space space) {
  if (space == ptx::Space::shared) return shared_window;
  return space == ptx::Space::local ? local_window : 0;
}

void decode_cvta(Decoder& d) {
  const bool from_generic = d.has("to");
  const Address window = window_of(d.space());
  d.plain(d.type(), lanewise([](u64 a, u64 shift) { return a + shift; }), 1);
  d.input_constant(from_generic ? -window : window);
  d.op.weight = window != 0 ? 1 : 0;
}

void decode_isspacep(Decoder& d) {
  const bool in_cluster = d.has("shared::cluster");
  const ptx::Space space = in_cluster ? ptx::Space::shared : d.space();
  d.require(space == ptx::Space::global || window_of(space) != 0);
  d.op.mode = in_cluster ? 32 : shared_block_bits;
  d.plain(b64_type, lanewise([](const Op& op, u64 a, u64 window) {
            const bool is_local = a - local_window < local_window;
            if (window == 0) return (a - shared_window) >> 32 != 0 && !is_local;
            return window == shared_window ? (a - shared_window) >> op.mode == 0 : is_local;
          }),
          1);
  d.input_constant(window_of(space));
}

using Uniform = u64 (*)(Warp&, unsigned detail);

template <Uniform value>
void run_uniform(Warp& warp, const Op& op, Mask lanes) {
  broadcast(warp.out(op, 0), value(warp, op.mode), lanes);
}

u64 axis_of(const Dim3& size, unsigned axis) { return std::array{size.x, size.y, size.z}[axis]; }
u64 block_size(Warp& w, unsigned axis) { return axis_of(w.launch().block, axis); }
u64 grid_size(Warp& w, unsigned axis) { return axis_of(w.launch().grid, axis); }
u64 block_index(Warp& w, unsigned axis) { return axis_of(w.block().coordinates(), axis); }
u64 warp_index(Warp& w, unsigned) { return w.index(); }
u64 multiprocessor(Warp& w, unsigned) { return w.block().index() % card::multiprocessors; }
u64 clock(Warp& w, unsigned shift) { return w.read_clock() >> shift; }
u64 nanoseconds(Warp& w, unsigned) { return u64(double(w.read_clock()) * 1e6 / card::clock_khz); }
u64 grid_barrier(Warp& w, unsigned shift) { return w.launch().grid_barrier >> shift; }
u64 fixed(Warp&, unsigned value) { return value; }
u64 frame_pointer(Warp& w, unsigned) { return w.frame_pointer(); }
u64 shared_size(Warp& w, unsigned with_static) {
  return w.launch().dynamic_shared + (with_static ? w.program().shared_bytes : 0);
}

void run_thread_index(Warp& warp, const Op& op, Mask lanes) {
  assign(warp.out(op, 0), warp.thread_index(op.mode), lanes);
}

void run_lane_index(Warp& warp, const Op& op, Mask lanes) {
  for (const unsigned lane : each(lanes)) warp.out(op, 0)[lane] = lane;
}

enum LaneMask : u8 { below = 1, own = 2, above = 4 };

void run_lane_mask(Warp& warp, const Op& op, Mask lanes) {
  for (const unsigned lane : each(lanes))
    warp.out(op, 0)[lane] = (op.mode & below ? bit(lane) - 1 : 0) |
                            (op.mode & own ? bit(lane) : 0) |
                            (op.mode & above ? ~(2 * bit(lane) - 1) : 0);
}

Op op_with(Handler run, u32 mode) {
  Op op;
  op.run = run;
  op.mode = mode;
  return op;
}

}  // namespace

std::optional<Op> special_register_op(std::string_view name) {
  static const std::map<std::string_view, Handler> by_axis = {{"%tid", run_thread_index},
                                                              {"%ntid", run_uniform<block_size>},
                                                              {"%ctaid", run_uniform<block_index>},
                                                              {"%nctaid", run_uniform<grid_size>}};
  static const std::map<std::string_view, std::pair<Handler, u32>> others = {
      {"%laneid", {run_lane_index, 0}},
      {"%lanemask_eq", {run_lane_mask, own}},
      {"%lanemask_lt", {run_lane_mask, below}},
      {"%lanemask_le", {run_lane_mask, below | own}},
      {"%lanemask_gt", {run_lane_mask, above}},
      {"%lanemask_ge", {run_lane_mask, above | own}},
      {"%warpid", {run_uniform<warp_index>, 0}},
      {"%nwarpid", {run_uniform<fixed>, card::threads_per_multiprocessor / warp_size}},
      {"%smid", {run_uniform<multiprocessor>, 0}},
      {"%nsmid", {run_uniform<fixed>, card::multiprocessors}},
      {"%clock", {run_uniform<clock>, 0}},
      {"%clock_hi", {run_uniform<clock>, 32}},
      {"%clock64", {run_uniform<clock>, 0}},
      {"%globaltimer", {run_uniform<nanoseconds>, 0}},
      {"%dynamic_smem_size", {run_uniform<shared_size>, 0}},
      {"%total_smem_size", {run_uniform<shared_size>, 1}},
      // Cooperative groups find the grid's barrier through these two.
      {"%envreg1", {run_uniform<grid_barrier>, 32}},
      {"%envreg2", {run_uniform<grid_barrier>, 0}}};

  if (const auto found = others.find(name); found != others.end())
    return op_with(found->second.first, found->second.second);
  const auto found = by_axis.find(name.substr(0, name.find('.')));
  if (found == by_axis.end() || name.size() != found->first.size() + 2) return std::nullopt;
  const auto axis = u32(name.back() - 'x');
  return axis < 3 ? std::optional(op_with(found->second, axis)) : std::nullopt;
}

Op frame_pointer_op() {
  Op op = op_with(run_uniform<frame_pointer>, 0);
  op.traits = Op::helper;
  op.weight = 0;
  return op;
}

Opcodes move_opcodes() {
  return {{"mov", decode_mov}, {"cvta", decode_cvta}, {"isspacep", decode_isspacep}};
}

}  // namespace lab::sim
