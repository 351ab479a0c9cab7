// The Debug Adapter Protocol's framing, on standard input and output.
#pragma once

#include <deque>
#include <nlohmann/json.hpp>
#include <optional>

namespace lab::debugger {

using Json = nlohmann::json;

std::string command_of(const Json& message);  // Empty if it names none.

class Stream {
 public:
  // Takes in what comes within that time; -1 waits until something does.
  void listen(int milliseconds);
  bool has_ended() const { return has_ended_; }
  void send(nlohmann::json message);

  // What is not a message stands here as a string, which says why.
  std::deque<nlohmann::json> received;

 private:
  bool take_message();

  std::string buffer_;
  std::uint64_t sequence_ = 0;
  bool has_ended_ = false;
};

}  // namespace lab::debugger
