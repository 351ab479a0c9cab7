#include "runtime/listing.hpp"

#include <algorithm>
#include <map>
#include <sstream>

namespace lab::runtime {

protocol::Listing listing_of(const sim::Program& program) {
  constexpr std::size_t most_instructions = 8000;
  protocol::Listing listing{.kernel = program.name};
  if (program.ops.size() > most_instructions) return listing;
  std::map<std::uint32_t, std::string> text;  // By line of the module.
  for (const sim::Routine& routine : program.routines) {
    std::istringstream body(routine.function->body);
    for (std::uint32_t line = routine.function->body_line; std::getline(body, text[line]); ++line) {
    }
  }
  std::map<std::uint32_t, std::size_t> entries;  // Likewise.
  for (const sim::Op& op : program.ops) {
    std::string& statement = text[op.ptx_line];
    if (statement.find(';') == std::string::npos && statement.find("call") == std::string::npos)
      continue;
    if (!entries.emplace(op.ptx_line, listing.statements.size()).second) continue;
    std::erase(statement, '\t');
    listing.statements.push_back({{.lines = program.sources[op.source].lines}, statement});
  }
  for (std::size_t i = 0; i < program.sass.size() && i < 2 * most_instructions; ++i) {
    const ptx::Sass& sass = program.sass[i];
    listing.machine_code.insert(listing.machine_code.end(), {sass.low, sass.high});
    if (const auto entry = entries.find(sass.ptx_line); entry != entries.end())
      listing.statements[entry->second].instructions.push_back(i);
  }
  return listing;
}

}  // namespace lab::runtime
