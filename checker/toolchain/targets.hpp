// Which architectures nvcc is asked for.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace lab::toolchain {

inline constexpr unsigned base_architecture = 75;  // The oldest that CUDA 13 accepts.

std::optional<unsigned> architecture_named(std::string name);  // "80", "8.0", "sm_80" or "90a"
std::string capability_text(unsigned architecture);            // "8.0"

// Each of these gives nvcc's flags. `specific` asks for 90a in place of 90.
std::string for_simulator(unsigned architecture, bool specific = true);
// Beside the simulator's. Nothing if that serves this card too.
std::vector<std::string> for_card_too(unsigned card, unsigned beside);
std::string for_card_alone(unsigned card, unsigned architecture);
std::string for_usual_cards(unsigned oldest);

}  // namespace lab::toolchain
