#include "ptx/sass.hpp"

#include <algorithm>
#include <span>

#include "ptx/elf_tables.hpp"

namespace lab::ptx {
namespace {

std::string_view contents_of(std::string_view file, const ElfW(Shdr) & section) {
  return file.substr(std::min<std::size_t>(section.sh_offset, file.size()), section.sh_size);
}

std::string_view section_named(std::string_view file, std::string_view name) {
  const auto sections = elf_sections(file);
  if (sections.empty()) return {};
  const std::size_t names = table_at<ElfW(Ehdr)>(file, 0, 1)[0].e_shstrndx;
  if (names >= sections.size()) return {};
  const std::string_view text = contents_of(file, sections[names]);
  for (const auto& section : sections) {
    const std::string_view rest = text.substr(std::min<std::size_t>(section.sh_name, text.size()));
    if (rest.substr(0, rest.find('\0')) == name) return contents_of(file, section);
  }
  return {};
}

// One sequence of a DWARF line program. libdw reads only the section .debug_line, with its units.
class LineSequence {
 public:
  LineSequence(std::string_view table, std::size_t start) : table_(table), at_(start) {}

  void mark(std::span<Sass> code) {
    constexpr std::size_t header_at = 12;
    const auto header = table_at<std::int8_t>(table_, header_at, 3);
    if (header.empty() || header[1] <= 0) return;
    const int line_base = header[0];  // NOLINT(bugprone-signed-char-misuse): DWARF gives it a sign.
    const unsigned line_range = std::uint8_t(header[1]);
    const unsigned first_special = std::uint8_t(header[2]);
    while (at_ < table_.size()) {
      const unsigned opcode = byte();
      if (opcode >= first_special) {
        address_ += (opcode - first_special) / line_range;
        line_ += line_base + int((opcode - first_special) % line_range);
      }
      if (opcode >= first_special || opcode == copy) {
        add_row(code);
      } else if (opcode == extended) {
        const auto length = std::size_t(number(false));
        if (length == 1) return add_row(code);  // The sequence ends.
        at_ += std::min(length, table_.size());
      } else if (opcode == advance_address) {
        address_ += std::uint64_t(number(false));
      } else if (opcode == advance_line) {
        line_ += std::uint32_t(number(true));
      } else if (opcode == set_file || opcode == set_column) {
        number(false);
      } else if (opcode == advance_address_fully) {
        address_ += (255 - first_special) / line_range;
      }
    }
  }

 private:
  enum Opcode : std::uint8_t {
    extended,
    copy,
    advance_address,
    advance_line,
    set_file,
    set_column,
    advance_address_fully = 8,
  };

  unsigned byte() { return at_ < table_.size() ? std::uint8_t(table_[at_++]) : 0; }

  std::int64_t number(bool is_signed) {  // LEB128
    std::int64_t value = 0;
    for (unsigned shift = 0; shift < 56; shift += 7) {
      const unsigned part = byte();
      value |= std::int64_t{part & 0x7F} << shift;
      if (part < 0x80) return is_signed && part >= 0x40 ? value - (0x80LL << shift) : value;
    }
    return 0;
  }

  void add_row(std::span<Sass> code) {
    for (; marked_ < std::min<std::uint64_t>(address_ / sass_bytes, code.size()); ++marked_)
      code[marked_].ptx_line = row_line_;
    row_line_ = line_;
  }

  std::string_view table_;
  std::size_t at_;
  std::uint64_t address_ = 0;
  std::uint32_t line_ = 1;
  std::uint32_t row_line_ = 0;
  std::size_t marked_ = 0;
};

}  // namespace

std::vector<Sass> read_sass(std::string_view cubin, const std::string& kernel) {
  const std::vector<ElfSymbol> symbols = elf_symbols(cubin);
  const auto own = std::ranges::find(symbols, kernel, &ElfSymbol::name);
  const auto sections = elf_sections(cubin);
  if (own == symbols.end() || own->st_shndx >= sections.size()) return {};
  const std::string_view text = contents_of(cubin, sections[own->st_shndx]);
  const auto words = table_at<std::uint64_t>(text, 0, text.size() / sizeof(std::uint64_t));
  std::vector<Sass> code;
  for (std::size_t i = 0; i + 1 < words.size(); i += 2) code.push_back({words[i], words[i + 1]});

  // Each sequence begins with an address, which a relocation ties to its function.
  const std::string_view lines = section_named(cubin, ".nv_debug_line_sass");
  const std::string_view ties = section_named(cubin, ".rela.nv_debug_line_sass");
  bool has_lines = false;
  for (const auto& tie : table_at<Elf64_Rela>(ties, 0, ties.size() / sizeof(Elf64_Rela))) {
    const std::size_t index = ELF64_R_SYM(tie.r_info);
    if (index >= symbols.size() || symbols[index].st_shndx != own->st_shndx) continue;
    const std::size_t first = (symbols[index].st_value + tie.r_addend) / sass_bytes;
    LineSequence(lines, tie.r_offset + sizeof(std::uint64_t))
        .mark(std::span(code).subspan(std::min(first, code.size())));
    has_lines = true;
  }
  for (const ElfSymbol& symbol : symbols)
    if (symbol.st_shndx == own->st_shndx && symbol.name.starts_with("$__internal"))
      for (std::size_t i = symbol.st_value / sass_bytes;
           i < std::min<std::size_t>((symbol.st_value + symbol.st_size) / sass_bytes, code.size());
           ++i)
        code[i].ptx_line = 0;
  return has_lines ? code : std::vector<Sass>{};
}

}  // namespace lab::ptx
