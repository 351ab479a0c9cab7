#include "analyses/bounds.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "analyses/data_flow.hpp"
#include "analyses/describe.hpp"
#include "analyses/index_origin.hpp"

namespace lab::analyses {
namespace {

using sim::BadAccess;
using sim::Region;

constexpr sim::Address null_page = 1 << 20;
constexpr std::int64_t far_below_zero = -(1 << 24);  // Further than a row or a halo reaches.

bool is_in_large_tile(const Site& site) {
  const auto within = [&](std::string_view part) {
    return std::ranges::any_of(site.lines, [&](const sim::SourceLine& line) {
      return line.first.find(part) != std::string::npos;
    });
  };
  return within("cooperative_groups") && !within("async");
}

std::string counted(std::size_t count, std::string_view thing) {
  return fmt::format("{} {}{}", count, thing, count == 1 ? "" : "s");
}

std::string extent(const BadAccess& access) {
  const std::size_t elements = access.size / element_bytes(*access.region, access.op);
  if (access.op.is(sim::Op::asynchronous) && access.region->element_bytes == 0)
    return "has only " + counted(access.size, "byte");
  if (elements == 0)
    return access.size <= 1 && !access.region->name.empty()
               ? "is empty"
               : "has only " + counted(access.size, "byte");
  if (elements == 1) return "has only one element";
  return fmt::format("has only {} elements (0 to {})", elements, elements - 1);
}

Advice dynamic_overrun_advice(const BadAccess& access, std::size_t offset) {
  const std::size_t given = access.size;
  const unsigned each = element_bytes(*access.region, access.op);
  if (each == 1 || (offset + access.op.bytes()) / each > given) return Advice::usual;
  // A plain off-by-one would fit too, so the number must also look like a count of elements: one
  // for each thread, with perhaps a halo, or one for each warp.
  const unsigned threads = access.warp.launch().threads();
  if (given % each != 0 || given / threads == 1 || given == access.warp.block().warps().size())
    return Advice::dynamic_size_in_elements;
  return Advice::dynamic_size_perhaps_in_elements;
}

// Where a type, and not the sum that was written, has made the index negative.
void blame_index_type(const BadAccess& access, Diagnostic& diagnostic) {
  const auto blame = [&](Advice advice, std::int64_t value, std::int64_t meant) {
    diagnostic.advice = advice;
    diagnostic.arguments.insert(
        {{"value", std::to_string(value)}, {"meant", std::to_string(meant)}});
  };
  if (const auto wrapped = wrapped_index(access))
    blame(Advice::index_overflowed, wrapped->value, wrapped->true_value);
  else if (const auto narrow = negative_narrow_index(access))
    blame(narrow->bits == 8 ? Advice::signed_char_index : Advice::signed_short_index, narrow->value,
          narrow->value + (std::int64_t{1} << narrow->bits));
}

Advice overrun_advice(const BadAccess& access, const Region& region, std::int64_t offset) {
  const sim::Op& op = access.op;
  const std::int64_t each = element_bytes(region, op);
  if (region.kind == Region::shared && region.size == 0) return Advice::no_dynamic_size;
  // An index may have overflowed before the kernel was given it.
  if (region.size / each > INT32_MAX && offset / each >= INT32_MIN &&
      offset / each < far_below_zero)
    return Advice::index_probably_overflowed;
  if (offset < 0) return Advice::negative_index;
  if (op.is(sim::Op::of_tile)) return Advice::tile_overrun;
  if (op.is(sim::Op::asynchronous) && !op.is(sim::Op::async_proxy) && region.is_global())
    return Advice::async_copy_overrun;
  if (is_dynamic_shared(access.warp.program(), region))
    return dynamic_overrun_advice(access, offset);
  if (op.bytes() > each && !op.is(sim::Op::asynchronous) && std::size_t(offset) < access.size)
    return Advice::vector_tail;
  if (region.pitch != 0) return Advice::pitch_in_bytes;
  if (region.kind == Region::device && region.name.empty() && region.size % op.type.size != 0)
    return Advice::allocation_in_elements;
  return region.kind == Region::shared ? Advice::shared_overrun : Advice::usual;
}

Diagnostic overrun(const BadAccess& access, const Region& region, std::int64_t offset) {
  const unsigned each = element_bytes(region, access.op);
  const unsigned elements = access.op.bytes() / each;
  Diagnostic diagnostic{
      .id = Id::out_of_bounds,
      .advice = overrun_advice(access, region, offset),
      .arguments = {{"memory", memory_name(region)},
                    {"more", elements > 1 ? fmt::format(" and the {} after it", elements - 1) : ""},
                    {"extent", extent(access)},
                    {"pitch", std::to_string(region.pitch)}}};
  if (offset < 0 && diagnostic.advice != Advice::no_dynamic_size)
    blame_index_type(access, diagnostic);
  if (region.kind == Region::local) {
    diagnostic.id = access.size != 0 ? Id::local_array_overrun : Id::outside_local_memory;
    if (access.size == 0) diagnostic.advice = Advice::usual;
    diagnostic.arguments["count"] = std::to_string(access.size / each);
  } else if (is_dynamic_shared(access.warp.program(), region)) {
    diagnostic.id = Id::dynamic_shared_overrun;
    diagnostic.arguments.insert({{"bytes", std::to_string(region.size)},
                                 {"given", counted(region.size, "byte")},
                                 {"room", counted(region.size / each, "element")},
                                 {"each", counted(each, "byte")}});
  }
  return diagnostic;
}

bool loads_function(const DataFlow& flow, const sim::Op& load) {
  return std::ranges::any_of(flow.trace(load, &Use::only_moves),
                             [](const Use& use) { return use.op->kind == sim::Op::call; });
}

// Whether the pointer that this load goes through is also an argument of a call, as `this` is.
bool reads_object_of_call(const DataFlow& flow, const sim::Op& load) {
  const auto is_argument = [](const Use& use) {
    return use.op->kind == sim::Op::store && use.only_moves() && use.op->type.size == 8;
  };
  std::vector<const sim::Op*> makers = flow.writers(load, 0);
  for (std::size_t next = 0; next < makers.size();) {
    const sim::Op& maker = *makers[next++];
    if (std::ranges::any_of(flow.trace(maker, &Use::computes), is_argument)) return true;
    if (maker.is_access() || maker.in.empty()) continue;
    for (const sim::Op* writer : flow.writers(maker, 0))
      if (std::ranges::count(makers, writer) == 0) makers.push_back(writer);
  }
  return false;
}

// A virtual call loads the table's address from the object, and the function's from the table.
Diagnostic host_address(const BadAccess& access) {
  const DataFlow& flow = DataFlow::of(access.warp.program());
  const auto reads_object = [&](const sim::Op* op) {
    return op->kind == sim::Op::load && !op->is(sim::Op::parameter) &&
           reads_object_of_call(flow, *op);
  };
  const auto reads_table = [&](const Use& use) {
    return use.is_address() && loads_function(flow, *use.op);
  };
  Diagnostic diagnostic{.id = Id::host_pointer,
                        .arguments = {{"address", fmt::format("{:#x}", access.address)}}};
  if (loads_function(flow, access.op))
    diagnostic.id = std::ranges::any_of(flow.writers(access.op, 0), reads_object)
                        ? Id::host_vtable
                        : Id::host_function_table;
  else if (reads_object(&access.op) && std::ranges::any_of(flow.uses(access.op), reads_table))
    diagnostic.advice = Advice::host_object;
  return diagnostic;
}

// How far a kernel's failed malloc can be blamed for this null pointer.
Advice heap_advice(const BadAccess& access, const sim::Op* malloc) {
  const sim::Program& program = access.warp.program();
  const auto gives_address = [&](const sim::Op& op) {
    return std::ranges::any_of(
        DataFlow::of(program).trace(op, &Use::computes),
        [&](const Use& use) { return use.op == &access.op && use.is_address(); });
  };
  Advice advice = Advice::usual;
  bool follows_malloc = false;
  for (const sim::Op& op : program.ops) {
    follows_malloc |= &op == malloc;
    if (op.kind != sim::Op::load) continue;
    if (std::exchange(follows_malloc, false) && gives_address(op)) return Advice::heap_exhausted;
    // It may have been kept in memory.
    if (!op.is(sim::Op::parameter) && op.type.size == 8 && !op.type.is_float() && gives_address(op))
      advice = Advice::heap_perhaps_exhausted;
  }
  return advice;
}

Advice format_advice(std::string_view conversion) {
  const auto has = [&](std::string_view part) { return conversion.find(part) != conversion.npos; };
  const bool is_integer = std::string_view("diouxX").find(conversion.back()) != conversion.npos;
  if (has(" ")) return Advice::percent_sign;
  if (has(".*")) return Advice::format_with_star;
  if (!is_integer) return has("L") ? Advice::format_of_long_double : Advice::usual;
  if (has("hh")) return Advice::format_of_char;
  return has("z") || has("t") || has("j") ? Advice::format_of_size : Advice::usual;
}

Diagnostic stray(const BadAccess& access) {
  const bool is_shared = access.op.space == ptx::Space::shared;
  if (is_shared ||
      (access.address >= sim::device_window && access.address < sim::function_window)) {
    Diagnostic wild{.id = Id::wild_index,
                    .arguments = {{"memory", is_shared ? "shared memory" : "global memory"}}};
    blame_index_type(access, wild);
    return wild;
  }
  if (access.address < null_page) return {.id = Id::null_pointer};
  return host_address(access);
}

Advice alignment_advice(const BadAccess& access) {
  if (access.warp.program().sources[access.op.source].in_library)
    return Advice::misaligned_in_library;
  if (access.op.is(sim::Op::of_tile)) return Advice::tile_misaligned;
  return access.op.is(sim::Op::asynchronous) ? Advice::async_copy_misaligned : Advice::usual;
}

Diagnostic explain(const BadAccess& access, const Region& region, std::int64_t offset) {
  switch (access.why) {
    case BadAccess::freed: return {.id = Id::use_after_free};
    case BadAccess::read_only: return {.id = Id::write_to_constant};
    case BadAccess::misaligned:
      return {.id = region.kind == Region::local ? Id::misaligned_local : Id::misaligned,
              .advice = alignment_advice(access),
              .arguments = {{"bytes", std::to_string(access.op.bytes())},
                            {"offset", std::to_string(offset)}}};
    default: return overrun(access, region, offset);
  }
}

}  // namespace

void Bounds::on_bad_access(const BadAccess& access) {
  const auto site = [&] { return site_of(access.warp, access.op); };
  // Only from compute_80 on does the card set memory aside for these.
  if (!access.region && access.address < null_page && is_in_large_tile(site()))
    throw sim::Unsupported("tiles of more than 32 threads without a block_tile_memory",
                           site().lines);
  if (!diagnostics_.first(&access.op, nullptr, access.why)) return;

  const Region* region = access.region;
  const auto offset = std::int64_t(access.address - (region ? region->base : 0));
  Diagnostic diagnostic = region ? explain(access, *region, offset) : stray(access);
  if (diagnostic.id == Id::null_pointer && failed_malloc_) {
    if (const Advice advice = heap_advice(access, failed_malloc_op_); advice != Advice::usual) {
      diagnostic = *failed_malloc_;
      diagnostic.advice = advice;
    }
  }
  diagnostic.arguments.insert(
      {{"who", subject(access.warp, access.lane)}, {"verb", verb(access.op)}});
  diagnostic.sites.insert(diagnostic.sites.begin(), site());
  if (region) {
    diagnostic.element = element_of(access.warp, access.op, *region, offset);
    add_origin(diagnostic, *region);
  }
  if (diagnostic.id == Id::dynamic_shared_overrun)
    diagnostic.sites.push_back(
        {.label = "launched here", .addresses = access.warp.launch().launched_at});
  diagnostics_.add(diagnostic);
}

void Bounds::on_hazard(const sim::Hazard& hazard) {
  using sim::Hazard;
  static const std::map<Hazard::Kind, Id> ids{
      {Hazard::assertion, Id::failed_assertion},
      {Hazard::trap, Id::trap},
      {Hazard::stack_overflow, Id::stack_overflow},
      {Hazard::bad_free, Id::bad_free},
      {Hazard::bad_function_pointer, Id::bad_function_pointer},
      {Hazard::unknown_format, Id::unknown_format},
      {Hazard::long_format, Id::long_format},
      {Hazard::heap_exhausted, Id::null_pointer}};
  const auto id = ids.find(hazard.kind);
  if (id == ids.end() ||
      (hazard.kind != Hazard::heap_exhausted && !diagnostics_.first(&hazard.op, this)))
    return;
  Diagnostic diagnostic{.id = id->second,
                        .arguments = {{"text", hazard.text},
                                      {"bytes", std::to_string(hazard.bytes)},
                                      {"limit", std::to_string(hazard.limit)},
                                      {"depth", std::to_string(hazard.warp.callers().size() + 1)}},
                        .sites = {site_of(hazard.warp, hazard.op)}};
  // It is no mistake until the pointer is used.
  if (hazard.kind == Hazard::heap_exhausted) {
    diagnostic.sites[0].label = "returns null";
    failed_malloc_ = diagnostic;
    failed_malloc_op_ = &hazard.op;
    return;
  }
  if (hazard.kind == Hazard::unknown_format) diagnostic.advice = format_advice(hazard.text);
  diagnostic.arguments["who"] = subject(hazard.warp, sim::first_lane(hazard.lanes));
  diagnostics_.add(diagnostic);
}

}  // namespace lab::analyses
