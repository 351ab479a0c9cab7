// The loop: checks the current lesson at every save, and answers keys.
#include <fmt/format.h>

#include <chrono>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/study/commands.hpp"
#include "cli/study/saves.hpp"
#include "cli/study/view.hpp"

namespace lab::cli {
namespace {

using Clock = std::chrono::steady_clock;

// An editor may empty or move the file before it writes the new text.
constexpr std::chrono::milliseconds time_to_settle{80};
constexpr std::size_t far_down = 1 << 30;
constexpr int control_d = 4;
constexpr std::string_view still_checking =
    "The check is still running. Wait for it, or press s to skip the lesson.";

class Loop {
 public:
  Loop(Course& course, std::size_t first, bool no_gpu)
      : course_(course), no_gpu_(no_gpu), view_{first}, saves_(lesson().folder) {}

  void run() {
    start_check();
    std::vector<std::string> frame;
    while (!quitting_ && !screen_.closed()) {
      if (const Screen::Size size = Screen::size(); std::exchange(drawn_for_, size) != size)
        frame = frame_of(view_, course_, size);
      screen_.draw(frame);
      const std::vector<int> keys = screen_.wait_for_keys(check_ ? check_->descriptor() : -1);
      // Saves come first, so that neither a verdict nor a key acts on an older text.
      follow_saves();
      collect_outcome();
      for (const int key : keys)
        if (!quitting_) answer(key);
    }
  }

  const std::string& resets() const { return resets_; }

 private:
  const course::Lesson& lesson() const { return course_.lessons()[view_.lesson]; }
  bool passed() const { return course_.standing(view_.lesson) == Standing::passed; }

  void refresh() {
    course_.refresh();
    drawn_for_.reset();
  }

  void cancel_check() {
    check_.reset();
    saved_at_.reset();
    view_.outcome.reset();
    view_.pane = View::verdict;
    view_.question = View::none;
    view_.top[View::verdict] = 0;
    refresh();
  }

  void start_check() {
    cancel_check();
    saves_ = Saves(lesson().folder);
    checked_ = fingerprint(lesson().file());
    check_.emplace(lesson(), no_gpu_, style_for(stdout).colour);
  }

  void follow_saves() {
    if (saves_.changed()) {
      cancel_check();
      view_.message.clear();
      saved_at_ = Clock::now();
    } else if (saved_at_ && Clock::now() - *saved_at_ >= time_to_settle) {
      start_check();
    }
  }

  void collect_outcome() {
    if (!check_) return;
    view_.outcome = check_->outcome();
    if (!view_.outcome) return;
    check_.reset();
    course_.progress.note_check(lesson(), checked_, view_.outcome->status);
    refresh();
    if (view_.message == still_checking) view_.message.clear();
    if (passed()) view_.hints = 0;
  }

  void open(std::size_t index) {
    view_ = {index};
    course_.progress.note_opened(lesson());
    start_check();
  }

  void move_on() {
    if (const std::optional<std::size_t> next = course_.next_after(view_.lesson))
      open(*next);
    else
      view_.message = passed() ? "You have passed every lesson. Press l to look at one again."
                               : "This is the only lesson left.";
  }

  void next() {
    if (passed() || (view_.outcome && view_.outcome->status == judge::not_judged))
      move_on();
    else if (!view_.outcome)
      view_.message = still_checking;
    else
      view_.message = fmt::format("This lesson is not passed yet. Press {}s to skip it for now.",
                                  view_.offers_hints() ? "h for a hint, or " : "");
  }

  void show_hint() {
    if (lesson().hints.empty()) {
      view_.message = no_hints;
      return;
    }
    const bool all_shown = view_.hints == lesson().hints.size();
    view_.hints = course_.progress.note_hint(lesson(), 0);
    view_.pane = View::verdict;
    view_.top[View::verdict] = far_down;
    view_.message = hint_warning(lesson());
    if (all_shown)
      view_.message = fmt::format("That was the last hint.{}",
                                  lesson().has_solution() ? " Press d for the solution." : "");
  }

  void toggle(View::Pane pane) {
    view_.pane = view_.pane == pane ? View::verdict : pane;
    view_.cursor = view_.lesson;
  }

  void show_solution() {
    if (!lesson().has_solution())
      view_.message = "This lesson comes without its solution.";
    else if (passed() || view_.pane == View::solution)
      toggle(View::solution);
    else
      view_.question = View::really_show;
  }

  void start_again() {
    try {
      view_.message = restore_starter(lesson(), course_.progress);
      resets_ += view_.message;
      view_.hints = 0;
      start_check();
    } catch (const support::CannotJudge& error) {
      view_.message = error.what();
    }
  }

  void scroll(std::ptrdiff_t rows) {
    std::size_t& place = view_.pane == View::list ? view_.cursor : view_.top[view_.pane];
    place = std::max<std::ptrdiff_t>(std::ptrdiff_t(place) + rows, 0);
    view_.cursor = std::min(view_.cursor, course_.lessons().size() - 1);
  }

  void answer(int key) {
    if (key >= 'A' && key <= 'Z') key += 'a' - 'A';
    view_.message.clear();
    refresh();
    const View::Question question = std::exchange(view_.question, View::none);
    if (question == View::none || key == 'q')
      obey(key);
    else if (key == 'y' && question == View::really_reset)
      start_again();
    else if (key == 'y')
      toggle(View::solution);
  }

  void obey(int key) {
    const std::ptrdiff_t screenful = std::max<std::ptrdiff_t>(view_.height - 1, 1);
    switch (key) {
      case 'h': return show_hint();
      case 'r': return toggle(View::page);
      case 'l': return toggle(View::list);
      case 'd': return show_solution();
      case 'n': return next();
      case 's': return move_on();
      case 'c': return start_check();
      case 'b':
      case key::escape: return toggle(View::verdict);
      case 'k':
      case key::up: return scroll(-1);
      case 'j':
      case key::down: return scroll(1);
      case key::page_up: return scroll(-screenful);
      case ' ':
      case key::page_down: return scroll(screenful);
      case key::home: return scroll(-std::ptrdiff_t{far_down});
      case key::end: return scroll(far_down);
      case key::enter: return view_.pane == View::list ? open(view_.cursor) : scroll(1);
      case 'x': view_.question = View::really_reset; break;
      case 'q':
      case control_d: quitting_ = true; break;
      default: break;
    }
  }

  Course& course_;
  bool no_gpu_;
  View view_;
  Saves saves_;
  Screen screen_;  // Before the check, so that the check is gone when a signal is passed on.
  std::optional<BackgroundCheck> check_;
  std::optional<Clock::time_point> saved_at_;
  std::optional<Screen::Size> drawn_for_;  // Nothing if the frame is out of date.
  std::string checked_;
  std::string resets_;
  bool quitting_ = false;
};

void print_standing(Course& course) {
  course.refresh();
  fmt::print("{}\n", course.bar(style_for(stdout)));
  if (course.complete()) fmt::print("That is the whole course. Well done.\n");
}

int check_once(Course& course, std::size_t index, bool no_gpu) {
  CheckRequest request;
  request.lesson = course.lessons()[index].number;
  request.no_gpu = no_gpu;
  const int status = check(request);
  fmt::print("\n");
  print_standing(course);
  fmt::print("That was one check. In a terminal, ./lab stays open and checks at every save.\n");
  return status;
}

}  // namespace

int watch(const std::optional<std::string>& name, bool no_gpu) {
  Course course;
  if (name) {
    course.progress.note_opened(course::find_lesson(*name));
    course.refresh();
  }
  const std::size_t first =
      name ? course.index_of(course.progress.last_opened()).value_or(0) : course.current();
  if (!Screen::available()) return check_once(course, first, no_gpu);

  std::string resets;
  {
    Loop loop(course, first, no_gpu);
    loop.run();
    resets = loop.resets();
  }
  fmt::print("{}", resets);  // Where the backups are must outlast the screen.
  print_standing(course);
  if (!course.complete())
    fmt::print("To go on with lesson {}: ./lab\n", course.lessons()[course.current()].number);
  course.progress.print_notice();
  std::fflush(stdout);
  support::pass_on_interrupt();
  return judge::passed;
}

}  // namespace lab::cli
