#include "inspector/debug_info.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <cstring>
#include <optional>
#include <span>

#include "inspector/assembler.hpp"
#include "ptx/names.hpp"

namespace lab::inspector {
namespace {

std::optional<std::uint64_t> number_of(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  if (dwarf_formudata(dwarf_attr_integrate(&die, name, &attribute), &value) != 0)
    return std::nullopt;
  return value;
}

std::string name_of(Dwarf_Die& die) {
  const char* name = dwarf_diename(&die);
  return name ? name : "";
}

// nvcc mangles the names of what lies in a namespace, a function or a template.
std::string readable(const std::string& name) {
  std::string plain = ptx::demangle(name);
  for (const std::string_view noise : {"(anonymous namespace)::", "typeinfo name for "})
    if (const std::size_t at = plain.find(noise); at != std::string::npos)
      plain.erase(at, noise.size());
  if (const std::size_t local = plain.rfind(")::"); local != std::string::npos)
    plain.erase(0, local + 3);
  if (plain.starts_with("_INTERNAL_")) plain.erase(0, plain.find("::") + 2);
  return plain;
}

template <class Visit>
void each_child(Dwarf_Die& parent, Visit visit) {
  Dwarf_Die child;
  for (int end = dwarf_child(&parent, &child); end == 0; end = dwarf_siblingof(&child, &child))
    visit(child);
}

// The number of a register is the letters of its name.
std::string register_name(std::uint64_t letters) {
  std::string name;
  for (; letters != 0; letters >>= 8) name.insert(name.begin(), char(letters));
  return name;
}

class DwarfReader {
 public:
  DwarfReader(const ptx::DebugSections& sections, const std::vector<std::string>& symbols)
      : sections_(sections), symbols_(symbols) {}

  void read_unit(Dwarf_Die& unit) {
    each_child(unit, [&](Dwarf_Die& die) {
      const int tag = dwarf_tag(&die);
      if (tag == DW_TAG_variable) {
        info.globals.push_back(variable_of(die));
      } else if (tag == DW_TAG_namespace) {
        read_unit(die);
      } else if (Dwarf_Addr begin = 0; tag != DW_TAG_subprogram) {
        type_of(die);
      } else if (dwarf_lowpc(&die, &begin) == 0 && begin != 0) {
        read_scope(die, info.functions[std::uint32_t(begin)]);
      }
    });
  }

  DebugInfo info;

 private:
  SourceLine line_of(Dwarf_Die& die, unsigned file, unsigned line) const {
    const auto name = sections_.files.find(number_of(die, file).value_or(0));
    return {name == sections_.files.end() ? "" : name->second, number_of(die, line).value_or(0)};
  }

  const Type& type_within(Dwarf_Die& die) {
    Dwarf_Attribute attribute;
    Dwarf_Die target;
    return dwarf_formref_die(dwarf_attr_integrate(&die, DW_AT_type, &attribute), &target)
               ? type_of(target)
               : builtin("void");
  }

  void read_member(Dwarf_Die& die, Type& record) {
    Type::Member member{name_of(die), &type_within(die), 0};
    if (member.name.starts_with("__b_")) member.name.clear();  // So nvcc calls a base class.
    Dwarf_Attribute attribute;
    Dwarf_Op* ops = nullptr;
    std::size_t count = 0;
    if (dwarf_getlocation(dwarf_attr(&die, DW_AT_data_member_location, &attribute), &ops, &count) ==
            0 &&
        count == 1)
      member.offset = ops[0].number;
    member.bits = unsigned(number_of(die, DW_AT_bit_size).value_or(0));
    if (member.bits != 0)
      member.shift = unsigned(8 * member.type->bytes() - member.bits -
                              number_of(die, DW_AT_bit_offset).value_or(0));
    record.members.push_back(member);
  }

  const Type& array_type(Dwarf_Die& die) {
    std::vector<std::size_t> counts;
    each_child(die, [&](Dwarf_Die& side) {
      counts.insert(counts.begin(), number_of(side, DW_AT_count).value_or(0));
    });
    const Type* type = &type_within(die);
    for (const std::size_t count : counts) type = &array_of(*type, count);
    return *type;
  }

  static void read_encoding(Dwarf_Die& die, Type& type) {
    const auto encoding = number_of(die, DW_AT_encoding);
    type.kind = encoding == DW_ATE_float     ? Type::real
                : encoding == DW_ATE_boolean ? Type::boolean
                : type.size == 1             ? Type::character
                                             : Type::integer;
    type.is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
  }

  void read_enumerators(Dwarf_Die& die, Type& type) {
    type.kind = Type::enumeration;
    type.is_signed = type.size >= sizeof(int);
    each_child(die, [&](Dwarf_Die& item) {
      type.enumerators.emplace_back(readable(name_of(item)),
                                    number_of(item, DW_AT_const_value).value_or(0));
    });
    info.enumerations.push_back(&type);
  }

  const Type& type_of(Dwarf_Die& die) {
    const Type*& known = types_[dwarf_dieoffset(&die)];
    if (known) return *known;
    const int tag = dwarf_tag(&die);
    if (tag == DW_TAG_array_type) return *(known = &array_type(die));
    Type& type = add_type(
        {.name = readable(name_of(die)), .size = number_of(die, DW_AT_byte_size).value_or(0)});
    known = &type;  // Before its parts, which may point to it.
    switch (tag) {
      case DW_TAG_base_type: read_encoding(die, type); break;
      case DW_TAG_enumeration_type: read_enumerators(die, type); break;
      case DW_TAG_pointer_type:
      case DW_TAG_reference_type:
      case DW_TAG_rvalue_reference_type:
        type.kind = tag == DW_TAG_pointer_type ? Type::pointer : Type::reference;
        type.size = sizeof(void*);
        type.target = &type_within(die);
        break;
      case DW_TAG_const_type:
      case DW_TAG_volatile_type:
      case DW_TAG_restrict_type:
        type.is_qualifier = true;
        type.name = tag == DW_TAG_const_type      ? "const"
                    : tag == DW_TAG_volatile_type ? "volatile"
                                                  : "__restrict__";
        [[fallthrough]];
      case DW_TAG_typedef:
        type.target = &type_within(die);
        type.kind = Type::alias;
        break;
      case DW_TAG_structure_type:
      case DW_TAG_class_type:
      case DW_TAG_union_type:
        type.kind =
            type.name == "__half" || type.name == "__nv_bfloat16" ? Type::real : Type::record;
        each_child(die, [&](Dwarf_Die& part) {
          if (dwarf_tag(&part) == DW_TAG_member || dwarf_tag(&part) == DW_TAG_inheritance)
            read_member(part, type);
        });
        break;
      default: break;
    }
    return type;
  }

  std::optional<Location> location_of(std::span<const Dwarf_Op> ops) const {
    if (!ops.empty() && ops.back().atom == DW_OP_stack_value) ops = ops.first(ops.size() - 1);
    if (ops.empty()) return std::nullopt;
    const auto& [atom, number] = std::tie(ops[0].atom, ops[0].number);
    if (atom == DW_OP_addr && number - Assembled::first_symbol < symbols_.size()) {
      const std::string& symbol = symbols_[number - Assembled::first_symbol];
      if (ops.size() == 1) return Location{Location::in_memory, symbol};
      if (ops.size() == 2 && ops[1].atom == DW_OP_plus_uconst)
        return Location{Location::in_memory, symbol, ops[1].number};
    }
    if (ops.size() != 1) return std::nullopt;
    if (atom == DW_OP_regx) return Location{Location::in_register, register_name(number)};
    if (atom == DW_OP_constu || atom == DW_OP_consts) return Location{.name = {}, .value = number};
    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
      return Location{.name = {}, .value = std::uint64_t(atom - DW_OP_lit0)};
    return std::nullopt;
  }

  Variable variable_of(Dwarf_Die& die) {
    Variable variable{readable(name_of(die)),
                      &type_within(die),
                      dwarf_tag(&die) == DW_TAG_formal_parameter,
                      line_of(die, DW_AT_decl_file, DW_AT_decl_line),
                      {}};
    Dwarf_Attribute attribute;
    if (dwarf_attr(&die, DW_AT_const_value, &attribute)) {
      std::uint64_t value = number_of(die, DW_AT_const_value).value_or(0);
      if (Dwarf_Block block; dwarf_formblock(&attribute, &block) == 0)
        std::memcpy(&value, block.data, std::min<std::size_t>(block.length, sizeof value));
      variable.locations.push_back({.name = {}, .value = value});
    }
    if (!dwarf_attr(&die, DW_AT_location, &attribute)) return variable;
    Dwarf_Addr base = 0;
    Dwarf_Addr begin = 0;
    Dwarf_Addr end = 0;
    Dwarf_Op* ops = nullptr;
    std::size_t count = 0;
    for (std::ptrdiff_t at = 0;
         (at = dwarf_getlocations(&attribute, at, &base, &begin, &end, &ops, &count)) > 0;) {
      if (std::optional<Location> location = location_of({ops, count})) {
        location->begin = std::uint32_t(begin);
        location->end = std::uint32_t(end);
        variable.locations.push_back(*location);
      }
    }
    return variable;
  }

  void read_scope(Dwarf_Die& die, Scope& scope) {
    Dwarf_Addr begin = 0;
    Dwarf_Addr end = 0;
    dwarf_lowpc(&die, &begin);
    dwarf_highpc(&die, &end);
    scope.begin = std::uint32_t(begin);
    scope.end = std::uint32_t(end);
    if (dwarf_tag(&die) != DW_TAG_lexical_block) {
      scope.function = name_of(die).empty() ? "a function" : name_of(die);
      scope.result = &type_within(die);
      scope.declared = line_of(die, DW_AT_decl_file, DW_AT_decl_line);
      scope.called_at = line_of(die, DW_AT_call_file, DW_AT_call_line);
    }
    each_child(die, [&](Dwarf_Die& child) {
      const int tag = dwarf_tag(&child);
      if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) {
        scope.variables.push_back(variable_of(child));
      } else if (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) {
        scope.children.emplace_back().parent = &scope;
        read_scope(child, scope.children.back());
      }
    });
  }

  const ptx::DebugSections& sections_;
  const std::vector<std::string>& symbols_;
  std::map<Dwarf_Off, const Type*> types_;
};

}  // namespace

Scope& Scope::innermost(std::uint32_t address) {
  // nvcc gives each scope one range, so the ranges of two may overlap. The narrower is meant.
  Scope* within = nullptr;
  for (Scope& child : children)
    if (child.begin <= address && address < child.end &&
        (!within || child.end - child.begin < within->end - within->begin))
      within = &child;
  return within ? within->innermost(address) : *this;
}

unsigned Scope::inlined_depth() const {
  return parent ? parent->inlined_depth() + !function.empty() : 0;
}

bool DebugInfo::has(const Scope* scope) const {
  while (scope && scope->parent) scope = scope->parent;
  const auto found = scope ? functions.find(scope->begin) : functions.end();
  return found != functions.end() && &found->second == scope;
}

DebugInfo read_debug_info(const ptx::Module& module, const ptx::DebugSections& sections) {
  Assembled file = assemble(module, sections);
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, decltype(&elf_end)> elf(elf_memory(file.elf.data(), file.elf.size()),
                                                     elf_end);
  const std::unique_ptr<Dwarf, decltype(&dwarf_end)> dwarf(
      dwarf_begin_elf(elf.get(), DWARF_C_READ, nullptr), dwarf_end);
  if (!dwarf) throw std::runtime_error(dwarf_errmsg(-1));
  DwarfReader reader(sections, file.symbols);
  Dwarf_Die unit;
  for (Dwarf_CU* at = nullptr;
       dwarf_get_units(dwarf.get(), at, &at, nullptr, nullptr, &unit, nullptr) == 0;)
    reader.read_unit(unit);
  return std::move(reader.info);
}

}  // namespace lab::inspector
