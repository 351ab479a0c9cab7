#include "judge/channel.hpp"

#include "config.hpp"
#include "protocol/report.hpp"

namespace lab::judge {
namespace {

using nlohmann::json;

constexpr std::size_t longest_answer = std::size_t{64} << 20;

std::map<std::string, std::string> environment_for(std::string_view runtime) {
  // A verdict must not depend on what the learner has set for debugging.
  if (runtime != config::simulator) return {{"CUDA_LAUNCH_BLOCKING", "0"}};
  return simulator_environment();
}

support::Command with_channel(support::Command command) {
  command.environment[protocol::report_variable] = std::to_string(support::Process::channel_number);
  command.with_channel = true;
  return command;
}

}  // namespace

std::map<std::string, std::string> simulator_environment() {
  const std::string others = support::variable("LD_LIBRARY_PATH");
  return {{"NVTX_INJECTION64_PATH", config::simulator},
          {"LD_LIBRARY_PATH", std::filesystem::path(config::driver).parent_path().string() +
                                  (others.empty() ? "" : ":" + others)}};
}

Channel::Channel(const char* runtime, const support::Limits& limits)
    : Channel(support::Command{{config::worker, runtime}, {}, environment_for(runtime)}, limits) {}
Channel::Channel(support::Command command, const support::Limits& limits)
    : process(with_channel(std::move(command)), limits) {}

std::optional<json> Channel::next_line() {
  std::size_t searched = 0;
  while (received_.find('\n', searched) == std::string::npos) {
    searched = received_.size();
    if (searched > longest_answer) process.stop(support::Ending::output);
    if (!process.receive(received_)) return std::nullopt;
  }
  const std::string line = received_.substr(0, received_.find('\n', searched) + 1);
  received_.erase(0, line.size());
  heard_ += line.size();
  json message = json::parse(line, nullptr, false);
  if (!message.is_object() || (message.contains("reply") && !message.at("reply").is_object()))
    throw Garbled();
  return std::make_optional<json>(std::move(message));
}

std::optional<json> Channel::ask(const json& request, std::string_view data) {
  if (!process.send(request.dump() + "\n") || !process.send(data)) return std::nullopt;
  for (heard_ = 0; heard_ <= longest_answer;) {
    const std::optional<json> line = next_line();
    if (!line) return std::nullopt;
    if (line->contains("reply")) return std::make_optional<json>(line->at("reply"));
    if (on_report) on_report(*line);
  }
  process.stop(support::Ending::output);
  return std::nullopt;
}

std::optional<std::string> Channel::read_data(std::size_t bytes) {
  received_.reserve(bytes);
  while (received_.size() < bytes)
    if (!process.receive(received_)) return std::nullopt;
  std::string data = std::exchange(received_, received_.substr(bytes));
  data.resize(bytes);
  return data;
}

}  // namespace lab::judge
