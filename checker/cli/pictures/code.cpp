#include "cli/pictures/code.hpp"

#include <algorithm>

#include "toolchain/disassembler.hpp"

namespace lab::cli {
namespace {

constexpr std::size_t most_listings = 16;

void add_listing(report::Scene& scene, const protocol::Listing& listing,
                 const toolchain::Program& program) {
  const std::vector<std::string> sass = toolchain::disassemble(listing.machine_code);
  scene.lacks_disassembler |= sass.empty() && !listing.machine_code.empty();
  std::map<std::pair<std::string, unsigned>, std::vector<const protocol::Listing::Statement*>>
      by_line;
  for (const protocol::Listing::Statement& statement : listing.statements)
    for (const protocol::Location& at : program.locate({statement.site}))
      by_line[{at.file, at.line}].push_back(&statement);
  for (const auto& [line, statements] : by_line) {
    report::LineCode& code = scene.code[line].emplace_back(report::LineCode{listing.kernel});
    std::vector<std::size_t> instructions;
    for (const protocol::Listing::Statement* statement : statements) {
      code.ptx.push_back(statement->ptx);
      instructions.insert(instructions.end(), statement->instructions.begin(),
                          statement->instructions.end());
    }
    std::ranges::sort(instructions);
    for (const std::size_t i : instructions)
      if (i < sass.size() && sass[i] != "NOP") code.sass.push_back(sass[i]);
  }
}

}  // namespace

// Each process lists a kernel once, with the first call that launches it.
void add_code(report::Scene& scene) {
  std::vector<const protocol::Listing*> seen;
  for (const report::RecordedCall& recorded : scene.calls)
    for (const protocol::Listing& listing : recorded.call.listings) {
      const auto is_same = [&](const protocol::Listing* other) {
        return other->kernel == listing.kernel && other->machine_code == listing.machine_code;
      };
      if (seen.size() == most_listings || std::ranges::any_of(seen, is_same)) continue;
      seen.push_back(&listing);
      add_listing(scene, listing, *recorded.program);
    }
}

}  // namespace lab::cli
