// What four warps do together: wgmma and setmaxnreg. Each warp computes its own 16 rows as it
// starts the instruction. Its result is right at once, and observers say if it is used too soon.
#include <cstring>

#include <utility>

#include "protocol/diagnostic.hpp"
#include "simulator/instructions/fragments.hpp"
#include "simulator/instructions/lanewise.hpp"
#include "simulator/instructions/pieces.hpp"
#include "simulator/instructions/tensor_core.hpp"
#include "simulator/linker.hpp"
#include "simulator/tensor_map.hpp"

namespace lab::sim {
namespace {

constexpr unsigned rows_per_warp = 16;

// Where a matrix lies in shared memory. A line is a row of A, or a column of B.
class Descriptor {
 public:
  explicit Descriptor(u64 bits)
      : start_(field(bits, 0)),
        leading_(field(bits, 16)),
        stride_(field(bits, 32)),
        first_row_(bits >> 49 & 7),
        swizzle_(std::array{0U, 128U, 64U, 32U}[bits >> 62]) {}

  Address start() const { return start_; }

  // A piece is one half of a line.
  Address piece(unsigned line, unsigned half) const {
    const Address within =
        swizzle_ == 0 ? line % 8 * 16 + half * leading_ : line % 8 * swizzle_ + half * 16;
    return swizzled(start_ + line / 8 * stride_ + within, swizzle_, first_row_);
  }

  // Transposed, a piece has one element of each of eight lines.
  Address transposed_piece(unsigned eight, unsigned k) const {
    if (swizzle_ == 0) return start_ + eight * stride_ + k % 8 * 16 + k / 8 * leading_;
    const unsigned across = swizzle_ / 16;
    return swizzled(start_ + eight % across * 16 + eight / across * leading_ + k % 8 * swizzle_ +
                        k / 8 * stride_,
                    swizzle_, first_row_);
  }

 private:
  static Address field(u64 bits, unsigned first) { return (bits >> first & 0x3fff) << 4; }

  Address start_;
  Address leading_;
  Address stride_;
  unsigned first_row_;
  unsigned swizzle_;
};

template <class Element>
void read_operand(Warp& warp, const Op& op, bool is_b, AsyncAccess& async, Cells& cells) {
  constexpr unsigned per_piece = AsyncWork::piece_bytes / sizeof(Element);
  const MatrixOp& matrix = *op.matrix;
  const Op& access = (&op)[-1];
  const Descriptor descriptor(warp.in(op, is_b ? matrix.b.first : matrix.a.first)[0]);
  const bool transposed = matrix.transposed[is_b];
  const unsigned lines = is_b ? matrix.columns : rows_per_warp;
  const unsigned skipped = is_b ? 0 : warp.index() % Warpgroup::warps * rows_per_warp;
  const unsigned line_step = is_b ? 1 : matrix.depth;
  const unsigned depth_step = is_b ? matrix.columns : 1;
  const unsigned step = transposed ? line_step : depth_step;
  const Region* region = warp.block().shared_near(descriptor.start());
  if (!region || region->size == 0) region = locate(warp, access, 0, descriptor.start()).region;
  async.is_b = is_b;
  async.lines = transposed ? 8 : 1;

  for (unsigned first = 0; first < 2 * lines; first += warp_size) {
    Lanes offsets{};
    Mask found = 0;
    for (unsigned i = 0; i < std::min(warp_size, 2 * lines - first); ++i) {
      const unsigned line = transposed ? (first + i) / 16 * 8 : (first + i) / 2;
      const unsigned k = transposed ? i % 16 : i % 2 * per_piece;
      const Address address = transposed ? descriptor.transposed_piece((skipped + line) / 8, k)
                                         : descriptor.piece(skipped + line, i % 2);
      std::array<Element, per_piece> elements{};
      if (region && region->holds(address, sizeof elements)) {
        offsets[i] = address - region->base;
        found |= bit(i);
        std::memcpy(elements.data(), region->data + offsets[i], sizeof elements);
      } else if (region) {
        warp.machine().notify(&Observer::on_misuse, Misuse{warp,
                                                           op,
                                                           0,
                                                           protocol::Id::descriptor_overrun,
                                                           {{"size", s64(region->size)}},
                                                           region,
                                                           s64(address - region->base)});
      }
      async.first_line[i] = u16(line);
      for (unsigned e = 0; e < per_piece; ++e)
        cells[line * line_step + k * depth_step + e * step] = elements[e];
    }
    if (region) announce(warp, access, *region, found, offsets, async);
  }
}

void run_warpgroup_product(Warp& warp, const Op& op, Mask lanes) {
  const MatrixOp& matrix = *op.matrix;
  if (!std::exchange(warp.async.has_product_fence, true))
    warp.machine().notify(&Observer::on_misuse, Misuse{warp, op, 0, protocol::Id::no_wgmma_fence});
  Warpgroup& group = warp.block().warpgroup(warp);
  AsyncAccess async{std::make_shared<AsyncWork>(AsyncWork{
                        .kind = AsyncWork::product, .op = &op, .warp = &warp, .unfinished = lanes}),
                    0};
  async.work->issued_in = group.issued[warp.index() % Warpgroup::warps]++;
  warp.block().cluster().note_progress();

  Matrices& matrices = Matrices::scratch();
  const unsigned bits = bits_of(matrix.b.number);
  const auto read = bits == 8    ? read_operand<u8>
                    : bits == 16 ? read_operand<u16>
                                 : read_operand<u32>;
  if (matrix.a.registers == 0) read(warp, op, false, async, matrices.a);
  gather(warp, op, matrix.a, matrices.a);
  read(warp, op, true, async, matrices.b);
  if (warp.in(op, matrix.c.first - 1)[0] & 1)
    gather(warp, op, matrix.c, matrices.c);
  else
    std::fill_n(matrices.c.begin(), matrix.rows * matrix.columns, 0);
  warp.machine().notify(&Observer::on_product, warp, op);
  multiply(matrix, matrices);
  scatter(warp, op, matrix.d, matrices.c);
  warp.machine().notify(
      &Observer::on_completion,
      Completion{
          .work = *async.work, .lanes = lanes, .object = &group, .phase = async.work->issued_in});
}

void decode_warpgroup_product(Decoder& d) {
  MatrixOp op = decode_shape(d);
  d.require(op.rows == Warpgroup::warps * rows_per_warp);
  op.rows = rows_per_warp;
  op.by_warpgroup = true;
  op.saturates = d.has("satfinite");
  const std::array numbers{decode_number(d), decode_number(d), decode_number(d)};
  d.require(bits_of(numbers[1]) == bits_of(numbers[2]) && op.depth * bits_of(numbers[1]) == 256);
  d.linker().program().has_descriptors = true;
  add_async_access(d, Op::load, ptx::Space::shared, d.value_of(d.operand(2), b64_type),
                   AsyncWork::piece_bytes, true);

  const bool a_in_registers = d.operand(1).kind == ptx::Operand::list;
  op.a = {.number = numbers[1]};
  if (a_in_registers)
    op.a = take_inputs(d, 1, numbers[1], layout_of(op, Role::a, numbers[1]));
  else
    d.input(1, b64_type);
  op.b = {.number = numbers[2], .first = unsigned(d.inputs.size())};
  d.input(2, b64_type);
  d.input(3, predicate_type);
  const Layout layout = layout_of(op, Role::accumulator, numbers[0]);
  op.c = take_inputs(d, 0, numbers[0], layout);
  op.d = take_outputs(d, 0, numbers[0], layout);
  if (numbers[0] != Number::s32) op.negated = {s64(d.literal(4)) < 0, s64(d.literal(5)) < 0};
  if (bits_of(numbers[1]) == 16)
    op.transposed = {!a_in_registers && d.literal(6) != 0, d.literal(a_in_registers ? 6 : 7) != 0};
  d.op.kind = Op::issue;
  set_matrix(d, std::move(op), run_warpgroup_product);
}

// A product is complete only when all four warps have started it.
void run_product_wait(Warp& warp, const Op& op, Mask lanes) {
  std::deque<s64>& groups = warp.async.product_groups;
  const Warpgroup& group = warp.block().warpgroup(warp);
  const s64 waited = std::max<s64>(std::ssize(groups) - op.offset, 0);
  const s64 products = waited == 0 ? 0 : groups[std::size_t(waited - 1)];
  if (std::ranges::min(group.issued) < products) return warp.stall({&op, lanes}, true);
  groups.erase(groups.begin(), groups.begin() + waited);
  warp.machine().notify(&Observer::on_signal,
                        Signal{Signal::wait, warp, op, lanes, &group, products - 1});
}

void decode_wgmma(Decoder& d) {
  d.require(d.has("sync") && d.has("aligned"));
  converge(d, true);
  switch (d.one_of({"mma_async", "fence", "commit_group", "wait_group"})) {
    case 0: return decode_warpgroup_product(d);
    case 1:
      d.op.kind = Op::issue;
      d.op.run = [](Warp& warp, const Op&, Mask) { warp.async.has_product_fence = true; };
      return;
    case 2:
      d.op.kind = Op::issue;
      d.op.run = [](Warp& warp, const Op&, Mask) {
        warp.async.product_groups.push_back(
            warp.block().warpgroup(warp).issued[warp.index() % Warpgroup::warps]);
      };
      return;
    default:
      d.op.kind = Op::wait;
      d.op.offset = s64(d.literal(0));
      d.op.run = run_product_wait;
  }
}

// ptxas gives such a kernel all the registers that its bounds allow, or else ignores the
// instruction.
bool lends_registers(const Program& program) {
  const u64 threads = program.max_threads;
  return program.registers != 0 &&
         (program.registers == program.entry->max_registers ||
          (program.registers + card::register_step) * threads > card::registers_per_multiprocessor);
}

void run_setmaxnreg(Warp& warp, const Op& op, Mask lanes) {
  if (!lends_registers(warp.program())) return;
  const unsigned now = warp.async.registers != 0 ? warp.async.registers : warp.program().registers;
  unsigned& spare = warp.block().spare_registers;
  if (spare + now < op.mode) return warp.stall({&op, lanes}, true);
  spare += now - op.mode;
  warp.async.registers = op.mode;
  warp.block().cluster().note_progress();
}

void decode_setmaxnreg(Decoder& d) {
  d.require(d.has("sync") && d.has("aligned") && d.has("u32"));
  d.one_of({"inc", "dec"});
  converge(d, false);
  d.op.kind = Op::wait;
  d.op.mode = u32(d.literal(0));
  d.op.run = run_setmaxnreg;
}

}  // namespace

Opcodes warpgroup_opcodes() { return {{"wgmma", decode_wgmma}, {"setmaxnreg", decode_setmaxnreg}}; }

}  // namespace lab::sim
