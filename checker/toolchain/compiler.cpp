#include "toolchain/compiler.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <sstream>

#include "config.hpp"
#include "protocol/card.hpp"
#include "protocol/frames.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "toolchain/attempts.hpp"
#include "toolchain/cache.hpp"
#include "toolchain/diagnostics.hpp"
#include "toolchain/flags.hpp"
#include "toolchain/nvcc.hpp"
#include "toolchain/ptxas.hpp"

namespace lab::toolchain {
namespace {

namespace fs = std::filesystem;

std::string cache_key(const Staging& staging, const CompileOptions& options,
                      const std::vector<std::string>& flags, const std::string& defines) {
  std::string key = fmt::format("{} {} {}\n{}\n{}", config::nvcc,
                                fs::last_write_time(config::nvcc).time_since_epoch().count(),
                                __VERSION__, fmt::join(flags, " "), defines);
  key +=
      fmt::format("{} {} {} {} {} {}\n", options.specific, options.card, options.least_architecture,
                  options.native, options.architecture.value_or(0), options.standard.value_or(0));
  for (const char* name : nvcc_variables) key += support::variable(name) + "\n";
  for (const fs::path& folder : staging.user_folders) key += folder.string() + "\n";
  return key + staging.source.string() + "\n" + staging.text;
}

// From a make rule, which nvcc writes one file to a line.
std::vector<fs::path> included_files(const Staging& staging) {
  std::vector<fs::path> files;
  const std::string rule =
      support::read_file(fs::path(staging.folder) / includes_name).value_or("");
  for (std::string_view line : support::split_lines(rule)) {
    if (!line.starts_with(' ')) continue;
    if (line.ends_with('\\')) line.remove_suffix(1);
    std::string name(support::trim(line));
    for (std::size_t at = 0; (at = name.find("\\ ", at)) != std::string::npos;) name.erase(at, 1);
    files.push_back(staging.real_file(name).value_or(name));
  }
  return files;
}

protocol::Finding refusal(std::string message, std::string advice) {
  return {"compile-error", "the file does not compile", std::move(message), std::move(advice)};
}

// A stranger's code gets copies of a folder's headers, and sees nothing else of it.
void offer_folder(const fs::path& folder, const fs::path& as, const fs::path& tree) {
  if (!support::is_confined()) return fs::create_directory_symlink(folder, as);
  if (!tree.empty()) {
    fs::copy(tree, as.parent_path() / "tree", fs::copy_options::recursive);
    return fs::create_directory_symlink("tree" / folder.lexically_relative(tree), as);
  }
  fs::create_directory(as);
  for (const fs::path& file : fs::directory_iterator(folder))
    if (is_header(file)) fs::copy_file(file, as / file.filename());
}

void append_resources(const fs::path& binary, const protocol::Resources& resources) {
  std::ofstream end(binary, std::ios::binary | std::ios::app);
  end << protocol::resources_marker << nlohmann::json(resources);
  if (!end.flush()) throw support::cannot_write(binary, errno);
}

Compiled build(Staging& staging, const CompileOptions& options) {
  const std::vector<std::string> flags = compile_flags(options, staging.text);
  const std::string defines = defines_for(options);
  const std::string epilogue =
      options.epilogue.empty() ? "" : "\n\n#line 1 \"lab-harness\"\n" + options.epilogue;
  const Cache cache(cache_key(staging, options, flags, defines) + epilogue);
  if (const auto entry = cache.find()) {
    staging.folder = entry->compiled_in;
    Program::Target target;
    std::istringstream(entry->compiled_for) >> target.architecture >> target.runs_on_card >>
        target.standard;
    return {Program({staging}, entry->binary, target), {}};
  }

  const auto folder = std::make_shared<const support::TemporaryFolder>();
  staging.folder = folder->path();
  support::write_file(folder->path() / staging.name(), staging.text + epilogue);
  support::write_file(folder->path() / defines_name, defines);
  for (std::size_t i = 0; i < staging.user_folders.size(); ++i)
    offer_folder(staging.user_folders[i], folder->path() / Staging::link_name(i),
                 i == 0 ? staging.tree : fs::path());
  const auto started = fs::file_time_type::clock::now();
  Attempts attempts(staging, options, flags);
  const std::optional<Program::Target> target = attempts.find_target();
  if (!target) return {std::nullopt, errors_in(attempts.result(), {&staging, 1}, options)};
  const fs::path made = folder->path() / binary_name;
  if (!options.object) {
    if (has_frames(options)) append_frames(made);
    append_resources(made,
                     read_resources(attempts.result().output, protocol::card::architecture,
                                    options.device_debug ? Callees::shared : Callees::per_kernel));
  }
  const std::string made_for =
      fmt::format("{} {:d} {}", target->architecture, target->runs_on_card, target->standard);
  const fs::path binary =
      cache.store({made, staging.folder, made_for}, included_files(staging), started);
  return {Program({staging}, binary, *target, binary == made ? folder : nullptr), {}};
}

// A probe takes a second, which is too long to add to every forgotten semicolon.
bool may_be_the_machines(const support::Finished& result,
                         const std::vector<protocol::Finding>& errors) {
  return errors.empty() || errors[0].locations.empty() ||
         result.output.find("No such file") != std::string::npos ||
         result.output.find("detected during") != std::string::npos ||
         std::ranges::any_of(nvcc_variables,
                             [](const char* name) { return !support::variable(name).empty(); });
}

}  // namespace

// A program whose frames cannot be read still runs, with coarser checks of its copies.
void append_frames(const fs::path& binary) {
  const support::Finished read = support::run({{config::symbols, binary, "frames"}});
  if (read.ending.succeeded())
    std::ofstream(binary, std::ios::binary | std::ios::app)
        << protocol::frames_marker << read.output;
}

std::vector<protocol::Finding> errors_in(support::Finished result,
                                         std::span<const Staging> stagings,
                                         const CompileOptions& options) {
  result.output = without_resources(result.output);
  std::vector<protocol::Finding> errors = read_diagnostics(result.output, stagings);
  if (hit_a_limit(result))
    errors = {refusal(fmt::format("The compiler needs more than {} seconds or {} GB for it.",
                                  compile_limits.seconds, compile_memory >> 30),
                      "Look for a template or a macro that expands without end.")};
  if (!machine_failed(result.output) && may_be_the_machines(result, errors))
    require_working_nvcc(stagings[0].text + "\n" + options.epilogue);
  if (ran_out_of_disk(result.output))
    throw support::CannotJudge(fmt::format(
        "The compiler has no room in {}. Free some, or name a folder on another disk in TMPDIR.",
        support::temporary_root().string()));
  if (errors.empty() || machine_failed(result.output))
    throw support::CannotJudge("nvcc failed, and not because of the file:\n" +
                               result.output.substr(0, 2000));
  refuse_missing_features(errors);
  return errors;
}

std::optional<support::SourceFile> header_beside(const fs::path& includer, std::string_view name) {
  std::error_code ignored;
  const fs::path header = fs::canonical(includer.parent_path() / name, ignored);
  // Anything but a regular file has the largest size there is.
  if (fs::file_size(header, ignored) > largest_source) return std::nullopt;
  return support::SourceFile{header, support::read_file(header).value_or("")};
}

std::vector<support::SourceFile> with_headers(const fs::path& file) {
  const support::SourceFile own{file, support::read_file(file).value_or("")};
  std::vector<support::SourceFile> all = support::headers_of(own, header_beside);
  all.insert(all.begin(), own);
  return all;
}

Compiled compile(const fs::path& source, const CompileOptions& options) {
  if (const std::uintmax_t size = fs::file_size(source); size > largest_source)
    return {std::nullopt,
            {refusal(fmt::format("It has {} bytes, and the limit is {}.", support::grouped(size),
                                 support::grouped(largest_source)),
                     "Check that this is the file you meant.")}};
  const auto bytes = support::read_file(source);
  if (!bytes)
    throw support::CannotJudge(fmt::format("Cannot read {}.", support::shown_path(source)));
  Staging staging{source, support::normalise_source(*bytes), {source.parent_path()}};
  staging.user_folders.insert(staging.user_folders.end(), options.include_folders.begin(),
                              options.include_folders.end());
  staging.tree = options.tree;
  if (staging.text.find('\0') != std::string::npos)
    return {std::nullopt,
            {refusal("It is not a text file.", "Save the source code as plain text, in UTF-8.")}};
  if (options.object && is_host_source(source)) staging.extension = source.extension();
  return build(staging, options);
}

}  // namespace lab::toolchain
