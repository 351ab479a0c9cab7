#include "cli/study/background.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <random>

#include "cli/study/last_verdict.hpp"
#include "course/grading/check.hpp"
#include "report/layout.hpp"
#include "report/terminal.hpp"
#include "support/files.hpp"

namespace lab::cli {
namespace {

constexpr std::size_t unlimited_width = 1 << 20;

BackgroundCheck::Outcome grade(const course::Lesson& lesson, bool no_gpu, bool colour) {
  try {
    support::require_source(lesson.file());
    const judge::Verdict verdict =
        course::check(lesson, {lesson.file(), std::random_device{}(), !no_gpu});
    if (!support::is_interrupted()) keep_verdict(lesson, verdict);
    const std::string text = report::to_text(verdict, {colour, unlimited_width});
    // The last paragraph names commands, where the loop has keys.
    return {verdict.exit_status(), text.substr(0, text.rfind("\n\n") + 1), verdict.offers_hints};
  } catch (const support::UsageError& error) {
    return {judge::not_passed, report::printable(error.what()) +
                                   "\nIf the file is lost, x brings the starter back.\n"};
  } catch (const std::exception& error) {
    return {judge::not_judged, report::printable(error.what()) + "\n"};
  }
}

// From here on only the loop signals this process, or the loop's death does.
void detach(pid_t loop, const sigset_t& mask) {
  setsid();
  std::signal(SIGTERM, SIG_DFL);
  support::catch_interrupts();
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() != loop) _exit(judge::not_judged);
  sigprocmask(SIG_SETMASK, &mask, nullptr);
}

}  // namespace

BackgroundCheck::BackgroundCheck(const course::Lesson& lesson, bool no_gpu, bool colour) {
  const auto failure = [] {
    return support::CannotJudge(fmt::format("Cannot start a check: {}.", std::strerror(errno)));
  };
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw failure();
  pipe_ = support::Descriptor(ends[0]);
  const support::Descriptor to_loop(ends[1]);
  fcntl(pipe_.get(), F_SETFL, O_NONBLOCK);

  // A cancellation must wait until the child has a handler of its own.
  sigset_t all;
  sigset_t mask;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &mask);
  const pid_t loop = getpid();
  id_ = fork();
  if (id_ == 0) {
    pipe_ = support::Descriptor();
    detach(loop, mask);
    const Outcome outcome = grade(lesson, no_gpu, colour);
    support::pass_on_interrupt();
    // One digit says whether hints are offered, and the text follows.
    const int written = dprintf(to_loop.get(), "%d%s", outcome.offers_hints, outcome.text.c_str());
    _exit(written < 0 ? judge::not_judged : outcome.status);
  }
  sigprocmask(SIG_SETMASK, &mask, nullptr);
  if (id_ < 0) throw failure();
}

BackgroundCheck::~BackgroundCheck() {
  if (id_ < 0) return;
  pipe_ = support::Descriptor();
  kill(id_, SIGTERM);
  constexpr int most_waits = 500;
  for (int waits = 0; waitpid(id_, nullptr, WNOHANG) == 0; ++waits) {
    if (waits == most_waits) kill(id_, SIGKILL);
    usleep(10'000);
  }
}

std::optional<BackgroundCheck::Outcome> BackgroundCheck::outcome() {
  std::array<char, 4096> chunk;
  ssize_t count = 0;
  while ((count = read(pipe_.get(), chunk.data(), chunk.size())) > 0)
    received_.append(chunk.data(), count);
  if (count < 0) return std::nullopt;

  int status = 0;
  while (waitpid(id_, &status, 0) < 0 && errno == EINTR) {
  }
  id_ = -1;
  if (WIFEXITED(status))
    return Outcome{judge::ExitStatus(WEXITSTATUS(status)),
                   received_.empty() ? "" : received_.substr(1), received_.starts_with('1')};
  return Outcome{judge::not_judged,
                 fmt::format("The check was stopped: {}. This says nothing against your code.\n",
                             strsignal(WTERMSIG(status)))};
}

}  // namespace lab::cli
