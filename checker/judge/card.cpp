#include "judge/card.hpp"

#include <fmt/format.h>

#include "config.hpp"
#include "judge/channel.hpp"
#include "toolchain/compiler.hpp"

namespace lab::judge {

std::optional<Card> find_card(std::string& why_not, const std::string& device) {
  support::Command command{{config::worker, config::real_runtime}};
  if (!device.empty()) command.environment["CUDA_VISIBLE_DEVICES"] = device;
  const auto reply = Channel(command, {}).ask({{"do", "describe"}});
  if (!reply) {
    why_not = "the GPU's driver does not answer";
  } else if (reply->contains("error")) {
    why_not = "the GPU cannot be used: " + reply->at("error").get<std::string>();
  } else if (reply->contains("old_driver")) {
    const int driver = reply->at("old_driver");
    why_not = fmt::format("the GPU's driver is for CUDA {}.{}, too old for this toolkit, {}",
                          driver / 1000, driver % 1000 / 10, config::cuda_version);
  } else if (reply->empty()) {
    why_not = "no GPU found";
  } else {
    Card card{reply->at("name"), reply->at("architecture"), reply->at("peak_gb_per_s"),
              reply->at("peak_tflop_per_s"), reply->at("cards")};
    if (card.architecture >= toolchain::base_architecture) return card;
    why_not =
        fmt::format("the {} is too old: the lab needs compute capability 7.5 or newer", card.name);
  }
  return std::nullopt;
}

}  // namespace lab::judge
