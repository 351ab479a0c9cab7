#include "tests/study/terminal.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include <csignal>

#include "tests/support.hpp"

namespace lab::tests {
namespace {

constexpr auto none = std::string::npos;
constexpr std::chrono::minutes patience{2};

[[noreturn]] void start(support::Command command, int terminal) {
  setsid();
  ioctl(terminal, TIOCSCTTY, 0);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(terminal, stream);
  // Whatever runs the tests may ignore these.
  for (const int signal : {SIGINT, SIGHUP, SIGTSTP, SIGTTOU}) std::signal(signal, SIG_DFL);
  for (const auto& [name, value] : command.environment) setenv(name.c_str(), value.c_str(), 1);
  std::vector<char*> words(command.arguments.size() + 1);
  std::ranges::transform(command.arguments, words.begin(), [](auto& word) { return word.data(); });
  if (chdir(command.folder.c_str()) == 0) execv(words[0], words.data());
  _exit(127);
}

}  // namespace

Terminal::Terminal(const support::Command& command)
    : master_(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)) {
  REQUIRE(unlockpt(master_.get()) == 0);
  slave_ = support::Descriptor(open(ptsname(master_.get()), O_RDWR | O_NOCTTY | O_CLOEXEC));
  resize(24, 80);
  id_ = fork();
  if (id_ == 0) start(command, slave_.get());
  REQUIRE(id_ > 0);
}

Terminal::~Terminal() {
  if (id_ <= 0) return;
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

void Terminal::press(std::string_view keys) const {
  REQUIRE(write(master_.get(), keys.data(), keys.size()) == ssize_t(keys.size()));
}

void Terminal::resize(unsigned short rows, unsigned short columns) const {
  const winsize size{rows, columns, 0, 0};
  REQUIRE(ioctl(master_.get(), TIOCSWINSZ, &size) == 0);
}

void Terminal::signal(int which) const { kill(id_, which); }
void Terminal::hang_up() { master_ = support::Descriptor(); }

bool Terminal::listen(int wait_ms) {
  pollfd ready{master_.get(), POLLIN, 0};
  std::array<char, 4096> chunk;
  const ssize_t count =
      poll(&ready, 1, wait_ms) > 0 ? read(master_.get(), chunk.data(), chunk.size()) : 0;
  if (count > 0) written_.append(chunk.data(), count);
  return count > 0;
}

void Terminal::await(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (; !condition(); listen(20))
    if (std::chrono::steady_clock::now() > deadline) FAIL("The screen shows:\n" << screen());
}

void Terminal::await(const std::string& words) {
  INFO("Waiting for: " << words);
  await([&] { return squeezed(screen()).find(words) != none; });
}

support::Ending Terminal::finish() {
  int status = 0;
  await([&] { return waitpid(id_, &status, WNOHANG) == id_; });
  id_ = -1;
  while (listen(20)) {
  }
  if (WIFEXITED(status)) return {support::Ending::exited, WEXITSTATUS(status)};
  return {support::Ending::signalled, WTERMSIG(status)};
}

std::string Terminal::screen() const {
  std::string_view shown = written_;
  const std::size_t end = shown.rfind("\x1b[J");
  const std::size_t left = shown.rfind("\x1b[?1049l");
  if (left != none && (end == none || left > end))
    shown.remove_prefix(left);
  else if (end != none)
    shown = shown.substr(0, end).substr(shown.rfind("\x1b[H", end));
  std::string text;
  for (std::size_t i = 0; i < shown.size(); ++i) {
    if (shown[i] == '\x1b')
      i = std::min(shown.find_first_not_of("[?;0123456789", i + 1), shown.size());
    else if (shown[i] != '\r')
      text += shown[i];
  }
  return text;
}

bool Terminal::sane() const {
  const auto undone = [&](const char* change, const char* undoing) {
    return written_.find(change) == none || written_.find(undoing, written_.rfind(change)) != none;
  };
  termios modes{};
  return tcgetattr(slave_.get(), &modes) == 0 && (modes.c_lflag & ECHO) &&
         (modes.c_lflag & ICANON) && undone("\x1b[?1049h", "\x1b[?1049l") &&
         undone("\x1b[?25l", "\x1b[?25h") && undone("\x1b[?7l", "\x1b[?7h");
}

}  // namespace lab::tests
