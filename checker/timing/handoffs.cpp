#include "timing/handoffs.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include "timing/contention.hpp"
#include "timing/stalls.hpp"

namespace lab::timing {
namespace {

constexpr unsigned word_bits = 14;

struct Polls {
  std::vector<bool> by_op;
  bool any = false;
};

bool only_reads(const sim::Program& program, const sim::Op& op) {
  return op.kind == sim::Op::load ||
         ((op.update == sim::Update::add || op.update == sim::Update::bit_or) &&
          sim::is_constant(op.in[1]) && program.constant(op.in[1]) == 0);
}

// Whether each turn of its loop takes the address from the data, as in following a graph's edges.
bool is_gather(const sim::Program& program, const MachineCode& code, std::size_t pc) {
  std::set<sim::Reg> loaded;
  for (std::size_t at = 0; at < pc; ++at) {
    const sim::Op& op = program.ops[at];
    if (code.nesting(at).depth == 0 || code.nesting(at).header != code.nesting(pc).header) continue;
    if ((op.kind == sim::Op::load && op.space == ptx::Space::global && !op.is_strong()) ||
        std::ranges::any_of(op.in, [&](sim::Reg reg) { return loaded.contains(reg); }))
      loaded.insert(op.out.begin(), op.out.end());
  }
  return loaded.contains(program.ops[pc].in[0]);
}

// A strong read in a loop, on which a branch soon depends. Taking a ticket is no wait.
bool is_poll(const sim::Program& program, const MachineCode& code, std::size_t pc) {
  constexpr std::size_t soon = 48;
  const sim::Op& op = program.ops[pc];
  if (!op.is_visible_access() || !op.is_strong() || op.out.empty() ||
      op.space == ptx::Space::shared || code.nesting(pc).depth == 0)
    return false;
  if (!only_reads(program, op) && op.update != sim::Update::exchange &&
      op.update != sim::Update::compare_and_swap)
    return false;
  if (only_reads(program, op) && is_gather(program, code, pc)) return false;
  std::set<sim::Reg> derived(op.out.begin(), op.out.end());
  for (std::size_t at = pc + 1; at < std::min(pc + soon, program.ops.size()); ++at) {
    const sim::Op& next = program.ops[at];
    if (next.kind == sim::Op::branch && next.guarded && derived.contains(next.guard)) return true;
    if (std::ranges::any_of(next.in, [&](sim::Reg reg) { return derived.contains(reg); }))
      derived.insert(next.out.begin(), next.out.end());
  }
  return false;
}

bool changes(const sim::Access& access, unsigned lane) {
  const sim::Op& op = access.op;
  if (op.kind != sim::Op::atomic) return op.kind == sim::Op::store;
  const bool holds_operand = std::memcmp(access.region.data + access.offsets[lane],
                                         &access.warp.in(op, 1)[lane], op.type.size) == 0;
  if (op.update == sim::Update::compare_and_swap) return holds_operand;
  return op.update == sim::Update::exchange ? !holds_operand
                                            : !only_reads(access.warp.program(), op);
}

}  // namespace

struct Handoffs::OfBlock {
  Chain late;  // How long after the launch's start its clock began, at the least.
  bool has_polled = false;
  bool has_published = false;   // Before that.
  sim::Address counted_at = 0;  // To wait there is to wait for all, at a barrier, not for one.
  std::optional<double> looked_back_at;
};

struct Handoffs::OfWarp {
  const sim::Op* op = nullptr;
  std::uint64_t seen = 0;
  sim::Cycles cycles;
};

void Handoffs::start_launch(const sim::Program& program, const MachineCode& code) {
  auto& polls = program.shadow.get<Polls>();
  for (std::size_t pc = polls.by_op.size(); pc < program.ops.size(); ++pc) {
    polls.by_op.push_back(is_poll(program, code, pc));
    polls.any |= polls.by_op.back();
  }
  polls_ = &polls.by_op;
  words_.resize(polls.any ? 1 << word_bits : 0);
  spins_.assign(polls.any ? program.ops.size() : 0, 0);
  ++launches_;
  result_ = {};
}

void Handoffs::start_block(const sim::Block& block) {
  block.shadow.get<OfBlock>() = {};
  for (const sim::Warp& warp : block.warps()) warp.shadow.get<OfWarp>() = {};
}

Handoffs::Word& Handoffs::word_at(sim::Address address) {
  Word& word = words_[address * 0x9E3779B97F4A7C15 >> (64 - word_bits)];
  if (word.address != address || word.launch != launches_) word = {address, launches_};
  return word;
}

void Handoffs::on_strong_access(const sim::Access& access, const protocol::CardModel& card) {
  const bool polls = (*polls_)[access.warp.pc(access.op)];
  if (polls && only_reads(access.warp.program(), access.op)) return poll(access, card);
  std::set<std::uint64_t> changed;  // Of the lanes that try for one word, only one succeeds.
  for (const unsigned lane : sim::each(access.lanes))
    if (changes(access, lane) && changed.insert(access.offsets[lane]).second)
      polls ? compete(access, lane) : write(access, lane);
}

void Handoffs::poll(const sim::Access& access, const protocol::CardModel& card) {
  const sim::Warp& warp = access.warp;
  auto& block = warp.block().shadow.get<OfBlock>();
  auto& last = warp.shadow.get<OfWarp>();
  // A flag's latency runs until the poll's result is there, so the wait for that is part of it.
  const double waited = warp.launch().op_cycles[warp.pc(access.op)].waiting;
  const double read_at = warp.cycles().total() + std::max(nominal_latency - waited, 0.0);
  std::uint64_t seen = 0;
  std::set<std::uint64_t> partials;
  for (const unsigned lane : sim::each(access.lanes)) {
    const sim::Address address = access.region.base + access.offsets[lane];
    const Word& word = word_at(address);
    seen = seen * 31 + address;
    if (!word.block || word.block == warp.block().index() || address == block.counted_at) continue;
    if (word.had_partial) {
      partials.insert(*word.block);
    } else if (const double late = word.chain.cycles + card.flag_latency - read_at;
               late > block.late.cycles) {
      block.late = {late, word.chain.links + 1};
      result_.op = warp.pc(access.op);
    }
  }
  if (last.op == &access.op && last.seen == seen) {
    warp.cycles() = last.cycles;
    ++spins_[warp.pc(access.op)];
  } else if (access.region.base + access.first_offset() == block.counted_at) {
    ++result_.meetings;
    result_.op = warp.pc(access.op);
  }
  last = {&access.op, seen, warp.cycles()};
  block.has_polled = true;
  if (partials.empty()) return;
  result_.window = std::max(result_.window, double(partials.size()));
  result_.op = warp.pc(access.op);
  if (!block.looked_back_at) block.looked_back_at = warp.cycles().total();
}

// Threads win such a word in any order, so only the number of turns at each one counts.
void Handoffs::compete(const sim::Access& access, unsigned lane) {
  const sim::Address address = access.region.base + access.offsets[lane];
  const double in_slice = ++word_at(address / slice_bytes).turns;
  Word& word = word_at(address);
  word.taken_at = access.warp.cycles().total();
  if (++word.turns < result_.turns) return;
  result_.turns = word.turns;
  result_.turns_nearby = std::max(in_slice - word.turns, 0.0);
  result_.held_cycles = word.held_cycles;
  result_.op = access.warp.pc(access.op);
}

void Handoffs::write(const sim::Access& access, unsigned lane) {
  const sim::Op& op = access.op;
  const sim::Address address = access.region.base + access.offsets[lane];
  const double now = access.warp.cycles().total();
  Word& word = word_at(address);
  if (const auto taken_at = std::exchange(word.taken_at, std::nullopt)) {
    word.held_cycles += std::max(now - *taken_at, 1.0);
    return;
  }
  auto& block = access.warp.block().shadow.get<OfBlock>();
  const bool is_count = op.kind == sim::Op::atomic && op.update != sim::Update::exchange;
  block.has_published |= !block.has_polled && !is_count;
  if (is_count) block.counted_at = address;
  if (const auto start = std::exchange(block.looked_back_at, std::nullopt)) {
    ++result_.look_backs;
    result_.look_back_cycles += now - *start;
  }
  word.block = access.warp.block().index();
  word.chain = {block.late.cycles + now, block.late.links};
  word.had_partial = block.has_published && !is_count;
  access.warp.shadow.get<OfWarp>().seen = 0;
  if (word.chain.links == 0 || word.chain.cycles <= result_.chain_cycles) return;
  result_.chain_cycles = word.chain.cycles;
  result_.chain_links = word.chain.links;
}

void Handoffs::leave_out_spinning(std::span<double> executions, const MachineCode& code) const {
  for (std::size_t poll = 0; poll < spins_.size(); ++poll) {
    if (spins_[poll] == 0) continue;
    const double kept = std::max(0.0, 1 - spins_[poll] / executions[poll]);
    for (std::size_t pc = 0; pc < executions.size(); ++pc)
      if (code.nesting(pc).header == code.nesting(poll).header) executions[pc] *= kept;
  }
}

}  // namespace lab::timing
