#include "analyses/shared_aliases.hpp"

#include "analyses/data_flow.hpp"
#include "analyses/describe.hpp"

namespace lab::analyses {
namespace {

using sim::Op;

struct Aliases {
  std::map<const Op*, const std::string*> by_access;  // Null for one with several.
};

// For the first byte of each access.
struct AliasedWrites {
  struct Byte {
    const Op* last = nullptr;
    const Op* replaced = nullptr;  // The last by another name.
  };
  std::vector<Byte> bytes;
};

bool has_aliases(const sim::Program& program) { return program.dynamic_shared_names.size() > 1; }

}  // namespace

const std::string* alias_of(const sim::Program& program, const Op& access) {
  if (!has_aliases(program)) return nullptr;
  auto& by_access = program.shadow.get<Aliases>().by_access;
  if (by_access.empty()) {
    for (const Op& op : program.ops) {
      if (op.alias == sim::nowhere) continue;
      const std::string* name = &program.dynamic_shared_names[op.alias];
      for (const Use& use : op.is_access() && !op.is(Op::parameter)
                                ? std::vector{Use{&op, 0}}
                                : DataFlow::of(program).trace(op, &Use::computes))
        if (use.is_address() && by_access.try_emplace(use.op, name).first->second != name)
          by_access[use.op] = nullptr;
    }
  }
  return by_access[&access];
}

void SharedAliases::on_block_start(const sim::Block& block) {
  if (has_aliases(*block.launch().program))
    block.shadow.get<AliasedWrites>().bytes.assign(block.launch().dynamic_shared, {});
}

void SharedAliases::on_access(const sim::Access& access) {
  const sim::Warp& warp = access.warp;
  const sim::Program& program = warp.program();
  if (!has_aliases(program)) return mute();
  if (!is_dynamic_shared(program, access.region) || access.region.owner != &warp.block()) return;
  const Op& op = access.op;
  const std::string* name = alias_of(program, op);
  auto& bytes = warp.block().shadow.get<AliasedWrites>().bytes;
  for (const unsigned lane : sim::each(access.lanes)) {
    AliasedWrites::Byte& byte = bytes[access.offsets[lane]];
    const bool by_other_name = name && byte.last && alias_of(program, *byte.last) != name;
    if (by_other_name && op.kind != Op::store && byte.replaced &&
        alias_of(program, *byte.replaced) == name && diagnostics_.first(&program, this))
      diagnostics_.add(
          {.id = Id::shared_arrays_overlap,
           .arguments = {{"who", subject(warp, lane)}, {"other", *alias_of(program, *byte.last)}},
           .sites = {site_of(warp, *byte.last, "replaces it"),
                     site_of(warp, *byte.replaced, "writes"), site_of(warp, op, "reads")},
           .element = element_of(warp, op, access.region, std::int64_t(access.offsets[lane]))});
    if (op.kind == Op::load) continue;
    if (by_other_name) byte.replaced = byte.last;
    byte.last = name ? &op : nullptr;
  }
}

}  // namespace lab::analyses
