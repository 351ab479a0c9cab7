// The description of a card that `lab calibrate` writes.
#pragma once

#include <filesystem>

#include "protocol/card_model.hpp"

namespace lab::judge {

// Throws UsageError.
protocol::CardModel read_card_model(const std::filesystem::path& file);

}  // namespace lab::judge
