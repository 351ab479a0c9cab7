// The simulator against what an H100 did, as kept under programs/recorded/. On a machine with a
// card, KERNEL_LAB_RECORD=1 ./lab test fidelity records it all anew.
#include <cmath>
#include <cstdlib>
#include <sstream>

#include "config.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "tests/generators.hpp"
#include "tests/support.hpp"

namespace lab::tests {
namespace {

bool recording() { return std::getenv("KERNEL_LAB_RECORD") != nullptr; }

// Returns what the simulator printed, and what the card did.
std::pair<std::string, std::string> both_outputs(const fs::path& program, Words options,
                                                 const std::string& name, int status = 0) {
  const fs::path recorded = programs() / "recorded" / name;
  options.insert(options.begin(), {"-I", programs()});
  if (recording()) {
    Words on_card = options;
    on_card.insert(on_card.begin(), "--gpu");
    const Result card = run_program(program, on_card);
    REQUIRE_MESSAGE(card.status == 0, card.text);
    support::write_file(recorded, card.output);
  }
  const Result simulated = run_program(program, options);
  CHECK_MESSAGE(simulated.status == status, simulated.text);
  return {simulated.output, text_of(recorded)};
}

// Returns how many there are.
std::size_t check_lines(const std::pair<std::string, std::string>& outputs) {
  const auto ours = support::split_lines(outputs.first);
  const auto theirs = support::split_lines(outputs.second);
  REQUIRE(ours.size() == theirs.size());
  for (std::size_t i = 0; i < ours.size(); ++i)
    CHECK(std::string(ours[i]) == std::string(theirs[i]));
  return ours.size();
}

// Kept, so that a difference can be looked into.
fs::path generated(const std::string& name, const std::string& text) {
  const fs::path file = fs::path(config::build) / "checker/tests" / name;
  support::write_file(file, text);
  return file;
}

struct Real {
  Real(std::uint64_t bits, const std::string& form) {
    const int width = form.find("=f64") != std::string::npos   ? 64
                      : form.find("=f32") != std::string::npos ? 32
                                                               : 16;
    const int fraction = width == 64 ? 52 : width == 32 ? 23 : 10;
    const std::uint64_t magnitude = bits & ~(std::uint64_t{1} << (width - 1));
    const int top = (1 << (width - 1 - fraction)) - 1;
    const int exponent = int(magnitude >> fraction);
    const std::uint64_t digits = magnitude & ((std::uint64_t{1} << fraction) - 1);
    const int sign = bits == magnitude ? 1 : -1;
    is_nan = exponent == top && digits != 0;
    rank = sign * static_cast<long double>(magnitude);
    value = sign *
            std::ldexp(static_cast<long double>(digits | std::uint64_t{exponent != 0} << fraction),
                       std::max(exponent, 1) - top / 2 - fraction);
  }

  bool is_nan;
  long double rank;  // Neighbouring values differ by one.
  long double value;
};

void check_within_bounds(const std::string& form, std::string_view simulated,
                         std::string_view card) {
  long double ulps = 0;
  double absolute = 0;
  std::istringstream(form.substr(1)) >> ulps >> absolute;
  std::istringstream ours{std::string(simulated)};
  std::istringstream theirs{std::string(card)};
  for (std::uint64_t a = 0, b = 0; theirs >> std::hex >> b;) {
    REQUIRE(bool(ours >> std::hex >> a));
    const Real x(a, form);
    const Real y(b, form);
    const bool near = std::abs(x.rank - y.rank) <= ulps ||
                      (absolute != 0 && std::abs(x.value - y.value) <= std::exp2(-absolute));
    CHECK_MESSAGE((x.is_nan || y.is_nan ? x.is_nan == y.is_nan : near), form, ": ", a,
                  " against the card's ", b);
  }
}

constexpr std::array counters{
    std::pair{"global_load_requests", "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum"},
    std::pair{"global_load_sectors", "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"},
    std::pair{"global_store_requests", "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum"},
    std::pair{"global_store_sectors", "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum"},
    std::pair{"shared_load_conflicts", "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum"},
    std::pair{"shared_store_conflicts",
              "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_st.sum"}};

// A line for each launch, with the counters in the order above.
void record_counters(const fs::path& program, const fs::path& recorded) {
  std::string metrics;
  for (const auto& [ours, theirs] : counters)
    metrics += std::string(metrics.empty() ? "" : ",") + theirs;
  const support::Finished ncu = support::run({{"/usr/bin/env", "ncu", "--csv", "--metrics", metrics,
                                               lab_program(), "run", "--gpu", program}},
                                             {.seconds = 600});
  REQUIRE_MESSAGE(ncu.ending.succeeded(), ncu.output);
  std::map<int, std::array<std::string, counters.size()>> launches;
  for (const std::string_view line : support::split_lines(ncu.output)) {
    for (std::size_t i = 0; i < counters.size(); ++i) {
      if (line.find(counters[i].second) == std::string_view::npos || !line.starts_with('"'))
        continue;
      std::string value(line.substr(line.rfind("\",\"")));
      std::erase_if(value, [](char c) { return c == '"' || c == ','; });
      launches[std::stoi(std::string(line.substr(1)))][i] = value;
    }
  }
  std::string table;
  for (const auto& [launch, values] : launches)
    for (const std::string& value : values)
      table += value + (&value == &values.back() ? "\n" : " ");
  support::write_file(recorded, table);
}

}  // namespace

TEST_CASE(
    "every instruction form agrees with the card: bit for bit, or within the manual's bounds") {
  const fs::path program = generated("forms.cu", forms_program(text_of(programs() / "forms.txt")));
  const auto [simulated, card] = both_outputs(program, {"--arch", "90"}, "forms.txt");
  const auto ours = support::split_lines(simulated);
  const auto theirs = support::split_lines(card);
  REQUIRE(ours.size() == theirs.size());
  REQUIRE(ours.size() > 1000);
  for (std::size_t i = 0; i < ours.size(); ++i) {
    const std::size_t tab = ours[i].find('\t');
    if (ours[i].starts_with('~'))
      check_within_bounds(std::string(ours[i].substr(0, tab)), ours[i].substr(tab),
                          theirs[i].substr(tab));
    else
      CHECK(std::string(ours[i]) == std::string(theirs[i]));
  }
}

TEST_CASE("every form of the tensor cores' instructions agrees with the card, bit for bit") {
  const fs::path program =
      generated("matrices.cu", matrix_forms_program(text_of(programs() / "matrices.txt")));
  CHECK(check_lines(both_outputs(program, {}, "matrices.txt")) > 300);
}

TEST_CASE(
    "copies, mbarriers, clusters and tensor maps do what the card did, and are refused alike") {
  for (const std::string name : {"hopper", "tensor_maps"}) {
    const fs::path program = programs() / (name + ".cu");
    CHECK(check_lines(both_outputs(program, {}, name + ".txt")) > 10);
    check_lines(both_outputs(program, {"--", "refusals"}, name + ".refusals.txt", 1));
  }
  for (const std::string fault :
       {"unaligned-tile", "unaligned-corner", "negative-store", "unaligned-store"})
    check_lines(both_outputs(programs() / "tensor_maps.cu", {"--", fault},
                             "tensor_maps." + fault + ".txt", 1));
}

TEST_CASE("generated kernels agree with the card, optimised or not") {
  const fs::path program = generated("kernels.cu", random_kernels(1, 60));
  for (const Words& options : {Words{}, Words{"-G"}}) {
    const auto [simulated, card] = both_outputs(program, options, "kernels.txt");
    CHECK(simulated == card);
  }
}

TEST_CASE("a tour of the language and the runtime prints what the card printed, optimised or not") {
  for (const Words& options : {Words{}, Words{"-G"}}) {
    const auto [simulated, card] =
        both_outputs(programs() / "features.cu", options, "features.txt");
    CHECK(simulated == card);
  }
}

TEST_CASE("misuse of the runtime gives the card's errors, case by case") {
  const fs::path program = programs() / "runtime_errors.cu";
  const std::string names = run_program(program).output;
  std::string transcript;
  for (const std::string_view name : support::split_lines(names)) {
    const Result result = run_program(program, {"--", std::string(name)});
    transcript += std::string(name) + "\n" + result.output;
    if (name == "kernel-one-past-end") CHECK(result.first_finding().at("kind") == "out-of-bounds");
  }
  CHECK(transcript ==
        text_of(programs() / "recorded" /
                ("runtime_errors.cuda" + std::string(config::cuda_version, 2) + ".txt")));
}

TEST_CASE("requests and sectors equal Nsight Compute's, and bank conflicts are within 3%") {
  const fs::path program = programs() / "accesses.cu";
  const fs::path recorded = programs() / "recorded/accesses.txt";
  if (recording()) record_counters(program, recorded);
  const Result result = run_program(program);
  REQUIRE_MESSAGE(result.status == 0, result.text);
  REQUIRE(result.report.at("launches").size() == 61);
  std::istringstream table(text_of(recorded));
  for (const auto& [index, launch] : result.report.at("launches").items()) {
    for (const auto& [counter, metric] : counters) {
      double theirs = 0;
      REQUIRE(bool(table >> theirs));
      const double ours = launch.at(counter);
      const double allowed = std::string_view(counter).starts_with("shared") ? 0.03 * theirs : 0;
      CHECK_MESSAGE(std::abs(ours - theirs) <= allowed, ("launch " + index + ", " + counter + ": "),
                    ours, " against ", theirs);
    }
  }
}

}  // namespace lab::tests
