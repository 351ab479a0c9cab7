#include "runtime/loading/modules.hpp"

#include <fmt/format.h>

#include "protocol/json.hpp"
#include "protocol/project.hpp"
#include "ptx/fatbin.hpp"
#include "ptx/link.hpp"
#include "runtime/api.hpp"
#include "runtime/loading/cubin.hpp"
#include "runtime/program_file.hpp"
#include "runtime/reporter.hpp"

namespace lab::runtime {
namespace {

// The runtime's part for kernels, which a device link adds. The simulator refuses calls of it.
bool is_device_runtime(const ptx::Module& module) {
  return module.function("cudaLaunchDeviceV2") != nullptr;
}

std::string capability_text(unsigned architecture) {
  return fmt::format("{}.{}", architecture / 10, architecture % 10);
}

[[noreturn]] void refuse_binary(const Binary& binary, Id why,
                                std::map<std::string, std::string> arguments = {}) {
  arguments["file"] = file_holding(binary.wrapper);
  stop(protocol::OverLimit{{.id = why, .arguments = arguments, .sites = {calling_site()}}});
}

}  // namespace

ptx::Module module_of(const Binary& binary) {
  const Request& request = Process::get().request();
  const unsigned card = request.options.architecture;
  std::vector<ptx::Module> modules;
  for (const auto& fatbin : ptx::compiled_fatbins(binary.wrapper)) {
    const std::string text = ptx::extract_ptx(fatbin, card);
    ptx::Module module = ptx::parse_module(text);
    if (text.empty() || is_device_runtime(module)) continue;
    const unsigned compiled = modules.emplace_back(std::move(module)).architecture;
    if (compiled != card && is_in_project())
      refuse_binary(binary, Id::other_architecture,
                    {{"compiled", capability_text(compiled)}, {"card", capability_text(card)}});
  }
  if (modules.empty()) refuse_binary(binary, Id::machine_code_only);
  return modules.size() == 1 ? std::move(modules[0]) : ptx::link(std::move(modules));
}

protocol::Resources resources_of(const Binary& binary) {
  const ProgramFile* file = ProgramFile::holding(binary.wrapper);
  if (protocol::Resources noted = file ? file->resources() : protocol::Resources{}; !noted.empty())
    return noted;
  return resources_in_cubin(
      ptx::extract_cubin(ptx::unwrap_fatbin(binary.wrapper), protocol::card::architecture));
}

std::string cubin_of(const Binary& binary) {
  const auto own = ptx::unwrap_fatbin(binary.wrapper);
  const auto compiled = ptx::compiled_fatbins(binary.wrapper);
  const bool is_linked = compiled.size() != 1 || compiled[0].data() != own.data();
  return is_linked ? "" : ptx::extract_cubin(own, protocol::card::architecture);
}

void adopt_architecture_of(const Binary& binary) {
  Process& process = Process::get();
  const char* target = std::getenv(protocol::target_variable);
  if (!target || !is_in_project() || process.request().calls != 0 ||
      nlohmann::json::parse(target).get<protocol::Target>().chosen)
    return;
  const auto fatbins = ptx::compiled_fatbins(binary.wrapper);
  protocol::Options options = process.request().options;
  const unsigned compiled =
      fatbins.empty() ? 0 : ptx::ptx_architecture(fatbins[0], options.architecture);
  if (compiled == options.architecture ||
      std::ranges::count(protocol::architectures, compiled) == 0)
    return;
  options.architecture = compiled;
  process.begin(Request::program, options);
  notify(protocol::Adopted{compiled});
}

}  // namespace lab::runtime
