#include "support/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <sstream>

#include "support/errors.hpp"
#include "support/footprint.hpp"

namespace lab::support {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int tick_ms = 20;
constexpr int tidying_ms = 3000;
constexpr std::chrono::milliseconds between_weighings{100};
constexpr int signalled_status = 128;  // Plus the signal: how a wrapper passes one on.
constexpr std::size_t chunk_bytes = 1 << 16;
constexpr rlim_t largest_file = rlim_t{1} << 30;

std::atomic<int> interrupted_by = 0;
Confinement confinement;

void require(bool succeeded, std::string_view action) {
  if (!succeeded) throw CannotJudge(fmt::format("Cannot {}: {}.", action, std::strerror(errno)));
}

std::vector<std::string> environment_of(const Command& command) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry && !is_confined(); ++entry)
    if (!command.environment.contains(std::string(*entry, std::strcspn(*entry, "="))))
      entries.emplace_back(*entry);
  for (const auto& [name, value] : command.environment)
    entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

std::vector<char*> pointers_to(const std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(),
                         [](const std::string& text) { return const_cast<char*>(text.c_str()); });
  return pointers;
}

void limit(int resource, rlim_t most) {
  const rlimit both{most, most};
  setrlimit(resource, &both);
}

// Runs between fork and exec, so it must not allocate.
void prepare_child(const Command& command, int output, int channel) {
  setsid();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (!command.in_foreground) {
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    dup2(open(command.input.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY), STDIN_FILENO);
    limit(RLIMIT_FSIZE, largest_file);
  }
  if (command.with_channel) {
    dup2(channel, Process::channel_number);
    fcntl(Process::channel_number, F_SETFD, 0);
  }
  limit(RLIMIT_CORE, 0);
  if (command.allocation_limit != 0) limit(RLIMIT_DATA, command.allocation_limit);
  if (!command.folder.empty() && chdir(command.folder.c_str()) != 0) _exit(127);
}

// Appends what can be read now, and returns what read() did.
ssize_t read_some(const Descriptor& from, std::string& onto) {
  std::array<char, chunk_bytes> chunk;
  const ssize_t count = read(from.get(), chunk.data(), chunk.size());
  if (count > 0) onto.append(chunk.data(), count);
  return count;
}

thread_local std::stop_token cancellation;

}  // namespace

void cancel_waits_with(std::stop_token token) { cancellation = std::move(token); }

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

void confine(Confinement how) { confinement = std::move(how); }
bool is_confined() { return bool(confinement.wrap); }

Process::Process(Command command, const Limits& limits) : folder_(command.folder) {
  const std::string program = command.arguments.at(0);
  require(access(program.c_str(), X_OK) == 0, "run " + program);
  if (is_confined()) command = confinement.wrap(command, scratch_.emplace().path());
  const auto keep_first = [](std::array<int, 2> ends, Descriptor& ours) {
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    ours = Descriptor(ends[0]);
    return Descriptor(ends[1]);
  };
  std::array<int, 2> ends{};
  require(pipe2(ends.data(), O_CLOEXEC) == 0, "make a pipe");
  const Descriptor output = keep_first(ends, output_pipe_);
  Descriptor channel;
  if (command.with_channel) {
    require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0, "make a socket");
    channel = keep_first(ends, channel_);
  }

  const std::vector<std::string> environment = environment_of(command);
  const std::vector<char*> argv = pointers_to(command.arguments);
  const std::vector<char*> envp = pointers_to(environment);
  id_ = fork();
  require(id_ >= 0, "start " + program);
  if (id_ == 0) {
    prepare_child(command, output.get(), channel.get());
    execve(argv[0], argv.data(), envp.data());
    _exit(127);
  }
  renew(limits);
}

Process::~Process() {
  if (!ending_) reap();
}

void Process::renew(const Limits& limits) {
  limits_ = limits;
  if (is_confined()) {
    limits_.whole_family = true;
    limits_.resident_bytes = std::min(limits.resident_bytes, confinement.resident_bytes);
  }
  last_check_ = Clock::now();
}

void Process::reap() {
  kill(id_, SIGKILL);  // It may not have made its group yet.
  kill(-id_, SIGKILL);
  int status = 0;
  while (waitpid(id_, &status, 0) < 0 && errno == EINTR) {
  }
  ending_ = WIFEXITED(status) ? Ending{Ending::exited, WEXITSTATUS(status)}
                              : Ending{Ending::signalled, WTERMSIG(status)};
  if (is_confined() && ending_->code > signalled_status && ending_->code < signalled_status + NSIG)
    ending_ = Ending{Ending::signalled, ending_->code - signalled_status};
}

Ending Process::stop(Ending::Why why) {
  if (!ending_) reap();
  return *(ending_ = Ending{why});
}

void Process::read_output() {
  while (output_pipe_.get() >= 0 && output_.size() <= limits_.output_bytes) {
    const ssize_t count = read_some(output_pipe_, output_);
    if (count == 0) output_pipe_ = Descriptor();
    if (count <= 0) break;
  }
}

void Process::check_limits() {
  if (interrupted_by != 0 || cancellation.stop_requested()) throw CannotJudge("Interrupted.");
  if (output_.size() > limits_.output_bytes) stop(Ending::output);
  const std::chrono::duration<double> waited = Clock::now() - last_check_;
  if (ending_ || waited < std::chrono::milliseconds(tick_ms)) return;
  last_check_ = Clock::now();
  limits_.seconds -= std::min(waited.count(), 1.0);  // A longer gap is a suspended lab.
  if (limits_.seconds < 0)
    stop(Ending::time);
  else if (resident_bytes(id_) > limits_.resident_bytes)
    stop(Ending::memory);
  else if (limits_.whole_family && last_check_ - last_weighing_ > between_weighings)
    weigh_family();
}

void Process::weigh_family() {
  last_weighing_ = last_check_;
  const Footprint family = footprint_of_family(id_);
  peak_resident_bytes_ = std::max(peak_resident_bytes_, family.resident_bytes);
  const std::size_t room = confinement.disk_bytes;
  if (family.resident_bytes > limits_.resident_bytes)
    stop(Ending::memory);
  else if (scratch_ && (family.nameless_bytes > room || holds_more_than(scratch_->path(), room) ||
                        holds_more_than(folder_, room)))
    stop(Ending::disk);
}

// Such as the kernel's, when memory runs out. It must not cost anyone a mark.
void Process::refuse_outside_signal() const {
  if (!is_confined() || !ending_ || ending_->why != Ending::signalled) return;
  for (const int signal : {SIGKILL, SIGTERM, SIGHUP, SIGINT})
    if (ending_->code == signal)
      throw CannotJudge(fmt::format(
          "A process was ended by signal {} ({}), which the lab did not send. The machine may be "
          "short of memory, or else the code sent it.",
          signal, strsignal(signal)));
}

// It is left unreaped, so that its number still names its group.
bool Process::has_exited() const {
  siginfo_t info{};
  return waitid(P_PID, id_, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid != 0;
}

bool Process::is_running() {
  check_limits();
  if (!ending_ && has_exited()) reap();
  return !ending_;
}

void Process::share_interrupt() {
  if (ending_ || interrupted_by == 0) return;
  kill(-id_, interrupted_by);
  for (int waited_ms = 0; waited_ms < tidying_ms && !has_exited(); waited_ms += tick_ms)
    poll(nullptr, 0, tick_ms);
}

bool Process::wait_for_channel(short events) {
  while (!ending_) {
    std::array watched{pollfd{events != 0 ? channel_.get() : -1, events, 0},
                       pollfd{output_pipe_.get(), POLLIN, 0}};
    poll(watched.data(), watched.size(), events == 0 && output_pipe_.get() < 0 ? 1 : tick_ms);
    if (watched[1].revents != 0) read_output();
    check_limits();
    if (ending_) break;
    if (watched[0].revents != 0) return true;
    if (has_exited()) {
      reap();
      refuse_outside_signal();
    }
  }
  return false;
}

bool Process::wait_briefly() {
  std::array watched{pollfd{channel_.get(), POLLIN, 0}, pollfd{output_pipe_.get(), POLLIN, 0}};
  poll(watched.data(), watched.size(), tick_ms);
  return !is_running() || watched[0].revents != 0;
}

void Process::signal(int number) const {
  if (!ending_) kill(-id_, number);
}

bool Process::send(std::string_view bytes) {
  while (!bytes.empty() && wait_for_channel(POLLOUT)) {
    const ssize_t count = ::send(channel_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EAGAIN && errno != EINTR) break;
    bytes.remove_prefix(std::max<ssize_t>(count, 0));
  }
  return bytes.empty();
}

bool Process::receive(std::string& onto) {
  // A process may have written its last words just before it exited.
  if (!wait_for_channel(POLLIN) && ending_ && ending_->why > Ending::signalled) return false;
  return read_some(channel_, onto) > 0;
}

Ending Process::finish() {
  wait_for_channel(0);
  return ending_.value_or(Ending{});
}

std::string Process::take_output() {
  read_output();
  return std::exchange(output_, {});
}

Finished run(const Command& command, const Limits& limits) {
  Process process(command, limits);
  const Ending ending = process.finish();
  return {ending, process.take_output()};
}

void become(const std::vector<std::string>& arguments) {
  execv(arguments.at(0).c_str(), pointers_to(arguments).data());
  throw CannotJudge(fmt::format("Cannot run {}: {}.", arguments[0], std::strerror(errno)));
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

void catch_interrupts() {
  std::signal(SIGCHLD, SIG_DFL);  // If it were ignored, no exit status could be read.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP})
    if (std::signal(signal, [](int which) { interrupted_by = which; }) == SIG_IGN)
      std::signal(signal, SIG_IGN);
}

bool is_interrupted() { return interrupted_by != 0; }

void pass_on_interrupt() {
  if (interrupted_by == 0) return;
  std::signal(interrupted_by, SIG_DFL);
  std::raise(interrupted_by);
}

}  // namespace lab::support
