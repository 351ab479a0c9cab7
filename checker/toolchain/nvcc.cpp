#include "toolchain/nvcc.hpp"

#include <fmt/format.h>

#include "config.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lab::toolchain {
namespace {

namespace fs = std::filesystem;

// What a toolchain may lack. A misspelt header must stay the file's mistake, so the probe includes
// one that every such library has.
struct Library {
  std::string_view start;  // Of its headers' names.
  std::string_view header;
};
constexpr std::array optional_libraries{
    Library{"cub/", "cub/cub.cuh"},          Library{"thrust/", "thrust/device_vector.h"},
    Library{"cuda/", "cuda/atomic"},         Library{"cooperative_groups", "cooperative_groups.h"},
    Library{"nvtx3/", "nvtx3/nvToolsExt.h"}, Library{"cuda_profiler_api.h", "cuda_profiler_api.h"},
    Library{"cuda_fp16.h", "cuda_fp16.h"},   Library{"format>", "format"}};

bool includes_library(std::string_view source, const Library& library) {
  return std::ranges::any_of(support::split_lines(source), [&](std::string_view line) {
    const std::size_t quote = line.find_first_of("<\"");
    return support::trim(line).starts_with("#include") && quote != std::string_view::npos &&
           line.substr(quote + 1).starts_with(library.start);
  });
}

support::Finished compile_probe(const std::string& text, const char* without = nullptr) {
  const support::TemporaryFolder folder;
  support::write_file(folder.path() / "probe.cu", text);
  support::Command command = nvcc({"-std=c++20", "-arch=sm_75", "-cudart=shared",
                                   "--no-device-link", "-w", "-o", "probe", "probe.cu"},
                                  folder.path());
  if (without) command.arguments.insert(command.arguments.begin(), {"/usr/bin/env", "-u", without});
  return support::run(command, compile_limits);
}

std::string first_complaint(const support::Finished& failure) {
  if (failure.ending.why == support::Ending::time) return "nothing, for two minutes";
  if (support::trim(failure.output).empty())
    return fmt::format("nothing, and ends with status {}", failure.ending.code);
  for (const std::string_view line : support::split_lines(failure.output))
    if (line.find("error") != std::string_view::npos) return std::string(line.substr(0, 400));
  return std::string(support::trim(failure.output).substr(0, 400));
}

std::string cure_for(const std::string& probe) {
  for (const char* name : nvcc_variables)
    if (!support::variable(name).empty() && compile_probe(probe, name).ending.succeeded())
      return fmt::format(
          "It does compile without the variable {0}. Run `unset {0}`, and try again.", name);
  return "`./lab setup` looks for a toolchain that works, and `./lab setup --conda` fetches a "
         "complete one. Both keep your work.";
}

}  // namespace

support::Command nvcc(std::vector<std::string> arguments, const fs::path& folder) {
  arguments.insert(arguments.begin(), config::nvcc);
  // A toolkit from conda has its host compiler beside it, and must not take the system's.
  const std::string beside = fs::path(config::nvcc).parent_path();
  std::string path = support::variable("PATH");
  if ((":" + path + ":").find(":" + beside + ":") == std::string::npos) path = beside + ":" + path;
  return {arguments,
          folder,
          {{"PATH", path}, {"LC_ALL", "C"}, {"TMPDIR", folder}},
          false,
          compile_memory};
}

fs::path probe_file() { return fs::path(config::root) / "checker/tools/probe.cu"; }

void require_working_nvcc(std::string_view source) {
  const std::optional<std::string> program = support::read_file(probe_file());
  if (!program)
    throw support::CannotJudge(fmt::format("Cannot read {}.", support::shown_path(probe_file())));
  std::string probe;
  for (const Library& library : optional_libraries)
    if (includes_library(source, library)) probe += fmt::format("#include <{}>\n", library.header);
  probe += *program;
  const support::Finished result = compile_probe(probe);
  if (result.ending.succeeded()) return;
  throw support::CannotJudge(
      fmt::format("This machine's CUDA {} cannot compile even a small kernel that is known to be "
                  "right. It says:\n  {}\n{}",
                  config::cuda_version, first_complaint(result), cure_for(probe)));
}

}  // namespace lab::toolchain
