#include "toolchain/compiler.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <regex>
#include <set>

#include "config.hpp"
#include "protocol/card.hpp"
#include "protocol/frames.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "toolchain/cache.hpp"
#include "toolchain/diagnostics.hpp"
#include "toolchain/nvcc.hpp"
#include "toolchain/ptxas.hpp"

namespace lab::toolchain {
namespace {

namespace fs = std::filesystem;

// 80 brings __reduce_add_sync and its kin. 90 brings much that the simulator will refuse by name.
constexpr std::array architectures{base_architecture, 80U, 86U, 89U, 90U};

constexpr std::array usual_cards{75U, 80U, 86U, 89U, 90U, 100U, 120U};

constexpr const char* binary_name = "program.out";
constexpr const char* defines_name = "defines.txt";
constexpr const char* includes_name = "includes.d";

bool is_safe_in_shell(unsigned char c) {
  return std::isalnum(c) || std::string_view("/._-").find(char(c)) != std::string_view::npos;
}

std::string machine_codes() {
  const support::TemporaryFolder folder;  // Even for this, nvcc writes a file.
  const support::Finished listed = support::run(nvcc({"--list-gpu-code"}, folder.path()));
  if (!listed.ending.succeeded())
    throw support::CannotJudge("nvcc cannot say which GPUs it knows:\n" +
                               listed.output.substr(0, 2000));
  return listed.output;
}

bool has_machine_code_for(unsigned architecture) {
  static const std::string codes = machine_codes();
  return codes.find(fmt::format("sm_{}\n", architecture)) != std::string::npos;
}

bool is_for_card_alone(const CompileOptions& options) {
  return options.native && has_machine_code_for(options.card);
}

// The simulated card's machine code is never run. It gives the kernels' registers and frames, and
// only the assembler notices some mistakes.
std::set<unsigned> machines_for(unsigned ptx, const CompileOptions& options) {
  std::set<unsigned> machines;
  if (options.card >= ptx && has_machine_code_for(options.card)) machines.insert(options.card);
  if (!is_for_card_alone(options)) machines.insert(protocol::card::architecture);
  for (const unsigned card : usual_cards)
    if (options.sealed && card >= ptx && has_machine_code_for(card)) machines.insert(card);
  return machines;
}

bool has_frames(const CompileOptions& options) { return options.executable && !options.sealed; }

// The simulator and the card run the same PTX. Host code is not optimised, which keeps its
// lines exact.
std::vector<std::string> flags_for(unsigned ptx, const CompileOptions& options) {
  std::vector<std::string> flags{
      "-std=c++20",
      options.sealed         ? "-Xlinker=--strip-all"
      : options.device_debug ? "-G"
                             : "-lineinfo",
      "-cudart=shared",
      "--no-device-link",
      ptx == 90 && !options.sealed && options.card <= 90
          ? "-gencode=arch=compute_90a,code=[compute_90a,sm_90a]"
          : fmt::format("-gencode=arch=compute_{0},code=[compute_{0},sm_{1}]", ptx,
                        fmt::join(machines_for(ptx, options), ",sm_")),
      "-Xptxas=-v",
      fmt::format("-Xcompiler=-g1,-pthread,-iquote,{},@{}", Staging::link_name(0), defines_name),
      "-ldl",  // For NVTX. It is part of the C library only since glibc 2.34.
      "-w",
      "-MMD",
      "-MF",
      includes_name,
      "-o",
      binary_name};
  if (!options.executable)
    flags.insert(flags.end(),
                 {"-shared", "-Xcompiler=-fPIC,-fno-gnu-unique", "-Xlinker=-z,defs,-Bsymbolic"});
  // For the sizes of local variables, each in a place of its own.
  if (has_frames(options)) flags.emplace_back("-Xcompiler=-g2,-fstack-reuse=none");
  if (options.fast_math) flags.emplace_back("--use_fast_math");
  for (std::size_t i = 1; i <= options.include_folders.size(); ++i)
    flags.push_back("-I" + Staging::link_name(i));
  for (const std::string& library : options.libraries) flags.push_back("-l" + library);
  // The toolkit's libraries need not be where the system looks.
  if (const std::string folder = fs::path(config::real_runtime).parent_path();
      !options.libraries.empty() && std::ranges::all_of(folder, is_safe_in_shell))
    flags.push_back("-Xlinker=-rpath," + folder);
  flags.insert(flags.end(), options.flags.begin(), options.flags.end());
  return flags;
}

// A response file for the preprocessor, which keeps the user's text away from nvcc's shell.
std::string defines_for(const CompileOptions& options) {
  std::string text;
  for (const std::string& define : options.defines) {
    text += "-D";
    for (const char c : define) text += {'\\', c};
    text += '\n';
  }
  return text;
}

std::string cache_key(const Staging& staging, const std::vector<std::string>& flags,
                      const std::string& defines) {
  std::string key = fmt::format("{} {} {}\n{}\n{}", config::nvcc,
                                fs::last_write_time(config::nvcc).time_since_epoch().count(),
                                __VERSION__, fmt::join(flags, " "), defines);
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
void offer_folder(const fs::path& folder, const fs::path& as) {
  if (!support::is_confined()) return fs::create_directory_symlink(folder, as);
  fs::create_directory(as);
  for (const fs::path& file : fs::directory_iterator(folder))
    if (is_header(file)) fs::copy_file(file, as / file.filename());
}

bool hit_a_limit(const support::Finished& result) {
  return result.ending.why == support::Ending::time ||
         result.ending.why == support::Ending::memory || ran_out_of_memory(result.output);
}

// The optimiser replaces a shared scalar that is only ever given one constant by that constant,
// which erases any race on it. So those two passes are left out for a file that may have one.
bool may_fold_shared(const std::string& text) {
  static const std::regex declaration(R"(__shared__[^;]{1,200};)");
  static const std::regex scalar(R"((\w{1,60}) ?[,;])");
  for (std::sregex_iterator line(text.begin(), text.end(), declaration), end; line != end; ++line)
    for (std::sregex_iterator name((*line)[0].first, (*line)[0].second, scalar); name != end;
         ++name)
      if (std::regex_search(text,
                            std::regex("\\b" + name->str(1) + R"( {0,9}= {0,9}[\w.+*/ -]{1,60};)")))
        return true;
  return false;
}

// --extended-lambda makes CUDA's own header include <functional>, which is a third of a lesson's
// time to compile. So a file gets it only if it fails without, or plainly would.
support::Finished run_nvcc(std::vector<std::string> flags, const Staging& staging) {
  const auto holds = [&](const char* mark) { return staging.text.find(mark) != std::string::npos; };
  if (!holds("] __device__") && !holds("] __host__")) {
    support::Finished result = support::run(nvcc(flags, staging.folder), compile_limits);
    if (result.ending.succeeded() || hit_a_limit(result)) return result;
  }
  flags.emplace_back("--extended-lambda");
  return support::run(nvcc(flags, staging.folder), compile_limits);
}

// A program whose frames cannot be read still runs, with coarser checks of its copies.
void append_frames(const fs::path& binary) {
  const support::Finished read = support::run({{config::symbols, binary, "frames"}});
  if (read.ending.succeeded())
    std::ofstream(binary, std::ios::binary | std::ios::app)
        << protocol::frames_marker << read.output;
}

void append_resources(const fs::path& binary, const protocol::Resources& resources) {
  std::ofstream end(binary, std::ios::binary | std::ios::app);
  end << protocol::resources_marker << nlohmann::json(resources);
  if (!end.flush()) throw support::cannot_write(binary, errno);
}

// `failure` is set to what nvcc said, if there is no program.
std::optional<Program> build(Staging& staging, unsigned ptx, const CompileOptions& options,
                             support::Finished& failure) {
  std::vector<std::string> flags = flags_for(ptx, options);
  if (!options.device_debug && may_fold_shared(staging.text))
    flags.emplace_back("-Xcicc=--Xopt,-disable-GlobalOptimizerPass,--Xopt,-disable-IPSCCPPass");
  const std::string defines = defines_for(options);
  const std::string epilogue =
      options.epilogue.empty() ? "" : "\n\n#line 1 \"lab-harness\"\n" + options.epilogue;
  const Cache cache(cache_key(staging, flags, defines) + epilogue);
  if (const auto entry = cache.find()) {
    staging.folder = entry->compiled_in;
    return Program(staging, entry->binary, options.card >= ptx);
  }

  const auto folder = std::make_shared<const support::TemporaryFolder>();
  staging.folder = folder->path();
  support::write_file(folder->path() / staging.name(), staging.text + epilogue);
  support::write_file(folder->path() / defines_name, defines);
  for (std::size_t i = 0; i < staging.user_folders.size(); ++i)
    offer_folder(staging.user_folders[i], folder->path() / Staging::link_name(i));
  flags.insert(flags.begin(), staging.name());
  const auto started = fs::file_time_type::clock::now();
  failure = run_nvcc(flags, staging);
  const protocol::Resources resources =
      read_resources(failure.output, protocol::card::architecture,
                     options.device_debug ? Callees::shared : Callees::per_kernel);
  failure.output = without_resources(failure.output);  // Its "sm_90" is no sign of anything.
  if (!failure.ending.succeeded()) return std::nullopt;
  const fs::path made = folder->path() / binary_name;
  if (has_frames(options)) append_frames(made);
  append_resources(made, resources);
  const fs::path binary = cache.store({made, staging.folder}, included_files(staging), started);
  return Program(staging, binary, options.card >= ptx, binary == made ? folder : nullptr);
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

std::vector<protocol::Finding> errors_in(const support::Finished& result, const Staging& staging,
                                         const CompileOptions& options) {
  std::vector<protocol::Finding> errors = read_diagnostics(result.output, staging);
  if (hit_a_limit(result))
    errors = {refusal(fmt::format("The compiler needs more than {} seconds or {} GB for it.",
                                  compile_limits.seconds, compile_memory >> 30),
                      "Look for a template or a macro that expands without end.")};
  if (!machine_failed(result.output) && may_be_the_machines(result, errors))
    require_working_nvcc(staging.text + "\n" + options.epilogue);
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

}  // namespace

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
  if (staging.text.find('\0') != std::string::npos)
    return {std::nullopt,
            {refusal("It is not a text file.", "Save the source code as plain text, in UTF-8.")}};
  support::Finished failure;
  for (const unsigned oldest : architectures) {
    const unsigned ptx = is_for_card_alone(options) ? options.card : oldest;
    if (ptx < options.least_architecture) continue;
    if (ptx > 80 && ptx < 90 && ptx != options.least_architecture) continue;
    if (auto program = build(staging, ptx, options, failure)) return {program, {}};
    if (!needs_newer_architecture(failure.output)) break;
  }
  return {std::nullopt, errors_in(failure, staging, options)};
}

}  // namespace lab::toolchain
