#include "runtime/debugging/checkpoints.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "protocol/json.hpp"
#include "runtime/reporter.hpp"

namespace lab::runtime {
namespace {

namespace debug = protocol::debug;

constexpr debug::Time shortest_interval = 20'000;
constexpr std::size_t most_in_a_launch = 16;
constexpr std::size_t most_launches = 32;
constexpr std::size_t fewest_kept = 4;
constexpr std::size_t memory_for_each_kind = std::size_t{1} << 30;

// Between the original and a checkpoint or its copy, which share one socket.
constexpr std::string_view fork_order = "fork\n";
constexpr std::string_view hold_order = "hold\n";
constexpr std::string_view quit_order = "quit\n";
constexpr std::string_view copy_ended = "ended\n";

void send_line(int socket, std::string_view line) {
  while (!line.empty()) {
    const ssize_t sent = ::send(socket, line.data(), line.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    line.remove_prefix(std::max<ssize_t>(sent, 0));
  }
}

void wait_for(pid_t process) {
  while (waitpid(process, nullptr, 0) < 0 && errno == EINTR) {
  }
}

}  // namespace

template <class Unwanted>
void Checkpoints::drop_if(Unwanted unwanted) {
  std::erase_if(kept_, [&](const Checkpoint& checkpoint) {
    if (!unwanted(checkpoint)) return false;
    kill(checkpoint.process, SIGKILL);
    close(checkpoint.socket);
    wait_for(checkpoint.process);
    return true;
  });
}

// Each may come to hold a copy of all the card's memory.
void Checkpoints::make_room(Time launch, std::size_t memory_bytes) {
  const std::size_t affordable = std::max(fewest_kept, memory_for_each_kind / (memory_bytes + 1));
  if (kept_.empty()) return;
  if (const Time previous = kept_.back().launch; previous != launch) {
    drop_if(
        [&](const Checkpoint& old) { return old.launch != previous && old.time != old.launch; });
    auto launches = std::size_t(
        std::ranges::count_if(kept_, [](const Checkpoint& old) { return old.time == old.launch; }));
    for (; launches >= std::min(most_launches, affordable); --launches)
      drop_if([oldest = kept_[0].launch](const Checkpoint& old) { return old.launch == oldest; });
  } else if (std::size_t(std::ranges::count(kept_, launch, &Checkpoint::launch)) >=
             std::min(most_in_a_launch, affordable) / 2 * 2) {
    unsigned seen = 0;
    drop_if([&](const Checkpoint& old) { return old.launch == launch && seen++ % 2 == 1; });
    interval_ *= 2;
  }
}

bool Checkpoints::take(Time time, bool starts_launch, std::size_t memory_bytes) {
  const Time launch = starts_launch || kept_.empty() ? time : kept_.back().launch;
  if (starts_launch) interval_ = shortest_interval;
  make_room(launch, memory_bytes);
  next_at_ = time + interval_;
  std::array<int, 2> ends{-1, -1};
  const pid_t process =
      socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0 ? fork() : -1;
  close(ends[process == 0 ? 0 : 1]);
  if (process > 0) kept_.push_back({time, process, ends[0], launch});
  if (process < 0) close(ends[0]);
  // The past that is kept must have no gap.
  if (process < 0 && starts_launch) drop_if([](const Checkpoint&) { return true; });
  if (process != 0) return false;

  own_socket_ = ends[1];
  for (const Checkpoint& other : std::exchange(kept_, {})) close(other.socket);
  const int nowhere = open("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO, report_descriptor()})
    dup2(nowhere, stream);
  sleep_until_wanted();
  return true;
}

void Checkpoints::sleep_until_wanted() const {
  while (read_line(own_socket_) == fork_order) {
    const pid_t copy = fork();
    if (copy == 0) return;
    if (copy > 0) wait_for(copy);
    send_line(own_socket_, copy_ended);
  }
  _exit(0);
}

std::string Checkpoints::receive() const {
  std::string request = read_line(own_socket_);
  if (request.empty() || request == quit_order) _exit(0);
  if (request != hold_order) return request;
  send_line(own_socket_, copy_ended);
  sleep_until_wanted();
  return {};
}

void Checkpoints::send(const std::string& reply) const { send_line(own_socket_, reply); }

std::string Checkpoints::ask_copy(const std::string& request) const {
  send_line(visited_->socket, request);
  std::string reply = read_line(visited_->socket);
  return reply == copy_ended ? "" : reply;
}

void Checkpoints::end_copy() {
  if (!visited_) return;
  ask_copy(std::string(quit_order));
  if (std::exchange(held_at_, {})) ask_copy(std::string(quit_order));
  visited_ = nullptr;
}

std::string Checkpoints::rewind(const debug::Rewind& order) {
  const auto after = std::ranges::upper_bound(kept_, order.time, {}, &Checkpoint::time);
  if (after == kept_.begin()) return {};
  const Checkpoint& last = *std::prev(after);
  const auto is_far_from = [&](Time time) {
    return order.is_near && order.time - time > 2 * shortest_interval;
  };
  if (visited_ == &last && held_at_ && *held_at_ <= order.time && !is_far_from(*held_at_)) {
    ask_copy(std::string(quit_order));
    return ask_copy(std::string(fork_order));
  }
  end_copy();
  visited_ = &last;
  std::string stop = ask_copy(std::string(fork_order));
  if (!is_far_from(last.time)) return stop;
  held_at_ = order.time - shortest_interval;
  const debug::Request approach = debug::Goal{.until = *held_at_, .is_interruptible = false};
  ask_copy(protocol::one_line(protocol::encode(approach)) + "\n");
  ask_copy(std::string(hold_order));
  return ask_copy(std::string(fork_order));
}

}  // namespace lab::runtime
