// The tables of an ELF file that is held in memory. A damaged one is empty.
#pragma once

#include <link.h>

#include <algorithm>
#include <string_view>
#include <vector>

namespace lab::ptx {

template <class T>
std::vector<T> table_at(std::string_view file, std::size_t offset, std::size_t count) {
  if (offset > file.size() || count > (file.size() - offset) / sizeof(T)) return {};
  std::vector<T> table(count);
  std::copy_n(file.data() + offset, count * sizeof(T), reinterpret_cast<char*>(table.data()));
  return table;
}

inline std::vector<ElfW(Shdr)> elf_sections(std::string_view file) {
  const auto header = table_at<ElfW(Ehdr)>(file, 0, 1);
  if (header.empty()) return {};
  return table_at<ElfW(Shdr)>(file, header[0].e_shoff, header[0].e_shnum);
}

struct ElfSymbol : ElfW(Sym) { std::string_view name; };

inline std::vector<ElfSymbol> elf_symbols(std::string_view file) {
  const auto sections = elf_sections(file);
  const auto table = std::ranges::find(sections, ElfW(Word){SHT_SYMTAB}, &ElfW(Shdr)::sh_type);
  if (table == sections.end() || table->sh_link >= sections.size()) return {};
  std::vector<ElfSymbol> symbols;
  for (const auto& symbol :
       table_at<ElfW(Sym)>(file, table->sh_offset, table->sh_size / sizeof(ElfW(Sym)))) {
    const std::string_view rest =
        file.substr(std::min(file.size(), sections[table->sh_link].sh_offset + symbol.st_name));
    symbols.push_back({symbol, rest.substr(0, rest.find('\0'))});
  }
  return symbols;
}

}  // namespace lab::ptx
