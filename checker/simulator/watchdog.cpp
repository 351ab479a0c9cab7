#include "simulator/watchdog.hpp"

#include <algorithm>
#include <set>

#include "simulator/cluster.hpp"
#include "simulator/instructions/lanewise.hpp"

namespace lab::sim {
namespace {

constexpr std::size_t most_bytes_hashed = std::size_t{16} << 20;

void mix(u64& hash, u64 value) { hash = std::rotl((hash ^ value) * 0x9E3779B97F4A7C15, 29); }

// 0 if there is too much of it.
u64 hash_of_memory(const Cluster& cluster, Memory& memory) {
  if (memory.bytes_in_use() > most_bytes_hashed) return 0;
  u64 hash = 0;
  const auto add = [&](const Region& region) {
    mix(hash,
        std::hash<std::string_view>{}({reinterpret_cast<const char*>(region.data), region.size}));
  };
  memory.for_each_live(add);
  for (const auto& block : cluster.blocks()) {
    std::ranges::for_each(block->shared(), add);
    for (const Warp& warp : block->warps()) add(warp.stack());
  }
  return hash | 1;
}

bool steers(const Op& op) {
  return op.kind == Op::branch || op.kind == Op::jump_table || op.kind == Op::call;
}

bool has_way_out(const Program& program, std::vector<const Op*> open) {
  std::set<const Op*> seen;
  while (!open.empty()) {
    const Op* op = open.back();
    open.pop_back();
    if (!seen.insert(op).second) continue;
    if (op->kind > Op::branch) return true;
    if (op->kind == Op::branch) open.push_back(&program.ops[op->target]);
    if (op->kind != Op::branch || op->guarded) open.push_back(op + 1);
  }
  return false;
}

}  // namespace

void Watchdog::choose_registers(const Cluster& cluster) {
  const Launch& launch = cluster.blocks().front()->launch();
  std::vector<const Op*> ran;
  ran_.assign(launch.executions.size(), false);
  for (std::size_t pc = 0; pc < executions_.size(); ++pc) {
    ran_[pc] = launch.executions[pc] != executions_[pc];
    if (ran_[pc]) ran.push_back(&launch.program->ops[pc]);
  }
  executions_ = launch.executions;

  std::set<Reg> wanted;
  deciding_.clear();
  const auto decides = [&](const Op* op) {
    return steers(*op) ||
           std::ranges::any_of(op->out, [&](Reg reg) { return wanted.contains(reg); });
  };
  has_calls_ = std::ranges::any_of(ran, &Op::routine);
  const bool writes = std::ranges::any_of(ran, [](const Op* op) {
    return op->kind > Op::load && op->kind <= Op::issue && op->kind != Op::fence;
  });
  // libcu++ reads the clock while it waits, but only to sleep for longer.
  const auto is_librarys = [&](const Op* op) {
    return !steers(*op) || launch.program->sources[op->source].in_toolkit;
  };
  const bool only_waits =
      !writes && std::ranges::all_of(ran, is_librarys) &&
      std::ranges::any_of(ran, [](const Op* op) { return op->opcode == "nanosleep"; });
  is_endless_ |= !ran.empty() && (only_waits || !has_way_out(*launch.program, ran));
  for (std::size_t before = SIZE_MAX; before != deciding_.size();) {
    before = deciding_.size();
    for (const Op*& op : ran) {
      if (!op || !decides(op)) continue;
      wanted.insert(op->in.begin(), op->in.end());
      if (op->guarded) wanted.insert(op->guard);
      deciding_.push_back(std::exchange(op, nullptr));
    }
  }
  reads_changing_memory_ = writes && (has_calls_ || std::ranges::any_of(deciding_, &Op::is_access));
}

u64 Watchdog::hash_of(const Warp& warp) const {
  if (warp.alive() == 0) return 0;
  u64 hash = 0;
  mix(hash, warp.fingerprint());
  if (has_calls_) {
    for (const Lanes& lanes : warp.registers())
      for (const u64 value : lanes) mix(hash, value);
    return hash;
  }
  // A sum keeps counting above a narrow register's own bits.
  for (const Op* op : deciding_)
    for (const Reg reg : op->out)
      for (const u64 value : warp.registers()[reg])
        mix(hash, op->kind == Op::test                            ? value & 1
                  : op->is(Op::wide_result) || op->type.size == 0 ? value
                                                                  : extend(value, op->type));
  return hash;
}

// In a loop that gets on, the first warp mostly settles it.
bool Watchdog::is_as_at_checkpoint(const Cluster& cluster) const {
  auto then = hashes_.begin();
  for (const auto& block : cluster.blocks())
    for (const Warp& warp : block->warps())
      if (hash_of(warp) != *then++) return false;
  return true;
}

// As in `for (i = 1; i != 100; i += 2)`: the low bits that no step changes differ from the end's.
bool Watchdog::misses_its_end(const Cluster& cluster) const {
  const auto is_written = [&](Reg reg) {
    return std::ranges::any_of(deciding_,
                               [&](const Op* op) { return std::ranges::count(op->out, reg) != 0; });
  };
  const auto misses_in = [&](const Warp& warp, unsigned lane) {
    const auto value = [&](Reg reg) {
      return is_constant(reg) ? warp.read(reg)[lane] : warp.registers()[reg][lane];
    };
    u64 steps = 0;
    for (const Op* op : deciding_) {
      const bool is_step = (op->opcode == "add" || op->opcode == "sub") && !op->type.is_float() &&
                           !op->guarded && op->in.size() == 2 && !is_written(op->in[1]);
      if (is_step) steps |= value(op->in[1]);
      const bool negates =
          op->opcode == "not" && op->type.kind == ptx::Type::predicate;  // With -G.
      const bool is_fine = is_step || negates || op->kind == Op::branch || op->kind == Op::copy ||
                           op->is(Op::tests_equality);
      if (!is_fine) return false;
    }
    const u64 fixed_bits = (steps & -steps) - 1;
    return std::ranges::all_of(deciding_, [&](const Op* op) {
      return op->kind != Op::test ||
             (extend(value(op->in[0]) - value(op->in[1]), op->type) & fixed_bits) != 0;
    });
  };
  for (const auto& block : cluster.blocks())
    for (const Warp& warp : block->warps())
      for (const unsigned lane : each(warp.ready_lanes()))
        if (!misses_in(warp, lane)) return false;
  return !has_calls_ && std::ranges::count(deciding_, Op::test, &Op::kind) != 0;
}

const Op& Watchdog::endless_loop(const Warp& warp) const {
  const Op* outermost = &warp.last_loop();
  if (warp.ready_lanes() == 0) return *outermost;
  const std::vector<Op>& ops = warp.program().ops;
  for (const auto& call : warp.whereabouts(first_lane(warp.ready_lanes())).calls) {
    for (std::uint32_t pc = call.pc; pc < ops.size(); ++pc) {
      const Op& op = ops[pc];
      const bool encloses = op.kind == Op::branch && op.target <= call.pc &&
                            (op.routine != outermost->routine || op.target < outermost->target);
      if (encloses && warp.launch().executions[pc] != executions_[pc]) outermost = &op;
    }
  }
  return *outermost;
}

// Brent's search for a cycle: each state is compared with that at the last power of two.
void Watchdog::watch(const Cluster& cluster, Memory& memory, u64 steps) {
  constexpr u64 steps_for_each_op_hashed = 16;
  constexpr u64 first_checkpoint = 16;
  const Launch& launch = cluster.blocks().front()->launch();
  const auto ran_nothing_new = [&] {
    for (std::size_t pc = 0; pc < ran_.size(); ++pc)
      if (!ran_[pc] && launch.executions[pc] != executions_[pc]) return false;
    return true;
  };
  // Rounds that barriers cut short are taken together, or watching would cost more than running.
  if (steps - last_watched_at_ < steps_for_each_op_hashed * deciding_.size()) return;
  last_watched_at_ = steps;
  if (rounds_++ == 0) executions_ = launch.executions;
  if (rounds_ < first_checkpoint || is_endless_) return;
  if (std::has_single_bit(rounds_)) {
    is_endless_ = rounds_ > first_checkpoint && ran_nothing_new() && misses_its_end(cluster);
    choose_registers(cluster);
    hashes_.clear();
    for (const auto& block : cluster.blocks())
      for (const Warp& warp : block->warps()) hashes_.push_back(hash_of(warp));
    memory_hash_ = reads_changing_memory_ ? hash_of_memory(cluster, memory) : 0;
  } else if (is_as_at_checkpoint(cluster) && ran_nothing_new()) {
    // Memory is compared once for each checkpoint, since that takes long.
    is_endless_ =
        !reads_changing_memory_ ||
        (memory_hash_ != 0 && std::exchange(memory_hash_, 0) == hash_of_memory(cluster, memory));
  }
}

}  // namespace lab::sim
