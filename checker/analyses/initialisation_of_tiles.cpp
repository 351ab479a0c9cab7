// How unset values pass through asynchronous copies and matrix instructions.
#include <set>

#include "analyses/data_flow.hpp"
#include "analyses/describe.hpp"
#include "analyses/initialisation_tables.hpp"

namespace lab::analyses {
namespace {

using namespace unset;

// Calls visit(register, lane, cells) with the cells that each register of each lane holds.
template <class Visit>
void each_register(const sim::Fragment& fragment, Visit visit) {
  std::vector<unsigned> cells(fragment.per_register);
  for (unsigned reg = 0; reg < fragment.registers; ++reg) {
    for (unsigned lane = 0; lane < sim::warp_size; ++lane) {
      for (unsigned i = 0; i < cells.size(); ++i) cells[i] = fragment.cells_of(reg, i)[lane];
      visit(fragment.first + reg, lane, cells);
    }
  }
}

// A register that is set in part counts as set, as after a load.
template <class StateOf>
void set_results(const sim::Warp& warp, const sim::Op& op, StateOf state_of) {
  auto& registers = warp.shadow.get<Registers>();
  each_register(op.matrix->d, [&](unsigned reg, unsigned lane, const std::vector<unsigned>& cells) {
    State state = UINT16_MAX;
    for (const unsigned cell : cells)
      state = std::min(state, state_of(cell, registers.get(warp, op.out[reg], lane)));
    registers.set(warp, op.out[reg], lane, state);
  });
}

// Registers that a product adds to, and that nothing before it in the code writes.
struct FreshAccumulators {
  std::optional<std::map<sim::Reg, const sim::Op*>> products;
};

std::map<sim::Reg, const sim::Op*> fresh_accumulators(const sim::Program& program) {
  std::map<sim::Reg, const sim::Op*> found;
  std::set<std::pair<const sim::Op*, unsigned>> seen;
  for (const sim::Op& product : program.ops) {
    const sim::MatrixOp* matrix = product.matrix;
    if (!matrix || matrix->depth == 0 || product.routine != 0) continue;
    const sim::Reg adds = product.in[matrix->c.first - 1];
    if (matrix->by_warpgroup && sim::is_constant(adds) && program.constant(adds) == 0) continue;
    std::vector<std::pair<const sim::Op*, unsigned>> open;
    open.reserve(matrix->c.registers);
    for (unsigned i = 0; i < matrix->c.registers; ++i)
      open.emplace_back(&product, matrix->c.first + i);
    while (!open.empty()) {
      const auto [reader, input] = open.back();
      open.pop_back();
      if (sim::is_constant(reader->in[input]) || !seen.emplace(reader, input).second) continue;
      const std::vector<const sim::Op*> writers = DataFlow::of(program).writers(*reader, input);
      if (writers.empty() || writers.front() >= reader) found.emplace(reader->in[input], &product);
      for (const sim::Op* writer : writers)
        if (writer->opcode == "mov")
          for (unsigned i = 0; i < writer->in.size(); ++i) open.emplace_back(writer, i);
    }
  }
  return found;
}

}  // namespace

void Initialisation::unset_accumulators(const sim::Warp& warp) {
  auto& products = warp.program().shadow.get<FreshAccumulators>().products;
  if (!products) products = fresh_accumulators(warp.program());
  for (const auto& [reg, product] : *products) {
    const State state = origin(*product, false, [&, op = product] {
      return Diagnostic{.id = Id::unset_accumulator,
                        .arguments = {{"who", subject(warp, 0)}},
                        .sites = {site_of(warp, *op)}};
    });
    for (unsigned lane = 0; lane < sim::warp_size; ++lane)
      warp.shadow.get<Registers>().set(warp, reg, lane, state);
  }
}

// A spare row of A spoils only that row of the result, and a spare column of B only that column.
void Initialisation::follow_matrix(const sim::Warp& warp, const sim::Op& op) {
  const sim::MatrixOp& matrix = *op.matrix;
  auto& registers = warp.shadow.get<Registers>();
  const bool adds = !matrix.by_warpgroup || (warp.in(op, matrix.c.first - 1)[0] & 1);
  if (std::ranges::all_of(adds ? op.in : op.in.first(matrix.c.first),
                          [&](sim::Reg reg) { return registers.is_defined(warp, reg); })) {
    for (const sim::Reg reg : op.out) registers.define(warp, reg);
    if (!adds) registers.clear_if_defined();
    return;
  }
  const auto gather = [&](const sim::Fragment& fragment, auto note) {
    each_register(fragment, [&](unsigned reg, unsigned lane, const std::vector<unsigned>& cells) {
      for (const unsigned cell : cells) note(cell, registers.get(warp, op.in[reg], lane));
    });
  };
  const unsigned size = matrix.rows * matrix.columns;
  std::vector<State> cells(size + 1, defined);
  std::vector<State> rows(matrix.rows + 1, defined);
  std::vector<State> columns(matrix.columns, defined);
  const auto spoil = [](State& line, State state) { line = std::max(line, state); };
  gather(matrix.a, [&](unsigned cell, State state) { spoil(rows[cell / matrix.depth], state); });
  gather(matrix.b,
         [&](unsigned cell, State state) { spoil(columns[cell % matrix.columns], state); });
  if (adds) gather(matrix.c, [&](unsigned cell, State state) { cells[cell] = state; });
  cells[size] = defined;
  set_results(warp, op, [&](unsigned cell, State /*old*/) {
    return std::max({cells[cell], rows[cell / matrix.columns], columns[cell % matrix.columns]});
  });
}

State Initialisation::unset_piece(const sim::Access& access, const Region& region, unsigned lane,
                                  std::size_t offset, State state) {
  if (state != unwritten) return state;
  const sim::Op& op = access.op;
  return origin(op, false, [&] {
    Diagnostic diagnostic{
        .id = Id::uninitialized,
        .advice =
            region.kind == Region::shared ? advice_on_shared(access.warp.program()) : Advice::usual,
        .arguments = {{"who", subject(access.warp, access.thread_lane(lane))},
                      {"verb", op.opcode == "wgmma" ? verb(op) : "starts a copy that reads"},
                      {"memory", memory_name(region)}},
        .sites = {site_of(access.warp, op)},
        .element = element_of(access.warp, op, region, std::int64_t(offset))};
    add_origin(diagnostic, region);
    return diagnostic;
  });
}

void Initialisation::copy_pieces(const sim::Access& access) {
  constexpr std::size_t word = 8;  // Padding shares one with a member.
  const sim::AsyncAccess& async = *access.async;
  const Region& to = access.region;
  const Region* from = async.source;
  const State* source = nullptr;
  if (from && !from->shadow.get<Bytes>().all_defined(*from))
    source = from->shadow.get<Bytes>().states(*from);
  auto& bytes = to.shadow.get<Bytes>();
  State* target = bytes.all_defined(to) ? nullptr : bytes.states(to);
  const bool is_result =
      to.is_global() && !access.warp.program().sources[access.op.source].in_library;

  for (const unsigned lane : sim::each(access.lanes)) {
    State* piece = target ? target + access.offsets[lane] : nullptr;
    if (piece && access.op.kind == sim::Op::atomic &&
        std::count(piece, piece + access.op.bytes(), defined) == 0)
      use(unset_piece(access, to, lane, access.offsets[lane], *piece));
    if (piece) std::fill_n(piece, access.op.bytes(), defined);
    const std::size_t start = async.source_offsets[lane];
    const std::size_t count = async.source_bytes[lane];
    if (!source || count == 0 || all_are(source + start, count, defined)) continue;
    for (std::size_t at = 0; at < count; ++at) {
      const State state = source[start + at];
      if (state == defined) continue;
      const State* first = source + start + at / word * word;
      if (!is_result && piece)
        piece[at] = unset_piece(access, *from, lane, start + at, state);
      else if (is_result &&
               std::count(first, std::min(first + word, source + start + count), defined) == 0)
        use(unset_piece(access, *from, lane, start + at, state));
    }
  }
}

void Initialisation::start_work(const sim::Access& access) {
  if (access.op.kind != sim::Op::load) return copy_pieces(access);
  const sim::AsyncAccess& async = *access.async;
  const sim::Op& product = *async.work->op;
  if (!product.matrix) return;
  const State* states = access.region.shadow.get<Bytes>().states(access.region);
  const unsigned columns = product.matrix->columns;
  std::vector<State> lines;
  for (const unsigned lane : sim::each(access.lanes)) {
    const std::size_t start = access.offsets[lane];
    if (all_are(states + start, sim::AsyncWork::piece_bytes, defined)) continue;
    lines.resize(std::max(columns, product.matrix->rows), defined);
    for (unsigned at = 0; at < sim::AsyncWork::piece_bytes; ++at) {
      State& line = lines[async.first_line[lane] + at * async.lines / sim::AsyncWork::piece_bytes];
      line =
          std::max(line, unset_piece(access, access.region, lane, start + at, states[start + at]));
    }
  }
  if (!lines.empty())
    set_results(access.warp, product, [&](unsigned cell, State old) {
      return std::max(old, lines[async.is_b ? cell % columns : cell / columns]);
    });
}

}  // namespace lab::analyses
