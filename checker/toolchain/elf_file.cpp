#include "toolchain/elf_file.hpp"

#include <cxxabi.h>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <gelf.h>

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "support/errors.hpp"
#include "toolchain/own_files.hpp"

namespace lab::toolchain {
namespace {

// Back-references let a crafted name double in size every few letters.
constexpr std::size_t longest_demangled_symbol = 192;

struct Free {
  void operator()(void* memory) const { std::free(memory); }
};
template <class T>
using Allocated = std::unique_ptr<T, Free>;

struct Section {
  Elf_Scn* contents;
  GElf_Shdr header;
  std::string_view name;
};

std::string_view string_at(Elf* elf, std::size_t table, std::size_t offset) {
  const char* text = elf_strptr(elf, table, offset);
  return text ? text : "";
}

std::vector<Section> sections_of(Elf* elf) {
  std::vector<Section> sections;
  std::size_t names = 0;
  elf_getshdrstrndx(elf, &names);
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section));)
    if (GElf_Shdr header; gelf_getshdr(section, &header))
      sections.push_back({section, header, string_at(elf, names, header.sh_name)});
  return sections;
}

// libdw follows this one link by itself. Others, and debuginfod, are libdwfl's, which is not used.
bool links_to_other_dwarf(const Section& section) {
  return section.name.find("gnu_debugaltlink") != std::string_view::npos;
}

std::string demangled(std::string_view symbol) {
  std::string name(symbol);
  if (!name.starts_with("_Z") || name.size() > longest_demangled_symbol) return name;
  const Allocated<char> plain(abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr));
  return plain ? plain.get() : name;
}

Dwarf_Word number_in(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(&entry, name, &attribute), &number);
  return number;
}

// Innermost first. Past an inlined call, dwarf_getscopes() goes on from the callee's definition,
// so only its first scope is taken.
std::vector<Dwarf_Die> scopes_at(Dwarf_Die& unit, std::uint64_t address) {
  Dwarf_Die* found = nullptr;
  if (dwarf_getscopes(&unit, address, &found) <= 0) return {};
  const Allocated<Dwarf_Die> innermost(found);
  const int count = dwarf_getscopes_die(innermost.get(), &found);
  if (count <= 0) return {};
  const Allocated<Dwarf_Die> scopes(found);
  return {scopes.get(), scopes.get() + count};
}

// Null unless the attribute is an expression of just this one operation.
const Dwarf_Op* sole_operation(Dwarf_Die& entry, unsigned name, unsigned operation) {
  Dwarf_Attribute attribute;
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  const bool is_sole =
      dwarf_getlocation(dwarf_attr(&entry, name, &attribute), &operations, &count) == 0 &&
      count == 1;
  return is_sole && operations->atom == operation ? operations : nullptr;
}

std::optional<protocol::LocalVariable> variable_in_frame(Dwarf_Die& entry) {
  const Dwarf_Op* place = sole_operation(entry, DW_AT_location, DW_OP_fbreg);
  const char* name = place ? dwarf_diename(&entry) : nullptr;
  Dwarf_Attribute attribute;
  Dwarf_Die type;
  Dwarf_Word size = 0;
  if (!name || !dwarf_formref_die(dwarf_attr_integrate(&entry, DW_AT_type, &attribute), &type) ||
      dwarf_aggregate_size(&type, &size) != 0)
    return std::nullopt;
  return protocol::LocalVariable{name, std::int64_t(place->number), size};
}

std::optional<protocol::HostFrame> empty_frame(Dwarf_Die& function, std::string_view folder) {
  protocol::HostFrame frame;
  if (dwarf_lowpc(&function, &frame.code_start) != 0 ||
      dwarf_highpc(&function, &frame.code_end) != 0 ||
      !sole_operation(function, DW_AT_frame_base, DW_OP_call_frame_cfa))
    return std::nullopt;
  const char* file = dwarf_decl_file(&function);  // A lambda has none.
  if (file && *file == '/' && !std::string_view(file).starts_with(folder) && is_in_toolchain(file))
    return std::nullopt;
  return frame;
}

// `owner` is the frame that variables directly within `parent` belong to, if it is wanted.
void find_frames(Dwarf_Die& parent, std::string_view folder, protocol::HostFrame* owner,
                 std::vector<protocol::HostFrame>& frames) {
  Dwarf_Die entry;
  for (int end = dwarf_child(&parent, &entry); end == 0; end = dwarf_siblingof(&entry, &entry)) {
    const int tag = dwarf_tag(&entry);
    if (tag == DW_TAG_subprogram) {
      std::optional<protocol::HostFrame> frame = empty_frame(entry, folder);
      find_frames(entry, folder, frame ? &*frame : nullptr, frames);
      if (frame && !frame->variables.empty()) frames.push_back(std::move(*frame));
    } else if (owner && (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)) {
      if (const auto variable = variable_in_frame(entry)) owner->variables.push_back(*variable);
    } else {
      find_frames(entry, folder, owner, frames);
    }
  }
}

Elf* open_elf(const support::Descriptor& file) {
  elf_version(EV_CURRENT);
  return elf_begin(file.get(), ELF_C_READ, nullptr);
}

}  // namespace

ElfFile::ElfFile(const std::filesystem::path& file)
    : descriptor_(open(file.c_str(), O_RDONLY | O_CLOEXEC)),
      elf_(open_elf(descriptor_), elf_end),
      dwarf_(nullptr, dwarf_end) {
  if (elf_kind(elf_.get()) != ELF_K_ELF)
    throw support::CannotJudge(fmt::format("Cannot read {} as a compiled file.", file.string()));
  if (std::ranges::none_of(sections_of(elf_.get()), links_to_other_dwarf))
    dwarf_.reset(dwarf_begin_elf(elf_.get(), DWARF_C_READ, nullptr));
}

std::map<std::string, std::uint64_t> ElfFile::functions_with(std::string_view word) const {
  std::map<std::string, std::uint64_t> functions;
  for (const Section& section : sections_of(elf_.get())) {
    // A stripped file has only the dynamic symbols.
    if (section.header.sh_type != SHT_SYMTAB && section.header.sh_type != SHT_DYNSYM) continue;
    Elf_Data* table = elf_getdata(section.contents, nullptr);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(table, i, &symbol); ++i) {
      if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF) continue;
      const std::string_view name = string_at(elf_.get(), section.header.sh_link, symbol.st_name);
      if (name.find(word) != std::string_view::npos)
        functions.emplace(demangled(name), symbol.st_value);
    }
  }
  return functions;
}

std::vector<protocol::SourceLine> ElfFile::lines_at(std::uint64_t address) const {
  Dwarf_Die unit;
  if (!dwarf_ || !dwarf_addrdie(dwarf_.get(), address, &unit)) return {};
  std::vector<protocol::SourceLine> lines;
  Dwarf_Attribute attribute;
  const char* named = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
  const std::filesystem::path folder = named ? named : "";
  const auto add = [&](const char* file, Dwarf_Word line) {
    if (file) lines.push_back({folder / file, unsigned(line)});
  };
  Dwarf_Line* row = dwarf_getsrc_die(&unit, address);
  if (int line = 0; dwarf_lineno(row, &line) == 0) add(dwarf_linesrc(row, nullptr, nullptr), line);

  Dwarf_Files* files = nullptr;
  if (dwarf_getsrcfiles(&unit, &files, nullptr) != 0) return lines;
  for (Dwarf_Die& scope : scopes_at(unit, address))
    if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
      add(dwarf_filesrc(files, number_in(scope, DW_AT_call_file), nullptr, nullptr),
          number_in(scope, DW_AT_call_line));
  return lines;
}

std::vector<protocol::HostFrame> ElfFile::frames() const {
  std::vector<protocol::HostFrame> frames;
  Dwarf_Die unit;
  for (Dwarf_CU* at = nullptr;
       dwarf_ && dwarf_get_units(dwarf_.get(), at, &at, nullptr, nullptr, &unit, nullptr) == 0;) {
    Dwarf_Attribute attribute;
    const char* folder = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
    const char* command = dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &attribute));
    // Otherwise an address may be another variable's.
    if (folder && command &&
        std::string_view(command).find("-fstack-reuse=none") != std::string_view::npos)
      find_frames(unit, folder, nullptr, frames);
  }
  return frames;
}

std::span<const std::byte> ElfFile::section(std::string_view name) const {
  for (const Section& section : sections_of(elf_.get()))
    if (const Elf_Data* data = elf_getdata(section.contents, nullptr);
        section.name == name && data && data->d_buf)
      return {static_cast<const std::byte*>(data->d_buf), data->d_size};
  return {};
}

}  // namespace lab::toolchain
