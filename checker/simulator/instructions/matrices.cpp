// A warp's matrix instructions: mma, wmma, ldmatrix, stmatrix and movmatrix. Those that reach
// memory are ordinary accesses of 16 bytes a lane, and a move between those lanes and the
// fragment's.
#include "protocol/diagnostic.hpp"
#include "simulator/instructions/fragments.hpp"
#include "simulator/instructions/lanewise.hpp"
#include "simulator/instructions/pieces.hpp"
#include "simulator/instructions/real.hpp"
#include "simulator/instructions/tensor_core.hpp"
#include "simulator/linker.hpp"

namespace lab::sim {
namespace {

void run_move(Warp& warp, const Op& op, Mask /*lanes*/) {
  Cells& cells = Matrices::scratch().c;
  gather(warp, op, op.matrix->c, cells);
  scatter(warp, op, op.matrix->d, cells);
}

void run_product(Warp& warp, const Op& op, Mask /*lanes*/) {
  Matrices& matrices = Matrices::scratch();
  gather(warp, op, op.matrix->a, matrices.a);
  gather(warp, op, op.matrix->b, matrices.b);
  gather(warp, op, op.matrix->c, matrices.c);
  warp.machine().notify(&Observer::on_product, warp, op);
  multiply(*op.matrix, matrices);
  scatter(warp, op, op.matrix->d, matrices.c);
}

void begin_together(Decoder& d, bool orders_memory) {
  d.require(d.has("sync"));
  d.has("aligned");
  converge(d, orders_memory);
}

// A matrix as it lies in memory, in pieces that the lanes take in turn.
class Tile {
 public:
  Tile(Decoder& d, Number number, unsigned rows, unsigned columns, bool by_columns)
      : d_(d),
        type_(type_of(number)),
        length_(by_columns ? rows : columns),
        per_piece_(std::min(length_, 16U / type_.size)),
        pieces_(rows * columns / per_piece_),
        fragment_{.number = number, .registers = turns() * per_piece_} {
    for (unsigned reg = 0; reg < fragment_.registers; ++reg) {
      registers_.push_back(d.temporary());
      for (unsigned lane = 0; lane < warp_size; ++lane) {
        const unsigned at = start_of(reg / per_piece_ * warp_size + lane) + reg % per_piece_;
        const unsigned cell = by_columns ? at % rows * columns + at / rows : at;
        fragment_.cells.push_back(u16(at < rows * columns ? cell : rows * columns));
      }
    }
  }

  const Fragment& fragment() const { return fragment_; }
  const std::vector<Reg>& registers() const { return registers_; }
  unsigned length() const { return length_; }
  unsigned turns() const { return (pieces_ + warp_size - 1) / warp_size; }
  void take_as_bits() { type_.kind = Type::bits; }

  // Each lane's address in this turn, from the matrix's and the stride between its lines.
  Reg address(unsigned turn, Reg start, Reg stride) {
    Lanes lines;
    Lanes offsets;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const u64 at = start_of(turn * warp_size + lane);
      lines[lane] = at / length_ * type_.size;
      offsets[lane] = at % length_ * type_.size;
    }
    d_.op.traits = Op::helper;
    d_.op.run = lanewise(
        [](u64 first, u32 step, u64 line, u64 offset) { return first + step * line + offset; });
    d_.inputs = {start, stride, d_.linker().constant(lines), d_.linker().constant(offsets)};
    const Reg result = d_.outputs.emplace_back(d_.temporary());
    d_.then();
    return result;
  }

  void access(Op::Kind kind, ptx::Space space, unsigned turn, Reg address) {
    Op& op = d_.op;
    op.kind = kind;
    op.space = space;
    op.type = type_;
    op.elements = u8(per_piece_);
    op.traits = Op::helper | Op::of_tile;
    op.run = kind == Op::load ? load_handler(type_) : store_handler(type_);
    if (pieces_ < warp_size) {
      Lanes takes_part{};
      std::fill_n(takes_part.begin(), pieces_, 1);
      op.guarded = true;
      op.guard = d_.linker().constant(takes_part);
    }
    d_.inputs = {address};
    const auto own = std::span(registers_).subspan(std::size_t{turn} * per_piece_, per_piece_);
    std::ranges::copy(own, std::back_inserter(kind == Op::load ? d_.outputs : d_.inputs));
    d_.then();
  }

 private:
  // A card loads narrow types as ldmatrix does: one piece from each of eight lines at a time.
  unsigned start_of(unsigned piece) const {
    if (type_.size > 2 || piece >= pieces_) return piece * per_piece_;
    const unsigned lines = pieces_ * per_piece_ / length_;
    return piece % lines * length_ + piece / lines * per_piece_;
  }

  Decoder& d_;
  Type type_;
  unsigned length_;
  unsigned per_piece_;
  unsigned pieces_;
  Fragment fragment_;
  std::vector<Reg> registers_;
};

// Between a tile and the operand's registers, which have this layout.
MatrixOp tile_move(Decoder& d, const Tile& tile, bool loads, Layout layout) {
  const Number number = tile.fragment().number;
  MatrixOp move{.rows = layout.lines, .columns = layout.length};
  (loads ? d.inputs : d.outputs) = tile.registers();
  move.c = loads ? tile.fragment() : take_inputs(d, 1, number, layout);
  move.d = loads ? take_outputs(d, 0, number, layout) : tile.fragment();
  return move;
}

// A card makes a warp's accesses all at once, so they order those of its lanes before and after.
template <class Access>
void transfer(Decoder& d, const Tile& tile, bool loads, Layout layout, Access access) {
  if (loads) access(Op::load);
  set_matrix(d, tile_move(d, tile, loads, layout), run_move);
  d.op.weight = 0;
  d.then();
  if (!loads) access(Op::store);
  converge(d, true);
}

template <bool loads>
void decode_rows(Decoder& d) {
  begin_together(d, true);
  d.require(d.has("m8n8") && d.has("b16"));
  const unsigned rows = 8 << d.one_of({"x1", "x2", "x4"});
  const ptx::Space space = d.space();
  const Reg address = d.value_of(d.operand(loads ? 1 : 0), b64_type);
  // Transposed, each row in memory is a column's share of one of the matrices.
  const bool transposes = d.has("trans");
  Tile tile(d, Number::f16, rows, 8, false);
  tile.take_as_bits();
  const Layout layout = transposes ? Layout{8, rows, 2, true} : Layout{rows, 8, 2};
  transfer(d, tile, loads, layout, [&](Op::Kind kind) { tile.access(kind, space, 0, address); });
  for (Decoder::Step& step : d.steps)
    if (step.op.matrix) step.op.type = step.op.source_type = {Type::bits, 2};
}

void decode_movmatrix(Decoder& d) {
  begin_together(d, false);
  d.require(d.has("m8n8") && d.has("trans") && d.has("b16"));
  MatrixOp move{.rows = 8, .columns = 8};
  move.c = take_inputs(d, 1, Number::f16, {8, 8, 2});
  move.d = take_outputs(d, 0, Number::f16, {8, 8, 2, true});
  set_matrix(d, std::move(move), run_move);
}

void run_check_uniform(Warp& warp, const Op& op, Mask lanes) {
  for (unsigned i = 0; i < 2; ++i) {
    const Lanes& values = warp.in(op, i);
    for (const unsigned lane : each(lanes))
      if (u32(values[lane]) != u32(values[0]))
        return warp.machine().notify(&Observer::on_misuse,
                                     Misuse{warp, op, lane, protocol::Id::tile_differs_by_lane});
  }
}

void decode_fragment_access(Decoder& d, bool loads) {
  begin_together(d, true);
  const auto role = Role(loads ? d.one_of({"a", "b", "c"}) : 2 + d.one_of({"d"}));
  const bool by_columns = d.one_of({"row", "col"}) == 1;
  const MatrixOp shape = decode_shape(d);
  d.require(shape.depth != 0 && shape.rows * shape.columns <= 256);
  const ptx::Space space = d.space();
  const Number number = decode_number(d);
  Tile tile(d, number, role == Role::b ? shape.depth : shape.rows,
            role == Role::a ? shape.depth : shape.columns, by_columns);
  const Reg start = d.value_of(d.operand(loads ? 1 : 0), b64_type);
  const Reg stride =
      d.operands() > 2 ? d.value_of(d.operand(2), b32_type) : d.linker().constant(tile.length());
  d.op.traits = Op::helper;
  d.op.weight = 0;
  d.op.run = run_check_uniform;
  d.inputs = {start, stride};
  d.then();
  transfer(d, tile, loads, layout_of(shape, role, number), [&](Op::Kind kind) {
    for (unsigned turn = 0; turn < tile.turns(); ++turn)
      tile.access(kind, space, turn, tile.address(turn, start, stride));
  });
}

void decode_warp_product(Decoder& d, bool is_wmma) {
  begin_together(d, false);
  const unsigned layouts = 2 * d.first_of({"row", "col"});
  d.require(layouts + d.first_of({"row", "col"}) == 1 || is_wmma);
  MatrixOp op = decode_shape(d);
  op.rounding = u8(decode_float_mode(d).rounding);
  const Number result = decode_number(d);
  std::array numbers{Number::f16, Number::f16, decode_number(d)};  // wmma does not name f16.
  op.saturates = d.has("satfinite");
  if (!d.finished()) numbers = {numbers[2], decode_number(d), decode_number(d)};
  d.require(op.depth != 0 && op.depth % 4 == 0 && (!op.saturates || result == Number::s32));
  op.a = take_inputs(d, 1, numbers[0], layout_of(op, Role::a, numbers[0]));
  op.b = take_inputs(d, 2, numbers[1], layout_of(op, Role::b, numbers[1]));
  op.c = take_inputs(d, 3, numbers[2], layout_of(op, Role::accumulator, numbers[2]));
  op.d = take_outputs(d, 0, result, layout_of(op, Role::accumulator, result));
  d.op.weight = std::max(1.0F, float(op.rows * op.columns) / 128);
  set_matrix(d, std::move(op), run_product);
}

void decode_wmma(Decoder& d) {
  const unsigned form = d.one_of({"load", "store", "mma"});
  form == 2 ? decode_warp_product(d, true) : decode_fragment_access(d, form == 0);
}

}  // namespace

Opcodes matrix_opcodes() {
  return {{"ldmatrix", decode_rows<true>},
          {"stmatrix", decode_rows<false>},
          {"movmatrix", decode_movmatrix},
          {"mma", [](Decoder& d) { decode_warp_product(d, false); }},
          {"wmma", decode_wmma}};
}

}  // namespace lab::sim
