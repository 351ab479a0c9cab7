#include "runtime/loading/cubin.hpp"

#include "ptx/elf_tables.hpp"

namespace lab::runtime {
namespace {

// The section .nv.info is a list of these. One of `sized_format` has `size` more bytes.
struct InfoHeader {
  std::uint8_t format;
  std::uint8_t attribute;
  std::uint16_t size;
};
constexpr std::uint8_t sized_format = 4;
enum InfoAttribute : std::uint8_t { frame_size = 0x11, stack_size = 0x12, register_count = 0x2f };
constexpr std::uint32_t unknown_stack = UINT32_MAX;  // With recursion.

}  // namespace

protocol::Resources resources_in_cubin(std::string_view cubin) {
  const std::vector<ptx::ElfSymbol> symbols = ptx::elf_symbols(cubin);
  protocol::Resources functions;
  for (const auto& section : ptx::elf_sections(cubin)) {
    if (section.sh_type != SHT_LOPROC || section.sh_info != 0) continue;
    for (std::size_t at = section.sh_offset; at < section.sh_offset + section.sh_size;) {
      const auto header = ptx::table_at<InfoHeader>(cubin, at, 1);
      if (header.empty()) break;
      const std::size_t size = header[0].format == sized_format ? header[0].size : 0;
      const auto words = ptx::table_at<std::uint32_t>(cubin, at + sizeof(InfoHeader), size / 4);
      at += sizeof(InfoHeader) + size;
      if (words.size() != 2 || words[0] >= symbols.size() || words[1] == unknown_stack) continue;
      protocol::KernelResources& function = functions[std::string(symbols[words[0]].name)];
      if (header[0].attribute == register_count) function.registers = words[1];
      if (header[0].attribute == frame_size) function.frame_bytes = words[1];
      if (header[0].attribute == stack_size) function.stack_bytes = words[1];
    }
  }
  return functions;
}

}  // namespace lab::runtime
