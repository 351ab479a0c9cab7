#include "simulator/instructions/fragments.hpp"

#include <charconv>

#include "simulator/linker.hpp"

namespace lab::sim {
namespace {

unsigned elements_per_register(Number number) { return std::max(32 / bits_of(number), 1U); }

std::vector<ptx::Operand> registers_for(const Decoder& d, std::size_t operand, Number number,
                                        Layout layout) {
  std::vector<ptx::Operand> items = d.items(operand);
  const std::size_t elements = items.size() * elements_per_register(number) * warp_size;
  const std::size_t cells = std::size_t{layout.lines} * layout.length;
  d.require(elements == cells ||
            (number == Number::f16 && items.size() == 8 && elements % cells == 0));
  d.require(layout.length % (4 * layout.run) == 0 && (layout.lines == 8 || layout.lines % 16 == 0));
  return items;
}

}  // namespace

MatrixOp decode_shape(Decoder& d) {
  MatrixOp shape;
  for (const auto& [prefix, rows] :
       {std::pair{"m8n", 8U}, {"m16n", 16U}, {"m32n", 32U}, {"m64n", 64U}}) {
    const std::optional<std::string_view> rest = d.take_prefixed(prefix);
    if (!rest) continue;
    const char* last = rest->data() + rest->size();
    const char* k = std::from_chars(std::to_address(rest->begin()), last, shape.columns).ptr;
    if (k != last && *k == 'k') std::from_chars(k + 1, last, shape.depth);
    shape.rows = rows;
    break;
  }
  d.require(shape.columns != 0 && shape.columns % 8 == 0 && shape.columns <= 256 &&
            shape.depth <= 32);
  return shape;
}

Number decode_number(Decoder& d) {
  return Number(
      d.first_of({"f16", "bf16", "tf32", "e4m3", "e5m2", "s8", "u8", "s32", "f32", "f64"}));
}

Type type_of(Number number) {
  const auto size = std::uint8_t(bits_of(number) / 8);
  switch (number) {
    case Number::bf16: return {Type::brain_float, size};
    case Number::s8:
    case Number::s32: return {Type::signed_int, size};
    default: return {size == 1 ? Type::unsigned_int : Type::floating, size};
  }
}

Fragment spread(Number number, Layout layout, unsigned registers) {
  Fragment fragment{
      .number = number, .registers = registers, .per_register = elements_per_register(number)};
  const unsigned steps = layout.length / (4 * layout.run);
  const unsigned halves = layout.lines > 8 && !layout.along_first ? 2 : 1;
  for (unsigned element = 0; element < registers * fragment.per_register; ++element) {
    const unsigned tile = element / layout.run;
    const unsigned eight = tile % halves + tile / halves / steps * halves;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const unsigned line = (8 * eight + lane / 4) % layout.lines;
      const unsigned along =
          (tile / halves % steps * 4 + lane % 4) * layout.run + element % layout.run;
      fragment.cells.push_back(std::uint16_t(
          layout.lines_are_columns ? along * layout.lines + line : line * layout.length + along));
    }
  }
  return fragment;
}

// The manual gives these for mma and wgmma. Those of wmma are as an H100 has them.
Layout layout_of(const MatrixOp& shape, Role role, Number number) {
  const unsigned run = elements_per_register(number);
  if (role == Role::a) return {shape.rows, shape.depth, run};
  if (role == Role::b) return {shape.columns, shape.depth, run, true, shape.columns == 16};
  if (shape.rows == 8 && shape.columns == 32) return {shape.columns, shape.rows, 2, true};
  return {shape.rows, shape.columns, 2};
}

Fragment take_inputs(Decoder& d, std::size_t operand, Number number, Layout layout) {
  const std::vector<ptx::Operand> items = registers_for(d, operand, number, layout);
  // A card ignores those that repeat others.
  Fragment fragment = spread(
      number, layout, layout.lines * layout.length / warp_size / elements_per_register(number));
  fragment.first = unsigned(d.inputs.size());
  for (const ptx::Operand& item : items) d.input(item, type_of(number));
  return fragment;
}

Fragment take_outputs(Decoder& d, std::size_t operand, Number number, Layout layout) {
  const std::vector<ptx::Operand> items = registers_for(d, operand, number, layout);
  for (const ptx::Operand& item : items) d.output(item);
  return spread(number, layout, unsigned(items.size()));
}

void set_matrix(Decoder& d, MatrixOp matrix, Handler run) {
  d.require(matrix.rows * matrix.columns <= MatrixOp::most_cells);
  d.op.type = type_of(matrix.d.number);
  d.op.source_type = type_of(matrix.depth != 0 ? matrix.b.number : matrix.c.number);
  d.op.run = run;
  d.op.matrix = &d.linker().program().matrices.emplace_back(std::move(matrix));
}

}  // namespace lab::sim
