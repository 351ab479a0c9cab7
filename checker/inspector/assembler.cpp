#include "inspector/assembler.hpp"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <unordered_map>

namespace lab::inspector {
namespace {

class Assembler {
 public:
  Assembler(const ptx::Module& module, const ptx::DebugSections& sections) : sections_(sections) {
    for (const ptx::Function& function : module.functions)
      if (function.debug.get() == &sections) find_labels(function);
  }

  std::string bytes_of(std::string_view text) {
    std::string bytes;
    ptx::Lexer lexer(text);
    lexer.expect('{');
    while (!lexer.accept('}')) {
      if (lexer.peek().kind == ptx::Token::name) {
        lexer.skip_past(':');
        continue;
      }
      const std::string_view width = lexer.take(ptx::Token::directive);
      const std::size_t size = width == "b8" ? 1 : width == "b16" ? 2 : width == "b32" ? 4 : 8;
      do {
        const std::uint64_t value = term(lexer) + std::uint64_t(lexer.signed_offset());
        bytes.append(reinterpret_cast<const char*>(&value), size);
      } while (lexer.accept(','));
    }
    return bytes;
  }

  std::vector<std::string> symbols;

 private:
  void find_labels(const ptx::Function& function) {
    const std::string_view body = function.body;
    std::uint32_t line = function.body_line;
    for (std::size_t at = 0; (at = body.find('\n', at)) != std::string_view::npos;) {
      ++line;
      if (const std::string_view rest = body.substr(++at); rest.starts_with('$'))
        addresses_[rest.substr(0, rest.find(':'))] = line;
    }
  }

  std::uint64_t term(ptx::Lexer& lexer) {
    const ptx::Token::Kind kind = lexer.peek().kind;
    if (kind != ptx::Token::name && kind != ptx::Token::directive) return lexer.literal().bits;
    const std::string_view name = lexer.take().text;
    if (kind == ptx::Token::directive) return 0;  // The start of a section.
    const auto [entry, added] = addresses_.emplace(name, 0);
    if (added && !name.starts_with("$L_")) {
      entry->second = Assembled::first_symbol + symbols.size();
      const auto renamed = sections_.renamed.find(name);
      symbols.emplace_back(renamed == sections_.renamed.end() ? name : renamed->second);
    }
    return entry->second;
  }

  const ptx::DebugSections& sections_;
  std::unordered_map<std::string_view, std::uint64_t> addresses_;
};

std::string elf_of(const std::map<std::string, std::string>& sections) {
  std::string file(sizeof(Elf64_Ehdr), '\0');
  std::string names(1, '\0');
  std::vector<Elf64_Shdr> headers(1);
  const auto add = [&](const std::string& name, const std::string& bytes, Elf64_Word type) {
    Elf64_Shdr& header = headers.emplace_back();
    header.sh_name = Elf64_Word(names.size());
    names += name + '\0';
    header.sh_type = type;
    header.sh_offset = file.size();
    header.sh_size = bytes.size();
    header.sh_addralign = 1;
    file += bytes;
  };
  for (const auto& [name, bytes] : sections) add("." + name, bytes, SHT_PROGBITS);
  add(".shstrtab", names, SHT_STRTAB);
  file.resize(file.size() + -file.size() % alignof(Elf64_Shdr));

  Elf64_Ehdr header{};
  std::memcpy(header.e_ident, ELFMAG, SELFMAG);
  header.e_ident[EI_CLASS] = ELFCLASS64;
  header.e_ident[EI_DATA] = ELFDATA2LSB;
  header.e_version = header.e_ident[EI_VERSION] = EV_CURRENT;
  header.e_type = ET_EXEC;
  header.e_shoff = file.size();
  header.e_ehsize = sizeof header;
  header.e_shentsize = sizeof(Elf64_Shdr);
  header.e_shnum = Elf64_Half(headers.size());
  header.e_shstrndx = Elf64_Half(headers.size() - 1);
  std::memcpy(file.data(), &header, sizeof header);
  return file.append(reinterpret_cast<const char*>(headers.data()),
                     headers.size() * sizeof(Elf64_Shdr));
}

}  // namespace

Assembled assemble(const ptx::Module& module, const ptx::DebugSections& sections) {
  Assembler assembler(module, sections);
  std::map<std::string, std::string> bytes;
  for (const auto& [name, text] : sections.text) bytes[name] = assembler.bytes_of(text);
  return {elf_of(bytes), std::move(assembler.symbols)};
}

}  // namespace lab::inspector
