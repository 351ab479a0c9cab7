#include "analyses/accumulators.hpp"

#include "analyses/describe.hpp"

namespace lab::analyses {
namespace {

struct BusyRegisters {
  struct Owner {
    const sim::Op* product = nullptr;
    std::int64_t number = -1;  // Among the warp's products.
    bool is_result = false;
  };

  Owner& operator[](std::size_t row) {
    if (row >= owners.size()) owners.resize(row + 1);
    return owners[row];
  }

  Owner busy(const sim::Warp& warp, sim::Reg reg) const {
    const std::size_t row = std::size_t{warp.register_base()} + reg;
    return row < owners.size() && owners[row].number > awaited ? owners[row] : Owner{};
  }

  std::vector<Owner> owners;
  std::int64_t started = -1;
  std::int64_t awaited = -1;
  const sim::Op* wait = nullptr;  // The latest,
  std::int64_t started_before_wait = -1;
  std::int64_t committed_before_wait = -1;
};

}  // namespace

void Accumulators::on_block_start(const sim::Block& block) {
  if (has_products_)
    for (const sim::Warp& warp : block.warps()) warp.shadow.get<BusyRegisters>() = {};
}

void Accumulators::on_completion(const sim::Completion& completion) {
  if (completion.work.kind != sim::AsyncWork::product) return;
  const sim::Warp& warp = *completion.work.warp;
  const sim::Op& op = *completion.work.op;
  auto& registers = warp.shadow.get<BusyRegisters>();
  registers.started = completion.phase;
  for (const sim::Reg reg : op.in.first(op.matrix->a.registers))
    if (!sim::is_constant(reg))
      registers[warp.register_base() + reg] = {&op, completion.phase, false};
  for (const sim::Reg reg : op.out)
    registers[warp.register_base() + reg] = {&op, completion.phase, true};
  warp.trace();
}

void Accumulators::on_signal(const sim::Signal& signal) {
  if (signal.op.opcode != "wgmma") return;
  auto& registers = signal.warp.shadow.get<BusyRegisters>();
  const auto& groups = signal.warp.async.product_groups;
  registers.awaited = std::max(registers.awaited, signal.phase);
  registers.wait = &signal.op;
  registers.started_before_wait = registers.started;
  registers.committed_before_wait = groups.empty() ? registers.awaited : groups.back() - 1;
}

void Accumulators::check(const sim::Warp& warp, const sim::Op& op, sim::Mask lanes,
                         std::span<const sim::Reg> registers, bool writes) {
  const auto& all = warp.shadow.get<BusyRegisters>();
  for (const sim::Reg reg : registers) {
    const BusyRegisters::Owner owner = all.busy(warp, reg);
    if (!owner.product || !(owner.is_result || writes)) continue;
    const sim::Program& program = warp.program();
    if (!diagnostics_.first(&program.sources[op.source], &program.sources[owner.product->source],
                            2))
      continue;
    Diagnostic diagnostic{.id = owner.is_result ? Id::accumulator_in_flight : Id::operand_in_flight,
                          .arguments = {{"who", subject(warp, sim::first_lane(lanes))}},
                          .sites = {site_of(warp, op, writes ? "writes" : "uses it"),
                                    site_of(warp, *owner.product, "starts the wgmma")}};
    if (owner.number <= all.started_before_wait) {
      diagnostic.advice = owner.number > all.committed_before_wait ? Advice::product_not_committed
                                                                   : Advice::too_few_product_groups;
      diagnostic.arguments["left"] = std::to_string(all.wait->offset);
      diagnostic.sites.push_back(site_of(warp, *all.wait, "waits for too little"));
    }
    diagnostics_.add(diagnostic);
  }
}

void Accumulators::on_step(const sim::Warp& warp, const sim::Op& op, sim::Mask lanes) {
  if (!has_products_) return mute();
  auto& registers = warp.shadow.get<BusyRegisters>();
  if (op.guarded)
    lanes &= sim::true_lanes(warp.read(op.guard)) ^ (op.guard_negated ? sim::all_lanes : 0);
  if (registers.started <= registers.awaited || lanes == 0 || op.kind == sim::Op::store) return;
  if (op.opcode == "mov") {
    BusyRegisters::Owner moved;
    for (const sim::Reg reg : op.in)
      if (const BusyRegisters::Owner owner = registers.busy(warp, reg); owner.is_result)
        moved = owner;
    for (const sim::Reg reg : op.out) registers[warp.register_base() + reg] = moved;
    return;
  }
  // One wgmma may add to what another is still adding to.
  if (op.matrix && op.matrix->by_warpgroup)
    return check(warp, op, lanes, op.in.first(op.matrix->a.registers), false);
  check(warp, op, lanes, op.in, false);
  if (op.kind != sim::Op::load) check(warp, op, lanes, op.out, true);
}

// With -G, every variable goes through local memory.
void Accumulators::on_access(const sim::Access& access) {
  if (!has_products_) return mute();
  if (access.async || access.region.kind == sim::Region::local) return;
  check(access.warp, access.op, access.lanes, access.op.in, false);
  check(access.warp, access.op, access.lanes, access.op.out, true);
}

}  // namespace lab::analyses
