#include "runtime/memsets.hpp"

#include <fmt/format.h>

#include "analyses/bitmap.hpp"
#include "analyses/describe.hpp"
#include "analyses/value_types.hpp"
#include "runtime/host_stack.hpp"

namespace lab::runtime {
namespace {

// The latest memset of a buffer that would be wrong if its elements were wider than a byte.
struct SuspectFill {
  std::size_t first = 0;
  std::size_t last = 0;
  int value = 0;
  sim::HostStack where = {};
  analyses::Bitmap overwritten = {};

  bool shows_in(std::size_t from, std::size_t to) const {
    return from >= first && to <= last && !overwritten.intersects(from, to);
  }
  void overwrite(std::size_t from, std::size_t to) {
    overwritten.insert(std::max(from, first), std::min(to, last));
  }
};

std::uint64_t repeated(int value) {
  return std::uint8_t(value) * std::uint64_t{0x0101010101010101};
}

// Whoever writes these knows that bytes are set: 0x3f3f3f3f, or a byte that makes a very large
// number, a very negative one, or a poison. -1 is right for integers only.
bool is_byte_pattern(int value) {
  if (value == -1) return false;
  if (value == std::int32_t(repeated(value)) || value == std::uint16_t(repeated(value)))
    return true;
  return value == 0x3f || value == 0x55 || value == 0x5a || value == -0x80 ||
         (value >= 0x7e && value <= 0xff);
}

std::string element_text(int value, ptx::Type type) {
  const std::uint64_t bits = repeated(value);
  const unsigned spare = 64 - 8 * type.size;
  if (type.is_float() && std::uint8_t(value) == 0xff) return "NaN";
  if (type.is_float()) return fmt::format("{:g}", sim::real_value(bits >> spare, type, false));
  return std::to_string(std::int64_t(bits) >> spare);
}

}  // namespace

protocol::Diagnostic swapped_memset(int value, std::size_t bytes, const sim::HostStack& where) {
  return {.id = protocol::Id::memset_arguments_swapped,
          .arguments = {{"value", std::to_string(value)}, {"bytes", std::to_string(bytes)}},
          .sites = {{.addresses = where}}};
}

void Memsets::report(protocol::Id id, const sim::Region& region, const sim::HostStack& where,
                     int value, ptx::Type read_as) {
  if (!diagnostics_.first(place_of(where), this, int(id))) return;
  protocol::Diagnostic diagnostic{
      .id = id,
      .arguments = {{"value", std::to_string(value)},
                    {"byte", std::to_string(std::uint8_t(value))},
                    {"as_int", element_text(value, {ptx::Type::signed_int, 4})},
                    {"as_float", element_text(value, {ptx::Type::floating, 4})}},
      .sites = {{.addresses = where}},
      .element = protocol::Element{region.name}};
  if (read_as.size != 0) {
    diagnostic.arguments["width"] = std::to_string(read_as.size);
    diagnostic.arguments["became"] = element_text(value, read_as);
  }
  analyses::add_origin(diagnostic, region);
  diagnostics_.add(diagnostic);
}

void Memsets::on_fill(const sim::Transfer& fill, int value) {
  if (value > 0xff && fill.bytes <= 0xff && std::size_t(value) == fill.to->size) {
    if (diagnostics_.first(place_of(fill.called_at), this))
      diagnostics_.add(swapped_memset(value, fill.bytes, fill.called_at));
    return;
  }
  if (value < -0x80 || value > 0xff)
    return report(protocol::Id::memset_value_too_wide, *fill.to, fill.called_at, value);
  if (fill.to->element_bytes == 1) return;
  auto& suspect = fill.to->shadow.get<SuspectFill>();
  const bool is_next_row =
      suspect.where == fill.called_at && suspect.value == value && fill.to_offset >= suspect.last;
  if (is_next_row)
    suspect.overwritten.insert(suspect.last, fill.to_offset);
  else
    suspect = {.first = fill.to_offset, .value = value, .where = fill.called_at};
  suspect.last = fill.to_offset + fill.bytes;
  has_suspect_ = true;
}

void Memsets::on_transfer(const sim::Transfer& transfer) {
  if (has_suspect_ && transfer.from && (!transfer.to || transfer.to->host_can_read())) {
    const auto& suspect = transfer.from->shadow.get<SuspectFill>();
    const std::size_t from = std::max(suspect.first, transfer.from_offset);
    const std::size_t to = std::min(suspect.last, transfer.from_offset + transfer.bytes);
    if (from < to && suspect.shows_in(from, to))
      report(protocol::Id::memset_copied_to_host, *transfer.from, suspect.where, suspect.value);
  }
  if (has_suspect_ && transfer.to)
    transfer.to->shadow.get<SuspectFill>().overwrite(transfer.to_offset,
                                                     transfer.to_offset + transfer.bytes);
  if (transfer.fill && !is_byte_pattern(*transfer.fill)) on_fill(transfer, *transfer.fill);
}

void Memsets::on_access(const sim::Access& access) {
  if (!has_suspect_) return mute();
  if (access.region.kind > sim::Region::constant) return;
  auto& suspect = access.region.shadow.get<SuspectFill>();
  if (suspect.last == 0) return;
  const sim::Op& op = access.op;
  // Thrust and CUB load in wide words, whatever the elements are.
  const bool shows_type = op.type.size > 1 && !access.warp.program().sources[op.source].in_library;
  for (const unsigned lane : sim::each(access.lanes)) {
    const std::size_t offset = access.offsets[lane];
    if (op.kind != sim::Op::store && shows_type && suspect.shows_in(offset, offset + op.bytes())) {
      const ptx::Type type = ptx::element_of(analyses::value_type(access.warp.program(), op));
      if (suspect.value != -1 || type.is_float())
        report(protocol::Id::memset_read_as_elements, access.region, suspect.where, suspect.value,
               type);
      suspect = {};
      return;
    }
    if (op.kind != sim::Op::load) suspect.overwrite(offset, offset + op.bytes());
  }
}

}  // namespace lab::runtime
