#include "judge/debuggee.hpp"

#include "protocol/json.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lab::judge {

std::optional<protocol::debug::Sources> send_sources(const nlohmann::json& line,
                                                     const toolchain::Program& program,
                                                     Channel& channel) try {
  using protocol::debug::SourcesWanted;
  if (!line.contains(SourcesWanted::key)) return std::nullopt;
  protocol::debug::Sources sources;
  for (const std::string& name : line.at(SourcesWanted::key).get<SourcesWanted>().files)
    if (const auto file = program.own_file(name))
      sources[name] = *file == program.source()
                          ? program.text()
                          : support::normalise_source(support::read_file(*file).value_or(""));
  channel.process.send(protocol::one_line(sources) + "\n");
  return sources;
} catch (const nlohmann::json::exception&) {
  throw Garbled();
}

}  // namespace lab::judge
