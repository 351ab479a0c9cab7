#include "toolchain/ptxas.hpp"

#include <algorithm>
#include <charconv>
#include <vector>

#include "support/text.hpp"

namespace lab::toolchain {
namespace {

constexpr auto absent = std::string_view::npos;

bool is_info(std::string_view line) { return line.starts_with("ptxas info"); }

// The one line of the report with no prefix. It follows the function's name.
bool is_frame_line(std::string_view line, std::string_view previous) {
  return is_info(previous) && line.find(" bytes stack frame") != absent;
}

// Up to the next quote, or the line's end. Empty if the line lacks those words.
std::string name_after(std::string_view line, std::string_view words) {
  const std::size_t at = line.find(words);
  if (at == absent) return {};
  line.remove_prefix(at + words.size());
  return std::string(line.substr(0, line.find('\'')));
}

std::size_t number_before(std::string_view line, std::string_view unit) {
  const std::size_t end = line.find(unit);
  std::size_t number = 0;
  if (end != absent)
    std::from_chars(line.data() + (line.substr(0, end).rfind(' ') + 1), line.data() + end, number);
  return number;
}

// One run of ptxas, which is for one architecture.
struct Assembly {
  std::string target;  // "sm_90"
  protocol::Resources kernels;
  std::map<std::string, std::size_t> frame_bytes;  // Of all device functions.
};

std::vector<Assembly> assemblies_in(std::string_view output) {
  std::vector<Assembly> assemblies(1);
  protocol::KernelResources* kernel = nullptr;
  std::string kernel_name;
  std::string_view previous;
  for (const std::string_view line : support::split_lines(output)) {
    Assembly& assembly = assemblies.back();
    if (is_frame_line(line, previous)) {
      const std::string function = name_after(previous, "Function properties for ");
      const std::size_t frame = number_before(line, " bytes stack frame");
      if (kernel && function == kernel_name) {
        kernel->frame_bytes = frame;
        kernel->spill_store_bytes = number_before(line, " bytes spill stores");
        kernel->spill_load_bytes = number_before(line, " bytes spill loads");
      } else {
        assembly.frame_bytes[function] = frame;
        if (kernel) kernel->callee_frame_bytes[function] = frame;
      }
    }
    previous = line;
    if (!is_info(line)) continue;
    if (line.find(" bytes gmem") != absent) {  // Each run begins so.
      assemblies.emplace_back();
      kernel = nullptr;
    } else if (const std::string name = name_after(line, "entry function '"); !name.empty()) {
      assembly.target = name_after(line, "' for '");
      kernel = &assembly.kernels[kernel_name = name];
    } else if (kernel && line.find(": Used ") != absent) {
      kernel->registers = unsigned(number_before(line, " registers"));
      kernel->stack_bytes = number_before(line, " bytes cumulative stack size");
    }
  }
  return assemblies;
}

}  // namespace

protocol::Resources read_resources(std::string_view output, unsigned architecture,
                                   Callees callees) {
  for (Assembly& assembly : assemblies_in(output)) {
    if (!assembly.target.starts_with("sm_" + std::to_string(architecture))) continue;
    if (callees == Callees::shared)
      for (auto& [name, kernel] : assembly.kernels)
        kernel.callee_frame_bytes = assembly.frame_bytes;
    return std::move(assembly.kernels);
  }
  return {};
}

std::size_t most_static_shared_bytes(std::string_view output) {
  std::size_t most = 0;
  for (const std::string_view line : support::split_lines(output))
    if (is_info(line)) most = std::max(most, number_before(line, " bytes smem"));
  return most;
}

std::string without_resources(std::string_view output) {
  std::string rest;
  std::string_view previous;
  for (const std::string_view line : support::split_lines(output)) {
    if (!is_info(line) && !is_frame_line(line, previous)) rest.append(line) += '\n';
    previous = line;
  }
  return rest;
}

}  // namespace lab::toolchain
