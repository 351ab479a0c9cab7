// Branches, calls and ways to stop.
#include "ptx/names.hpp"
#include "simulator/instructions/lanewise.hpp"
#include "simulator/linker.hpp"
#include "simulator/observer.hpp"

namespace lab::sim {
namespace {

[[noreturn]] void stop(Warp& warp, const Op& op, Mask lanes, Hazard::Kind why, Outcome outcome) {
  warp.machine().notify(&Observer::on_hazard, Hazard{why, warp, op, lanes});
  throw Abort{outcome};
}

// The lanes whose first input is the same as the first lane's.
Mask like_first(const Warp& warp, const Op& op, Mask lanes) {
  const auto value = [&](unsigned lane) { return extend(warp.in(op, 0)[lane], op.type); };
  Mask same = 0;
  const u64 first = value(first_lane(lanes) % warp_size);
  for (const unsigned lane : each(lanes)) same |= Mask(value(lane) == first) << lane;
  return same;
}

void decode_bra(Decoder& d) {
  d.has("uni");
  d.require(d.operand(0).kind == ptx::Operand::label);
  d.op = jump_op(d.operand(0).index);
}

void run_jump_table(Warp& warp, const Op& op, Mask lanes) {
  const std::vector<u32>& table = warp.program().jump_tables[op.target];
  while (lanes != 0) {
    const Mask group = like_first(warp, op, lanes);
    const auto index = u32(warp.in(op, 0)[first_lane(lanes)]);
    if (index >= table.size()) stop(warp, op, group, Hazard::trap, Outcome::trapped);
    warp.branch(op, group, table[index]);
    lanes &= ~group;
  }
}

void decode_brx(Decoder& d) {
  d.has("uni");
  d.require(d.has("idx"));
  std::vector<u32> table;
  for (const ptx::Operand& label : d.items(1)) {
    d.require(label.kind == ptx::Operand::label);
    table.push_back(label.index);
  }
  d.input(0, b32_type);
  d.op.kind = Op::jump_table;
  d.op.type = b32_type;
  d.op.run = run_jump_table;
  d.op.target = u32(d.linker().program().jump_tables.size());
  d.linker().program().jump_tables.push_back(std::move(table));
}

void run_indirect_call(Warp& warp, const Op& op, Mask lanes) {
  const Mask group = like_first(warp, op, lanes);
  const auto found = warp.program().routine_at.find(warp.in(op, 0)[first_lane(lanes)]);
  if (found == warp.program().routine_at.end() || found->second == 0)
    stop(warp, op, group, Hazard::bad_function_pointer, Outcome::illegal_address);
  warp.call(op, group, found->second);
}

[[noreturn]] void refuse_external(const std::string& name) {
  if (name.starts_with("__cudaCDP") || name.starts_with("cudaLaunchDevice"))
    throw Unsupported("dynamic parallelism");
  throw Unsupported("the device function " + ptx::short_name(name));
}

void decode_call(Decoder& d) {
  d.has("uni");
  const ptx::Operand& callee = d.operand(d.operand(0).kind == ptx::Operand::list ? 1 : 0);
  if (callee.kind == ptx::Operand::reg) {
    d.linker().allow_indirect_calls();
    d.input(callee, b64_type);
    d.op.kind = Op::call;
    d.op.type = b64_type;
    d.op.run = run_indirect_call;
  } else if (const auto routine = d.linker().routine(callee.name)) {
    d.require(*routine != 0);
    d.op.kind = Op::call;
    d.op.target = *routine;
    d.op.run = [](Warp& warp, const Op& op, Mask lanes) { warp.call(op, lanes, op.target); };
  } else {
    d.op.run = system_call(callee.name);
    if (!d.op.run) refuse_external(callee.name);
    d.op.kind = callee.name == "__assertfail" ? Op::dead_end : Op::system;
    if (callee.name == "malloc" || callee.name == "free") d.op.traits = Op::uses_heap;
  }
}

void decode_exit(Decoder& d) {
  d.op.kind = Op::exit;
  d.op.run = [](Warp& warp, const Op&, Mask) { warp.exit(); };
}

void decode_ret(Decoder& d) {
  d.has("uni");
  if (d.linker().in_kernel()) return decode_exit(d);
  d.op.kind = Op::leave;
  d.op.run = [](Warp& warp, const Op&, Mask) { warp.leave(); };
}

void decode_trap(Decoder& d) {
  d.op.kind = Op::dead_end;
  d.op.run = [](Warp& warp, const Op& op, Mask lanes) {
    stop(warp, op, lanes, Hazard::trap, Outcome::trapped);
  };
}

void decode_nanosleep(Decoder& d) {
  d.type();
  d.op.run = [](Warp&, const Op&, Mask) {};  // The manual allows a sleep of no length.
}

}  // namespace

Op jump_op(std::uint32_t target) {
  Op op;
  op.kind = Op::branch;
  op.target = target;
  op.run = [](Warp& warp, const Op& self, Mask lanes) { warp.branch(self, lanes, self.target); };
  return op;
}

Opcodes control_opcodes() {
  return {{"bra", decode_bra},    {"brx", decode_brx},
          {"call", decode_call},  {"ret", decode_ret},
          {"exit", decode_exit},  {"trap", decode_trap},
          {"brkpt", decode_trap}, {"nanosleep", decode_nanosleep}};
}

}  // namespace lab::sim
