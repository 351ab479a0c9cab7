#include "analyses/describe.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analyses/shared_aliases.hpp"

namespace lab::analyses {
namespace {

std::string position(const sim::Dim3& size, std::uint64_t index) {
  const sim::Dim3 at = size.coordinates(index);
  if (size.z > 1) return fmt::format("({}, {}, {})", at.x, at.y, at.z);
  return size.y > 1 ? fmt::format("({}, {})", at.x, at.y) : std::to_string(at.x);
}

}  // namespace

Site site_of(const sim::Warp& warp, const sim::Op& op, std::string label) {
  Site site{std::move(label), warp.program().sources[op.source].lines, warp.launch().launched_at};
  site.is_often_wrapped = op.kind == sim::Op::issue || op.kind == sim::Op::wait || op.matrix ||
                          op.is(sim::Op::asynchronous) || op.is(sim::Op::of_tile) ||
                          (op.is(sim::Op::helper) && !op.opcode.empty());
  for (const sim::Op* call : warp.callers()) {
    const auto& lines = warp.program().sources[call->source].lines;
    site.lines.insert(site.lines.end(), lines.begin(), lines.end());
  }
  return site;
}

void add_origin(Diagnostic& diagnostic, const sim::Region& region) {
  if (region.name.empty() && !region.allocated_at.empty())
    diagnostic.sites.push_back({protocol::allocation_label, {}, region.allocated_at});
  if (region.freed) diagnostic.sites.push_back({"freed here", {}, region.freed_at});
}

std::string block_name(const sim::Launch& launch, std::uint64_t block) {
  return "block " + position(launch.grid, block);
}

std::string thread_name(const sim::Launch& launch, unsigned thread) {
  return "thread " + position(launch.block, thread);
}

std::string subject(const sim::Warp& warp, unsigned lane) {
  return fmt::format("In {}, {}", block_name(warp.launch(), warp.block().index()),
                     thread_name(warp.launch(), warp.thread(lane)));
}

std::string threads_name(const sim::Warp& warp, sim::Mask lanes) {
  const auto name = [&](unsigned lane) { return position(warp.launch().block, warp.thread(lane)); };
  const unsigned first = sim::first_lane(lanes);
  const unsigned last = std::bit_width(lanes) - 1;
  if (first == last) return "thread " + name(first);
  if (sim::count(lanes) == last - first + 1)
    return fmt::format("threads {} to {}", name(first), name(last));
  // Adding the lowest bit clears the first run.
  if (const sim::Mask rest = lanes & (lanes + sim::bit(first));
      sim::count(lanes) > 2 && (rest & (rest + (rest & -rest))) == 0)
    return threads_name(warp, lanes & ~rest) + ", and " + threads_name(warp, rest);
  const unsigned second = sim::first_lane(lanes & (lanes - 1));
  if (second == last) return fmt::format("threads {} and {}", name(first), name(last));
  return fmt::format("threads {}, {}, ... {}", name(first), name(second), name(last));
}

std::string capitalised(std::string text) {
  text[0] = char(std::toupper(text[0]));
  return text;
}

std::string verb(sim::Op::Kind kind) {
  if (kind == sim::Op::atomic) return "atomically updates";
  return kind == sim::Op::load ? "reads" : "writes";
}

std::string verb(const sim::Op& op) {
  if (!op.is(sim::Op::asynchronous)) return verb(op.kind);
  return fmt::format("starts a {} that {}", op.opcode == "wgmma" ? "wgmma" : "copy", verb(op.kind));
}

std::string memory_name(const sim::Region& region) {
  if (region.kind == sim::Region::shared) return "shared memory";
  if (region.kind == sim::Region::local) return "local memory";
  return region.kind == sim::Region::constant ? "constant memory" : "global memory";
}

std::string region_name(const sim::Region& region) {
  if (region.kind == sim::Region::local) return "its local variables";
  return region.name.empty() ? "the buffer" : "`" + region.name + "`";
}

protocol::Element element_of(const sim::Warp& warp, const sim::Op& op, const sim::Region& region,
                             std::int64_t offset) {
  using protocol::Element;
  const std::string* alias =
      is_dynamic_shared(warp.program(), region) ? alias_of(warp.program(), op) : nullptr;
  const std::string& name = alias ? *alias : region.name;
  const std::int64_t size = element_bytes(region, op);
  if (region.kind == sim::Region::local)
    return {.array = {}, .index = offset / size, .unit = Element::local};
  if (offset % size != 0 || (size == 1 && op.is(sim::Op::asynchronous)))
    return {name, offset, Element::bytes, region.argument};
  const bool is_scalar = offset == 0 && region.size == op.type.size &&
                         region.kind != sim::Region::device && !name.empty();
  return {name, offset / size, is_scalar ? Element::scalar : Element::elements, region.argument};
}

bool is_dynamic_shared(const sim::Program& program, const sim::Region& region) {
  return region.kind == sim::Region::shared &&
         std::ranges::any_of(program.shared, [&](const sim::SharedArray& array) {
           return array.base == region.base && array.size == 0;
         });
}

}  // namespace lab::analyses
