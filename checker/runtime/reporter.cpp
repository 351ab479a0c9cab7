#include "runtime/reporter.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "protocol/json.hpp"
#include "runtime/guard.hpp"
#include "runtime/host_stack.hpp"

namespace lab::runtime {
namespace {

std::string feature_of(std::string_view function) {
  constexpr std::array<std::pair<const char*, const char*>, 8> features{
      {{"Texture", "textures"},
       {"ChannelDesc", "textures"},
       {"Array", "textures"},
       {"Surface", "surfaces"},
       {"Graphics", "graphics"},
       {"Conditional", "graphs' conditional nodes"},
       {"Ipc", "memory shared between processes"},
       {"External", "external memory and semaphores"}}};
  for (const auto& [sign, feature] : features)
    if (function.find(sign) != std::string_view::npos) return std::string(feature) + ": ";
  return "";
}

// A child of fork must not mix its lines with its parent's, nor take its answers.
void connect_after_fork() {
  static std::atomic<pid_t> connected = getpid();
  const pid_t self = getpid();
  const pid_t parent = connected.exchange(self);
  if (parent == self) return;
  const int own = protocol::connect_to_lab();
  dup3(own, report_descriptor(), O_CLOEXEC);
  close(own);
  std::array<char, 64> line;
  const char* end = fmt::format_to(line.data(), "{{\"forked\":{{\"process\":{},\"parent\":{}}}}}\n",
                                   self, parent);
  write_report({line.data(), end});
}

}  // namespace

bool is_in_project() {
  static const bool is_so =
      std::getenv(protocol::socket_variable) && !std::getenv(protocol::report_variable);
  return is_so;
}

int report_descriptor() {
  static const int descriptor = [] {
    if (is_in_project()) return protocol::connect_to_lab();
    const char* text = std::getenv(protocol::report_variable);
    return text ? int(std::strtol(text, nullptr, 10)) : STDERR_FILENO;
  }();
  return descriptor;
}

void write_report(std::string_view line) {
  if (is_in_project()) connect_after_fork();
  while (!line.empty()) {
    guard::stop_clock();
    const ssize_t written = write(report_descriptor(), line.data(), line.size());
    guard::restart_clock();
    if (written < 0 && errno != EINTR) return;
    line.remove_prefix(std::max<ssize_t>(written, 0));
  }
}

std::string line_of(const protocol::Report& message) {
  return protocol::one_line(protocol::encode(message)) + "\n";
}

void report(const protocol::Report& message) { write_report(line_of(message)); }

void notify(const protocol::Notice& notice) {
  write_report(protocol::one_line(protocol::encode(notice)) + "\n");
}

std::string ask(const protocol::Notice& question) {
  notify(question);
  return read_line(report_descriptor());
}

protocol::debug::Sources ask_for_sources(const protocol::debug::SourcesWanted& wanted) {
  write_report(protocol::one_line(nlohmann::json{{wanted.key, wanted}}) + "\n");
  return nlohmann::json::parse(read_line(report_descriptor()));
}

std::string read_line(int descriptor) {
  std::string answer;
  std::array<char, 4096> chunk;
  while (!answer.ends_with('\n')) {
    const ssize_t count = read(descriptor, chunk.data(), chunk.size());
    if (count > 0)
      answer.append(chunk.data(), count);
    else if (count == 0 || errno != EINTR)
      break;
  }
  return answer;
}

void wait_until_read() {
  if (!is_in_project()) return;
  write_report("{\"leaving\":{}}\n");
  char answer = 0;
  while (read(report_descriptor(), &answer, 1) < 0 && errno == EINTR) {
  }
}

void stop(const protocol::Report& why) {
  std::fflush(stdout);
  report(why);
  wait_until_read();
  _exit(protocol::unsupported_status);
}

void report_unsupported(const std::string& what) {
  stop(protocol::Unsupported{what, calling_site()});
}

}  // namespace lab::runtime

// What every function of the real runtime that this one lacks comes to.
extern "C" void labUnsupported(const char* function) {
  using namespace lab::runtime;
  report_unsupported(feature_of(function) + "the runtime function " + function);
}
