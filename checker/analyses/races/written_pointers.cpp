#include "analyses/races/written_pointers.hpp"

#include <cstring>
#include <set>

#include "analyses/data_flow.hpp"

namespace lab::analyses {
namespace {

using sim::Op;

struct PointerOrigins {
  bool is_found = false;
  bool from_memory = false;
  std::set<std::size_t> arguments;  // By offset.
  std::set<sim::Address> constants;
};

// What is multiplied, shifted or widened is an index.
bool scales(const Op& op, unsigned input) {
  return op.opcode == "mul" || op.opcode == "shl" || op.opcode == "cvt" ||
         (op.opcode == "mad" && input < 2);
}

PointerOrigins find_origins(const sim::Program& program) {
  using Input = std::tuple<const Op*, unsigned, bool>;  // And whether it is only an index.
  std::vector<Input> open;
  for (const Op& op : program.ops)
    if (op.is_visible_access() && op.kind != Op::load && op.space != ptx::Space::shared)
      open.emplace_back(&op, 0, false);
  PointerOrigins origins{.is_found = true, .arguments = {}, .constants = {}};
  for (std::set<Input> seen; !open.empty();) {
    const auto [op, input, is_index] = open.back();
    open.pop_back();
    // A tensor copy's address is in its map.
    origins.from_memory |= op->is(Op::async_proxy);
    if (sim::is_constant(op->in[input])) origins.constants.insert(program.constant(op->in[input]));
    for (const Op* writer : DataFlow::of(program).writers(*op, input)) {
      if (writer->is_access()) {
        origins.from_memory |= !is_index;
      } else if (writer->is(Op::parameter)) {
        for (std::size_t at = writer->offset / 8 * 8;
             at < std::size_t(writer->offset) + writer->bytes(); at += 8)
          origins.arguments.insert(at);
      } else {
        for (unsigned i = 0; i < writer->in.size() && writer->kind != Op::test; ++i)
          if (const Input next{writer, i, is_index || scales(*writer, i)}; seen.insert(next).second)
            open.push_back(next);
      }
    }
  }
  return origins;
}

}  // namespace

std::optional<std::vector<sim::Address>> written_pointers(const sim::Launch& launch) {
  auto& origins = launch.program->shadow.get<PointerOrigins>();
  if (!origins.is_found) origins = find_origins(*launch.program);
  if (origins.from_memory) return std::nullopt;
  std::vector<sim::Address> pointers(origins.constants.begin(), origins.constants.end());
  for (const std::size_t offset : origins.arguments)
    if (offset + sizeof(sim::Address) <= launch.arguments.size())
      std::memcpy(&pointers.emplace_back(), &launch.arguments[offset], sizeof(sim::Address));
  return pointers;
}

}  // namespace lab::analyses
