#include "toolchain/attempts.hpp"

#include <fmt/format.h>

#include "protocol/card.hpp"
#include "protocol/project.hpp"
#include "toolchain/diagnostics.hpp"
#include "toolchain/flags.hpp"
#include "toolchain/nvcc.hpp"
#include "toolchain/ptxas.hpp"

namespace lab::toolchain {

bool hit_a_limit(const support::Finished& result) {
  return result.ending.why == support::Ending::time ||
         result.ending.why == support::Ending::memory || ran_out_of_memory(result.output);
}

support::Finished Attempts::run_nvcc(const Program::Target& target, const Dialect& dialect) const {
  std::vector<std::string> flags = target_flags(options_, target);
  flags.insert(flags.begin(), {staging_.name(), fmt::format("-std=c++{}", dialect.standard)});
  flags.insert(flags.end(), flags_.begin(), flags_.end());
  if (dialect.extended_lambda) flags.emplace_back("--extended-lambda");
  return support::run(nvcc(flags, staging_.folder), compile_limits);
}

// 90a alone lets a kernel declare more than 48 KB of shared memory. That stays a mistake in a file
// that has no other need of 90a.
support::Finished Attempts::run_portably(const Program::Target& target,
                                         const Dialect& dialect) const {
  support::Finished result = run_nvcc(target, dialect);
  if (options_.specific || !result.ending.succeeded() ||
      most_static_shared_bytes(result.output) <= protocol::card::shared_per_block)
    return result;
  Program::Target plain = target;
  plain.specific = false;
  result = run_nvcc(plain, dialect);
  return result.output.find("too much shared data") != std::string::npos
             ? result
             : run_nvcc(target, dialect);
}

bool Attempts::works(const Program::Target& target, const Dialect& dialect) {
  if (gave_up_) return false;
  support::Finished result = run_portably(target, dialect);
  const bool succeeded = result.ending.succeeded();
  gave_up_ = hit_a_limit(result);
  const auto distance = [&](const support::Finished& failure) {
    const std::string output = without_resources(failure.output);
    return is_past_front_end(output) ? 0
                                     : read_diagnostics(output, {&staging_, 1}, SIZE_MAX).size();
  };
  const bool is_first = said_.empty();
  if (!succeeded) said_ += without_resources(result.output) + "\n";
  if (succeeded || gave_up_ || is_first || distance(result) < distance(result_))
    result_ = std::move(result);
  return succeeded;
}

// --extended-lambda makes CUDA's own header include <functional>, which is a third of a lesson's
// time to compile. So a file gets it only if it fails without, or plainly would. C++17 is nvcc's
// own choice, and has no std::lerp or `requires` for a file's names to clash with.
std::optional<Program::Target> Attempts::in_any_dialect(unsigned architecture) {
  const auto holds = [&](const char* mark) {
    return staging_.text.find(mark) != std::string::npos;
  };
  const bool has_lambda = holds("] __device__") || holds("] __host__");
  const Dialect first{options_.standard.value_or(20), has_lambda};
  Program::Target both{architecture, options_.card >= options_.least_architecture, first.standard};
  if (works(both, first)) return both;

  // Whether it compiles for the machine's card must not decide a verdict.
  const bool has_own_code = target_flags(options_, both).size() > 1;
  Program::Target alone{architecture, both.runs_on_card && !has_own_code, first.standard};
  if (has_own_code) {
    said_.clear();
    if (works(alone, first)) return alone;
  }
  const auto works_in = [&](const Dialect& dialect) -> std::optional<Program::Target> {
    both.standard = alone.standard = dialect.standard;
    if (!works(alone, dialect)) return std::nullopt;
    if (!has_own_code || works(both, dialect)) return both;
    return works(alone, dialect) ? std::optional(alone) : std::nullopt;
  };
  if (is_past_front_end(said_)) return std::nullopt;
  if (const auto target = has_lambda ? std::nullopt : works_in({first.standard, true}))
    return target;
  if (options_.standard || is_past_front_end(said_)) return std::nullopt;
  return works_in({17, has_lambda || said("extended-lambda")});
}

std::optional<Program::Target> Attempts::find_target() {
  if (options_.sealed) {
    for (const unsigned oldest : protocol::architectures)
      if (oldest >= options_.least_architecture && in_any_dialect(oldest))
        return Program::Target{oldest, true};
    return std::nullopt;
  }
  if (options_.is_for_card_alone())
    return in_any_dialect(options_.architecture.value_or(options_.card));
  if (auto target = in_any_dialect(options_.architecture.value_or(protocol::card::architecture)))
    return target;
  if (options_.architecture || options_.least_architecture > base_architecture ||
      !may_need_older_architecture(said_))
    return std::nullopt;
  const support::Finished failure = result_;
  const auto target = in_any_dialect(base_architecture);
  if (!target) result_ = failure;
  return target;
}

}  // namespace lab::toolchain
