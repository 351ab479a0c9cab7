#include "toolchain/diagnostics.hpp"

#include <array>
#include <regex>
#include <string>

#include "config.hpp"
#include "support/text.hpp"
#include "toolchain/unsupported.hpp"

namespace lab::toolchain {
namespace {

constexpr std::size_t most_errors_read = 60;
constexpr std::size_t longest_line = 600;  // std::regex recurses once a character.
constexpr std::size_t longest_message = 240;

struct Advice {
  std::string_view symptom;
  std::string_view text;
};

constexpr std::array advice{
    Advice{"expected a \";\"", "The semicolon is often missing from the end of the line before."},
    Advice{"expected a \"}\"", "Count the braces: one was opened and never closed."},
    Advice{"unrecognized token",
           "The line has a character that C++ does not know, such as a curly quote or a special "
           "space pasted from a page. Type it afresh."},
    Advice{"calling a __host__ function",
           "A kernel can call only functions marked __device__. Mark your own helper so; most of "
           "std:: is for the host alone."},
    Advice{
        "calling a constexpr __host__ function",
        "In a kernel, write min() and max() without std::, and mark your own helpers __device__."},
    Advice{"calling a __device__ function",
           "Only a kernel or a __device__ function can call that."},
    Advice{"call must be configured", "A kernel is launched as kernel<<<blocks, threads>>>(...)."},
    Advice{"must have a constant value",
           "An array's size and a template argument must be known when compiling. Use a constexpr "
           "constant: blockDim.x is not one."},
    Advice{"is undefined in device code",
           "A kernel cannot use a variable of the host's. Pass its value as an argument."},
    Advice{"identifier \"__shfl",
           "Old code has shuffles without a mask. Today they end in _sync and take one first: "
           "__shfl_down_sync(0xffffffff, value, stride)."},
    Advice{"initializer not allowed for __shared__",
           "A __shared__ array cannot be given values where it is declared. Let each thread store "
           "its own cell, then call __syncthreads()."},
    Advice{"is undefined",
           "Check the spelling, and that it is declared above this line and is still in scope."},
    Advice{"No such file or directory",
           "Check the header's name. One of your own goes beside the file, named in quotes."},
    Advice{"too much shared data", "A block can declare at most 48 KB of __shared__ memory."},
    Advice{"reference to `main",
           "A program needs a main(). To grade a lesson's file, use ./lab check."},
    Advice{"undefined reference", "It is declared and called, but the file does not define it."},
    Advice{"Unresolved extern function '__cudaCDP",
           "A kernel calls a function of the runtime, such as cudaMemsetAsync or cudaFree. Call "
           "it from host code, before the launch."},
    Advice{"Undefined reference", "Device code uses it, but none of the files defines it."},
    Advice{"ultiple definition",
           "Two files define it. Keep one definition, or if it is in a header, mark it inline."},
    Advice{"Unresolved extern", "It is declared and called, but the file does not define it."},
};

bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string simplify(std::string message) {
  static const std::regex bindings(R"( ?\[with [^\]]*\]?|_NV_ANON_NAMESPACE::)");
  static const std::regex mangled(R"('_Z(\d+)(\w+)')");
  message = std::regex_replace(message, bindings, "");
  if (std::smatch name; std::regex_search(message, name, mangled))
    message = name.prefix().str() + "'" +
              name.str(2).substr(0, std::stoul(name.str(1).substr(0, 3))) + "'" +
              name.suffix().str();
  if (message.size() > longest_message) message = message.substr(0, longest_message) + "...";
  return message;
}

std::string advice_on(const std::string& message) {
  // Each release of the toolkit adds to its libraries.
  static const std::regex toolkit_header(R"(^(cub|thrust|cuda|nvtx3)/\S+: No such file)");
  if (std::regex_search(message, toolkit_header))
    return std::string(
               "Check the header's name. If it is right, it may be newer than this "
               "machine's CUDA, which is ") +
           config::cuda_version + ".";
  const auto* known = std::ranges::find_if(
      advice, [&](const Advice& entry) { return mentions(message, entry.symptom); });
  return std::string(known != advice.end()
                         ? known->text
                         : "Mend the first error first: the others often follow from it.");
}

protocol::Finding error_saying(const std::string& message) {
  return {"compile-error", "the file does not compile", "The compiler says: " + simplify(message),
          advice_on(message)};
}

}  // namespace

std::vector<protocol::Finding> read_diagnostics(std::string_view output,
                                                std::span<const Staging> stagings,
                                                std::size_t most) {
  // The front end, gcc and the linker each write a place in their own way.
  static const std::regex placed(
      R"(^(?:\S*ld: )?([^\s(][^(]*?)[(:](\d{1,9})(?:\)|:\d+|:\(\S+\))?: (?:(?:catastrophic |fatal )?[Ee]rror[^:]*: (.*)|((?:undefined reference|multiple definition)[^;]*).*)$)");
  static const std::regex unplaced(
      R"(^(?:ptxas|nvlink) .*?(?:error|fatal) +: (.*)$|^.*: ((?:undefined reference|multiple definition)[^;]*).*$|^(?:At end of source: )?(?:catastrophic )?[Ee]rror: (.*)$)");
  static const std::regex opened(R"(^(.*)\((\d{1,9})\): note .*to match this.*$)");
  static const std::regex instantiated(R"( at line (\d{1,9}) of (.*)$)");

  std::vector<protocol::Finding> errors;
  const auto place = [&](const std::string& file, const std::string& line) {
    if (errors.empty() || !errors.back().locations.empty()) return;
    for (const Staging& staging : stagings)
      if (auto location = staging.locate(file, std::stoul(line)))
        errors.back().locations = {*location};
  };
  for (const std::string_view whole : support::split_lines(output)) {
    const std::string start(whole.substr(0, longest_line));
    const std::string end(whole.substr(whole.size() - std::min(whole.size(), longest_line)));
    std::smatch match;
    if (std::regex_match(start, match, placed)) {
      errors.push_back(error_saying(match.str(3) + match.str(4)));
      place(match.str(1), match.str(2));
    } else if (std::regex_match(start, match, unplaced) && !mentions(start, "assembly aborted") &&
               !mentions(start, "merge_elf")) {
      errors.push_back(error_saying(match.str(1) + match.str(2) + match.str(3)));
    } else if (std::regex_match(start, match, opened)) {
      place(match.str(1), match.str(2));
    } else if (std::regex_search(end, match, instantiated)) {
      place(match.str(2), match.str(1));  // An error inside a library, used from this line.
    } else if (!errors.empty() && support::trim(start).starts_with("argument types are") &&
               start.size() < longest_message) {
      errors.back().message += "; " + std::string(support::trim(start));
    }
    if (errors.size() > most_errors_read) break;
  }

  if (errors.empty() && mentions(output, "detected in the compilation of"))
    return {error_saying(std::string(support::split_lines(output)[0].substr(0, longest_line)))};

  std::vector<protocol::Finding> distinct;
  const auto line_of = [](const protocol::Finding& error) {
    return error.locations.empty() ? 0 : error.locations[0].line;
  };
  for (const protocol::Finding& error : errors)
    if (distinct.size() < most && std::ranges::count(distinct, line_of(error), line_of) == 0)
      distinct.push_back(error);
  return distinct;
}

bool may_need_older_architecture(std::string_view output) {
  return mentions(output, "#error") || mentions(output, "has already been defined");
}

bool is_past_front_end(std::string_view output) {
  return mentions(output, "ld returned") || output.starts_with("ptxas ") ||
         mentions(output, "\nptxas ");
}

std::optional<protocol::Finding> why_library_is_refused(std::string_view name) {
  for (const std::string library : {"cuBLAS", "cuFFT", "cuRAND", "cuSPARSE", "cuSOLVER", "cuDNN",
                                    "cuTENSOR", "NCCL", "NPP", "NVBLAS", "nvJPEG"})
    if (name.starts_with(support::lower(library))) {
      protocol::Finding lack = Unsupported("the library " + library, {}).finding;
      lack.advice += " That library is machine code, so the program needs a real GPU.";
      return lack;
    }
  return std::nullopt;
}

void refuse_missing_features(const std::vector<protocol::Finding>& errors) {
  // A library's header that is not there, or its function that is not linked.
  static const std::regex library(
      R"((?:says: (?:\w+/)?(?=\S+: No such file)|undefined reference to .)(cublas|cufft|curand|cusparse|cusolver|cudnn|nccl|npp|nvrtc|nvml|cu[A-Z]\w+|mpi|MPI))");
  for (const protocol::Finding& error : errors) {
    if (mentions(error.message, "requires separate compilation"))
      throw Unsupported("dynamic parallelism", error.locations);
    if (std::smatch name; std::regex_search(error.message, name, library)) {
      std::string what = name.str(1);
      if (what.starts_with("cu") && std::isupper(static_cast<unsigned char>(what[2])))
        throw Unsupported("the driver API: " + what, error.locations);
      if (what.starts_with("cu"))
        std::transform(what.begin() + 2, what.end(), what.begin() + 2, ::toupper);
      throw Unsupported("the library " + what, error.locations);
    }
  }
}

bool ran_out_of_disk(std::string_view output) {
  return mentions(output, "No space left on device") || mentions(output, "Disk quota exceeded");
}

bool machine_failed(std::string_view output) {
  return ran_out_of_disk(output) ||
         std::ranges::any_of(std::array{"Input/output error", "Killed signal terminated",
                                        "Resource temporarily unavailable"},
                             [&](const char* sign) { return mentions(output, sign); });
}

bool ran_out_of_memory(std::string_view output) {
  return mentions(output, "out of memory") || mentions(output, "Out of memory") ||
         mentions(output, "memory exhausted");
}

}  // namespace lab::toolchain
