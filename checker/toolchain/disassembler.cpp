#include "toolchain/disassembler.hpp"

#include "config.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/temporary.hpp"
#include "support/text.hpp"
#include "toolchain/search_path.hpp"

namespace lab::toolchain {

std::vector<std::string> disassemble(std::span<const std::uint64_t> words) {
  const auto beside_nvcc = std::filesystem::path(config::nvcc).replace_filename("nvdisasm");
  const std::string program = exists(beside_nvcc)
                                  ? beside_nvcc.string()
                                  : std::string(find_program("nvdisasm").value_or(""));
  if (program.empty() || words.empty()) return {};
  const support::TemporaryFolder folder;
  support::write_file(folder.path() / "code",
                      std::string(reinterpret_cast<const char*>(words.data()), words.size_bytes()));
  const support::Finished listed =
      support::run({{program, "--binary", "SM90a", "code"}, folder.path()});
  std::vector<std::string> instructions;
  for (const std::string_view line : support::split_lines(listed.output)) {
    const std::size_t address_end = line.find("*/");
    const std::size_t end = line.find(';');
    if (address_end < end && end != std::string_view::npos)
      instructions.emplace_back(support::trim(line.substr(address_end + 2, end - address_end - 2)));
  }
  if (instructions.size() != words.size() / 2) instructions.clear();
  return instructions;
}

}  // namespace lab::toolchain
