#include "toolchain/targets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "protocol/card.hpp"
#include "protocol/project.hpp"
#include "support/errors.hpp"
#include "toolchain/nvcc.hpp"

namespace lab::toolchain {
namespace {

constexpr unsigned hopper = protocol::card::architecture;
constexpr std::array usual_cards{75U, 80U, 86U, 89U, 90U, 100U, 120U};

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

std::string ptx_and(unsigned architecture, const std::string& machine_code) {
  return fmt::format("-gencode=arch=compute_{0},code=[compute_{0}{1}]", architecture, machine_code);
}

}  // namespace

std::optional<unsigned> architecture_named(std::string name) {
  for (const std::string_view prefix : {"sm_", "compute_"})
    if (name.starts_with(prefix)) name.erase(0, prefix.size());
  if (name.size() > 1 && name[1] == '.') name.erase(1, 1);
  if (name == "90a") return hopper;
  for (const unsigned known : protocol::architectures)
    if (name == std::to_string(known)) return known;
  return std::nullopt;
}

std::string capability_text(unsigned architecture) {
  return fmt::format("{}.{}", architecture / 10, architecture % 10);
}

// The simulated card's machine code is never run. It gives the kernels' registers and frames, and
// only the assembler notices some mistakes.
std::string for_simulator(unsigned architecture, bool specific) {
  if (architecture == hopper && specific)
    return "-gencode=arch=compute_90a,code=[compute_90a,sm_90a]";
  return ptx_and(architecture, fmt::format(",sm_{}", hopper));
}

// The driver compiles PTX for a card that is newer than the toolkit.
std::vector<std::string> for_card_too(unsigned card, unsigned beside) {
  if (card == 0 || card == hopper) return {};
  if (has_machine_code_for(card))
    return {fmt::format("-gencode=arch=compute_{0},code=sm_{1}",
                        beside < hopper ? std::min(card, beside) : card, card)};
  return {ptx_and(beside, "")};
}

std::string for_card_alone(unsigned card, unsigned architecture) {
  if (card == hopper && architecture == hopper) return for_simulator(hopper);
  if (!has_machine_code_for(card)) return ptx_and(std::min(architecture, hopper), "");
  return ptx_and(architecture, fmt::format(",sm_{}", card));
}

std::string for_usual_cards(unsigned oldest) {
  if (oldest == hopper) return for_simulator(hopper);
  std::string machine_code;
  for (const unsigned card : usual_cards)
    if (card >= oldest && has_machine_code_for(card)) machine_code += fmt::format(",sm_{}", card);
  return ptx_and(oldest, machine_code);
}

}  // namespace lab::toolchain
