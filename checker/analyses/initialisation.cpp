#include "analyses/initialisation.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "analyses/data_flow.hpp"
#include "analyses/describe.hpp"
#include "analyses/initialisation_tables.hpp"

namespace lab::analyses {
namespace {

using sim::Access;
using sim::Op;
using sim::Region;
using namespace unset;

// Calls visit(states, count) on the bytes that an access covers, in as few pieces as it can.
template <class Visit>
void each_piece(const Access& access, State* states, Visit visit) {
  access.each_run([&](std::size_t offset, std::size_t bytes) {
    if (bytes == 4)  // The usual size gets a loop that the compiler can unroll.
      visit(states + offset, 4);
    else
      visit(states + offset, bytes);
  });
}

// The value of a first or second input that fixes the result, whatever the other holds.
std::optional<std::uint64_t> absorbing_value(const Op& op) {
  if (op.type.is_float()) return std::nullopt;
  if (op.opcode == "or") return ~std::uint64_t{0};
  if (op.opcode == "and" || op.opcode == "mul" || op.opcode == "mad") return 0;
  return std::nullopt;
}

bool are_equal(const Op& op, std::uint64_t a, std::uint64_t b) {
  const unsigned bits = op.type.kind == ptx::Type::predicate ? 1 : 8 * op.type.size;
  return (a ^ b) << (64 - bits) == 0;
}

std::span<const Op> around(const sim::Program& program, const Op& op, std::ptrdiff_t before,
                           std::ptrdiff_t after) {
  const std::ptrdiff_t pc = &op - program.ops.data();
  return {&op - std::min(before, pc), &op + std::min(after + 1, std::ssize(program.ops) - pc)};
}

// A load of a word that is stored again with a bit field changed.
bool merges_field(const sim::Program& program, const Op& load) {
  const std::span<const Op> next = around(program, load, 0, 7);
  const auto clears = std::ranges::find_if(next, [&](const Op& op) {
    return op.opcode == "and" && op.in[0] == load.out[0] && sim::is_constant(op.in[1]);
  });
  return std::any_of(clears, next.end(), [&](const Op& op) {
    return op.kind == Op::store && op.in[0] == load.in[0] && op.offset == load.offset;
  });
}

// A load of one of several neighbouring parts, which are only stored again.
bool copies_struct(const sim::Program& program, const Op& load) {
  const auto is_neighbour = [&](const Op& op) {
    return op.kind == Op::load && op.in[0] == load.in[0] && op.offset != load.offset;
  };
  const auto is_stored = [](const Use& use) {
    return use.op->kind == Op::store && !use.is_address();
  };
  return (load.elements > 1 || std::ranges::any_of(around(program, load, 4, 4), is_neighbour)) &&
         std::ranges::all_of(DataFlow::of(program).uses(load), is_stored);
}

Advice unwritten_advice(const sim::Program& program, const Region& region, std::size_t offset) {
  if (region.kind == Region::shared) return advice_on_shared(program);
  if (region.pitch == region.row_bytes) return Advice::usual;
  return offset % region.pitch >= region.row_bytes ? Advice::pitch_ignored : Advice::pitched_rows;
}

Diagnostic nothing_to_copy(const sim::Transfer& transfer) {
  Diagnostic diagnostic{.id = Id::nothing_to_copy,
                        .sites = {{.addresses = transfer.called_at}},
                        .element = protocol::Element{transfer.from->name}};
  add_origin(diagnostic, *transfer.from);
  return diagnostic;
}

}  // namespace

void Initialisation::forget(const Region& region) { region.shadow.get<Bytes>() = {}; }

bool Initialisation::is_set(const Region& region, std::size_t offset, std::size_t bytes) {
  auto& known = region.shadow.get<Bytes>();
  if (known.all_defined(region)) return true;
  const State* states = known.states(region) + offset;
  return std::find(states, states + bytes, defined) != states + bytes;
}

sim::Mask Initialisation::set_lanes(const sim::Warp& warp, sim::Reg reg) {
  const auto& registers = warp.shadow.get<Registers>();
  if (registers.is_defined(warp, reg)) return sim::all_lanes;
  sim::Mask lanes = 0;
  for (unsigned lane = 0; lane < sim::warp_size; ++lane)
    if (registers.get(warp, reg, lane) == defined) lanes |= sim::bit(lane);
  return lanes;
}

void Initialisation::use(State state) {
  if (state < first_origin) return;
  const Origin& origin = origins_[state - first_origin];
  if (diagnostics_.first(origin.op, this)) diagnostics_.add(origin.diagnostic);
}

void Initialisation::on_block_start(const sim::Block& block) {
  const auto wipe = [](const Region& region) {
    if (region.is_static) return region.shadow.get<Bytes>().define_all();
    if (region.size != 0)
      sim::fill_pages(reinterpret_cast<std::byte*>(region.shadow.get<Bytes>().states(region)),
                      region.size * sizeof(State), unwritten);
  };
  std::ranges::for_each(block.shared(), wipe);
  for (const sim::Warp& warp : block.warps()) {
    wipe(warp.stack());
    warp.shadow.get<Registers>().clear();
    if (!warp.program().matrices.empty()) unset_accumulators(warp);
  }
}

State Initialisation::load(const Access& access, unsigned lane, std::size_t offset,
                           const State* bytes) {
  const Op& op = access.op;
  // A value that is defined in part is taken for a struct with padding.
  const auto written = std::size_t(std::count(bytes, bytes + op.type.size, defined));
  if (op.kind == Op::atomic ? written == op.type.size : written != 0) return defined;
  if (const State state = *std::max_element(bytes, bytes + op.type.size); state >= first_origin)
    return state;

  const Region& region = access.region;
  // Padding shares its eight bytes with a member.
  const State* word = bytes - offset % 8;
  const State* word_end = word + std::min<std::size_t>(8, region.size - offset / 8 * 8);
  const sim::Program& program = access.warp.program();
  if (op.kind == Op::load &&
      (merges_field(program, op) ||
       (std::find(word, word_end, defined) != word_end && copies_struct(program, op))))
    return defined;

  const bool harmless = program.sources[op.source].in_library && !region.is_global();
  return origin(op, harmless, [&] {
    Diagnostic diagnostic{
        .id = region.kind == Region::local ? Id::uninitialized_local : Id::uninitialized,
        .advice = unwritten_advice(program, region, offset),
        .arguments = {{"who", subject(access.warp, lane)},
                      {"verb", verb(op.kind)},
                      {"memory", memory_name(region)},
                      {"pitch", std::to_string(region.pitch)},
                      {"row_bytes", std::to_string(region.row_bytes)}},
        .sites = {site_of(access.warp, op)},
        .element = element_of(access.warp, op, region, std::int64_t(offset))};
    add_origin(diagnostic, region);
    return diagnostic;
  });
}

void Initialisation::store(const Access& access, std::size_t offset, State value) {
  const Region& region = access.region;
  // Thrust and CUB may park rubbish in their own storage, so there it is followed further.
  const bool in_library = access.warp.program().sources[access.op.source].in_library;
  if (region.is_global() && (!in_library || region.host_can_read()))
    use(std::exchange(value, defined));
  auto& bytes = region.shadow.get<Bytes>();
  if (value != defined || !bytes.all_defined(region))
    std::fill_n(bytes.states(region) + offset, access.op.type.size, value);
}

void Initialisation::on_access(const Access& access) {
  if (access.async) return start_work(access);
  const Op& op = access.op;
  const sim::Warp& warp = access.warp;
  auto& bytes = access.region.shadow.get<Bytes>();
  if (op.kind == Op::load && bytes.all_defined(access.region)) return;
  auto& registers = warp.shadow.get<Registers>();
  State* states = bytes.all_defined(access.region) ? nullptr : bytes.states(access.region);

  bool reads_defined = true;
  if (states && op.kind != Op::store)
    each_piece(access, states,
               [&](State* at, std::size_t count) { reads_defined &= all_are(at, count, defined); });
  if (reads_defined && (op.kind == Op::load || registers.clean())) {
    if (states && op.kind == Op::store)
      each_piece(access, states,
                 [](State* at, std::size_t count) { std::fill_n(at, count, defined); });
    return;
  }

  for (const unsigned lane : sim::each(access.lanes)) {
    for (unsigned i = 0; i < op.elements; ++i) {
      const std::size_t offset = access.offsets[lane] + std::size_t{i} * op.type.size;
      const State old =
          states && op.kind != Op::store ? load(access, lane, offset, states + offset) : defined;
      if (op.kind != Op::load) {
        const State value = registers.get(warp, op.in[1 + i], lane);
        store(access, offset, op.update == sim::Update::exchange ? value : std::max(value, old));
      }
      if (i < op.out.size()) registers.set(warp, op.out[i], lane, old);
    }
  }
}

void Initialisation::on_exchange(const sim::Exchange& exchange) {
  const Op& op = exchange.op;
  const sim::Warp& warp = exchange.warp;
  const sim::Collective& collective = exchange.collective;
  auto& registers = warp.shadow.get<Registers>();
  if (registers.clean() && (!collective.shuffled || collective.lanes == sim::all_lanes)) return;

  const auto absent = [&](unsigned lane) {
    return origin(op, false, [&] {
      return Diagnostic{.id = Id::shuffle_from_absent_lane,
                        .arguments = {{"who", subject(warp, lane)},
                                      {"lane", std::to_string(collective.source[lane])}},
                        .sites = {site_of(warp, op)}};
    });
  };
  Registers::Row results{};
  for (const unsigned lane : sim::each(exchange.lanes)) {
    const sim::Mask sources =
        collective.shuffled ? sim::bit(collective.source[lane]) : collective.group(lane);
    results[lane] = (sources & collective.lanes) == 0 ? absent(lane) : defined;
    for (const unsigned source : sim::each(sources & collective.lanes))
      results[lane] = std::max(results[lane], registers.get(warp, op.in[0], source));
  }
  for (const unsigned lane : sim::each(exchange.lanes))
    for (unsigned i = 0; i < op.out.size(); ++i)
      registers.set(warp, op.out[i], lane, i == 0 ? results[lane] : defined);
}

void Initialisation::on_step(const sim::Warp& warp, const Op& op, sim::Mask lanes) {
  auto& registers = warp.shadow.get<Registers>();
  if (registers.clean()) return;  // Another observer is tracing it.
  if (op.matrix) return follow_matrix(warp, op);
  const auto is_defined = [&](sim::Reg reg) { return registers.is_defined(warp, reg); };
  if (std::ranges::all_of(op.in, is_defined) && std::ranges::all_of(op.out, is_defined) &&
      (!op.guarded || is_defined(op.guard)))
    return;
  const bool first_input_decides = op.kind == Op::jump_table || op.is_access();
  const std::optional<std::uint64_t> absorbing = absorbing_value(op);
  if (!first_input_decides && !op.guarded && !absorbing && op.kind != Op::select &&
      op.kind != Op::collective)
    return registers.pass_on(warp, op, lanes);
  const auto matters = [&](State state) {
    return state >= first_origin && !origins_[state - first_origin].harmless;
  };
  const auto decide_by = [&](State state) {
    if (matters(state)) use(state);
  };
  for (const unsigned lane : sim::each(lanes)) {
    const auto input = [&](unsigned i) { return registers.get(warp, op.in[i], lane); };
    if (op.guarded) {
      decide_by(registers.get(warp, op.guard, lane));
      if (bool(warp.read(op.guard)[lane] & 1) == op.guard_negated) continue;
    }
    if (first_input_decides) decide_by(input(0));
    if (op.kind == Op::collective) continue;
    State result = defined;
    if (op.kind == Op::select) {
      result = input(warp.in(op, 2)[lane] & 1 ? 0 : 1);
      if (matters(input(2))) result = std::max(result, input(2));
    } else if (!first_input_decides) {
      const auto absorbs = [&](unsigned i) {
        return absorbing && input(i) == defined && are_equal(op, warp.in(op, i)[lane], *absorbing);
      };
      for (unsigned i = 0; i < op.in.size(); ++i) result = std::max(result, input(i));
      if (result != defined && op.in.size() > 1 && (absorbs(0) || absorbs(1)))
        result = op.in.size() > 2 ? input(2) : defined;
    }
    for (const unsigned out : op.out) registers.set(warp, out, lane, result);
  }
}

// A function's printfs share one buffer, which each fills anew. So a value is used up by printing.
void Initialisation::on_printed(const sim::Printed& printed) {
  const Region& stack = printed.warp.stack();
  if (printed.bytes != 0) {
    State* value = stack.shadow.get<Bytes>().states(stack) + printed.offset;
    const bool is_given = !all_are(value, printed.bytes, unwritten);
    std::fill_n(value, printed.bytes, unwritten);
    if (is_given) return;
  }
  if (diagnostics_.first(&printed.op, this))
    diagnostics_.add(
        {.id = Id::missing_printf_value,
         .advice = printed.conversion[1] == ' ' ? Advice::percent_sign : Advice::usual,
         .arguments = {{"who", subject(printed.warp, printed.lane)}, {"text", printed.conversion}},
         .sites = {site_of(printed.warp, printed.op)}});
}

void Initialisation::on_supplied(const Region& region, std::size_t offset, std::size_t bytes) {
  std::fill_n(region.shadow.get<Bytes>().states(region) + offset, bytes, defined);
}

void Initialisation::on_transfer(const sim::Transfer& transfer) {
  const State* source = nullptr;
  if (transfer.from)
    if (auto& bytes = transfer.from->shadow.get<Bytes>(); !bytes.all_defined(*transfer.from))
      source = bytes.states(*transfer.from) + transfer.from_offset;
  if (!transfer.to || transfer.to->host_can_read()) {
    if (!source) return;
    std::for_each_n(source, transfer.bytes, [&](State state) { use(state); });
    // Copying back more than was written is common and harmless; copying back nothing else is not.
    const bool untouched = transfer.from_offset == 0 && !transfer.called_at.empty() &&
                           std::all_of(source, source + transfer.from->size,
                                       [](State state) { return state == unwritten; });
    if (untouched && diagnostics_.first(transfer.from, this))
      diagnostics_.add(nothing_to_copy(transfer));
    return;
  }
  auto& bytes = transfer.to->shadow.get<Bytes>();
  if (source)
    std::memmove(bytes.states(*transfer.to) + transfer.to_offset, source,
                 transfer.bytes * sizeof(State));
  else if (transfer.bytes == transfer.to->size)
    bytes.define_all();
  else if (!bytes.all_defined(*transfer.to))
    std::fill_n(bytes.states(*transfer.to) + transfer.to_offset, transfer.bytes, defined);
}

}  // namespace lab::analyses
