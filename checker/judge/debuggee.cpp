#include "judge/debuggee.hpp"

#include "protocol/json.hpp"
#include "support/files.hpp"
#include "support/includes.hpp"
#include "support/text.hpp"

namespace lab::judge {
namespace {

// A header with no device code is in no debug information, but may have the macros and constants.
void add_headers(const std::filesystem::path& file, const std::string& text,
                 const toolchain::Staging& staging, protocol::debug::Sources& sources) {
  const auto find = [&](const std::filesystem::path& includer,
                        std::string_view name) -> std::optional<support::SourceFile> {
    std::vector folders = staging.user_folders;
    folders.insert(folders.begin(), includer.parent_path());
    for (const std::filesystem::path& folder : folders)
      if (const auto bytes = support::read_file((folder / name).lexically_normal()))
        return support::SourceFile{(folder / name).lexically_normal(), *bytes};
    return std::nullopt;
  };
  for (const support::SourceFile& header : support::headers_of({file, text}, find))
    sources.emplace("<" + header.path.string() + ">", support::normalise_source(header.bytes));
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
