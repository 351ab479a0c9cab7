#include "debugger/dap/stream.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <array>

#include "debugger/commands.hpp"
#include "support/text.hpp"

namespace lab::debugger {
namespace {

constexpr std::size_t longest_header = 4096;
constexpr std::size_t longest_message = std::size_t{16} << 20;
constexpr int deepest_message = 64;
constexpr std::string_view length_field = "content-length:";
constexpr std::string_view header_end = "\r\n\r\n";

nlohmann::json parsed(std::string_view body) try {
  const auto limit_depth = [](int depth, auto /*event*/, auto& /*value*/) {
    if (depth > deepest_message) throw std::length_error("it is nested too deeply");
    return true;
  };
  nlohmann::json message = nlohmann::json::parse(body, limit_depth);
  return message.is_object() ? message : nlohmann::json("A message must be a JSON object.");
} catch (const std::exception& error) {
  return fmt::format("A message is not JSON: {}", error.what());
}

}  // namespace

std::string command_of(const Json& message) {
  const bool has_one = message.contains("command") && message.at("command").is_string();
  return has_one ? message.at("command") : "";
}

bool Stream::take_message() {
  const std::size_t end = buffer_.find(header_end);
  if (end == std::string::npos) {
    if (buffer_.size() <= 2 * longest_header) return false;
    buffer_.erase(0, buffer_.size() - longest_header);
    received.emplace_back("A header has no end.");
    return false;
  }
  // The last, since the remains of a broken message may come before it.
  std::string header = support::lower(buffer_.substr(0, end));
  const std::size_t field = header.rfind(length_field);
  header.erase(0, field == std::string::npos ? field : field + length_field.size());
  const auto length = number_in(support::trim(header.substr(0, header.find('\r'))));
  const std::size_t start = end + header_end.size();
  if (!length || *length > longest_message) {
    received.emplace_back(
        fmt::format("A header needs a Content-Length of at most {}.", longest_message));
    buffer_.erase(0, start);
    return true;
  }
  if (buffer_.size() < start + *length) return false;
  received.push_back(parsed(std::string_view(buffer_).substr(start, *length)));
  buffer_.erase(0, start + *length);
  return true;
}

void Stream::listen(int milliseconds) {
  pollfd input{STDIN_FILENO, POLLIN, 0};
  if (has_ended_ || poll(&input, 1, milliseconds) <= 0) return;
  std::array<char, 1 << 16> chunk;
  const ssize_t count = read(STDIN_FILENO, chunk.data(), chunk.size());
  has_ended_ = count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN);
  buffer_.append(chunk.data(), std::max<ssize_t>(count, 0));
  while (take_message()) {
  }
}

void Stream::send(nlohmann::json message) {
  message["seq"] = ++sequence_;
  const std::string body = protocol::one_line(message);
  const std::string whole = fmt::format("Content-Length: {}{}{}", body.size(), header_end, body);
  std::fwrite(whole.data(), 1, whole.size(), stdout);
  std::fflush(stdout);
}

}  // namespace lab::debugger
