#include "judge/debuggee.hpp"

#include "protocol/json.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lab::judge {
namespace {

// A header with no device code is in no debug information, but may have the macros and constants.
void add_headers(const std::filesystem::path& file, const std::string& text,
                 const toolchain::Staging& staging, protocol::debug::Sources& sources) {
  std::vector folders = staging.user_folders;
  folders.insert(folders.begin(), file.parent_path());
  for (const std::string_view line : support::split_lines(text)) {
    const std::string_view name = support::quoted_include(line);
    for (std::size_t i = 0; !name.empty() && i < folders.size(); ++i) {
      const std::filesystem::path header = (folders[i] / name).lexically_normal();
      const std::optional<std::string> bytes = support::read_file(header);
      if (!bytes) continue;
      const auto [entry, is_new] =
          sources.emplace("<" + header.string() + ">", support::normalise_source(*bytes));
      if (is_new) add_headers(header, entry->second, staging, sources);
      break;
    }
  }
}

}  // namespace

std::optional<protocol::debug::Sources> send_sources(const nlohmann::json& line,
                                                     const toolchain::Program& program,
                                                     Channel& channel,
                                                     const std::vector<std::string>& defines) try {
  using protocol::debug::SourcesWanted;
  if (!line.contains(SourcesWanted::key)) return std::nullopt;
  protocol::debug::Sources sources;
  for (const std::string& name : line.at(SourcesWanted::key).get<SourcesWanted>().files)
    if (const auto file = program.own_file(name))
      sources[name] = *file == program.source()
                          ? program.text()
                          : support::normalise_source(support::read_file(*file).value_or(""));
  protocol::debug::Sources all = sources;
  for (const auto& [name, text] : sources)
    add_headers(program.own_file(name).value_or(name), text, program.staging(), all);
  for (std::string define : defines) {
    if (define.find('=') == std::string::npos) define += "=1";
    all["<-D>"] += "#define " + define.replace(define.find('='), 1, " ") + "\n";
  }
  channel.process.send(protocol::one_line(all) + "\n");
  return sources;
} catch (const nlohmann::json::exception&) {
  throw Garbled();
}

}  // namespace lab::judge
