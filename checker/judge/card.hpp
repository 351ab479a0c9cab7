#pragma once

#include <optional>
#include <string>

namespace lab::judge {

struct Card {
  std::string name;
  unsigned architecture = 0;  // 90 for an H100.
  double peak_gb_per_s = 0;
  double peak_tflop_per_s = 0;  // In plain floats.
  int count = 1;                // Of the machine's cards.
};

// The first GPU, or the one that `device` names as CUDA_VISIBLE_DEVICES would, if this toolkit can
// use it; otherwise `why_not` is set.
std::optional<Card> find_card(std::string& why_not, const std::string& device = {});

}  // namespace lab::judge
