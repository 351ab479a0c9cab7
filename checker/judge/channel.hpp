#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "support/process.hpp"

namespace lab::judge {

// What came is not a message.
struct Garbled : std::runtime_error {
  Garbled() : std::runtime_error("the lab's worker talks nonsense") {}
};

// What a process needs to find the stand-ins for NVTX's tool and for the driver.
std::map<std::string, std::string> simulator_environment();

// The judge's end of worker/protocol.hpp.
class Channel {
 public:
  Channel(const char* runtime, const support::Limits& limits);  // To a worker.
  Channel(support::Command command,
          const support::Limits& limits);  // To a whole program, which only reports.

  // Nothing if the worker ends first. Throws Garbled if it talks nonsense.
  std::optional<nlohmann::json> ask(const nlohmann::json& request, std::string_view data = {});
  std::optional<nlohmann::json> next_line();
  bool has_line() const { return received_.find('\n') != std::string::npos; }
  std::optional<std::string> read_data(std::size_t bytes);

  support::Process process;
  std::function<void(const nlohmann::json&)> on_report;

 private:
  std::string received_;
  std::size_t heard_ = 0;  // Bytes of lines, since the last request.
};

}  // namespace lab::judge
