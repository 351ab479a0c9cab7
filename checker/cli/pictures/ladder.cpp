#include "cli/pictures/ladder.hpp"

#include <fmt/format.h>

#include <future>
#include <sstream>

#include "config.hpp"
#include "course/grading/check.hpp"
#include "judge/card.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "toolchain/cache.hpp"
#include "toolchain/compiler.hpp"

namespace lab::cli {
namespace {

namespace fs = std::filesystem;
using course::Lesson;
using judge::Verdict;
using Time = report::Rung::Time;

constexpr const char* time_suite = "time/reduction";

Time no_time(std::string why) { return {std::nullopt, true, 0, std::move(why)}; }

Time time_in(const Verdict& verdict) {
  if (verdict.subject == Verdict::starter) return no_time("not started");
  if (verdict.failed()) return no_time("does not pass yet");
  if (verdict.obstacle || !verdict.timing) return no_time("could not be timed");
  return {verdict.timing->us, verdict.timing->estimated, verdict.timing->size};
}

// For files that are known to be right.
Lesson only_timed(Lesson lesson) {
  lesson.suites = {{time_suite, judge::Row::time}};
  return lesson;
}

class Timer {
 public:
  explicit Timer(const Verdict& known) : card_(known.environment.card), seed_(known.seed) {
    std::string why;
    if (const auto card = card_.empty() ? std::nullopt : judge::find_card(why))
      how_.card = card->architecture;
  }

  toolchain::Compiled compile(const fs::path& file) const { return toolchain::compile(file, how_); }

  Time time(const Lesson& lesson, const fs::path& file) try {
    const toolchain::Compiled compiled = compile(file);
    if (!compiled.program) return no_time("does not compile");
    // A binary's name changes with its source and its headers.
    const auto built = [](const fs::path& part) {
      return fs::last_write_time(part).time_since_epoch().count();
    };
    const toolchain::Cache cache(fmt::format("rung {} {} {} {} {} {}", lesson.number,
                                             lesson.suites.size(),
                                             compiled.program->binary().string(), card_,
                                             built("/proc/self/exe"), built(config::simulator)));
    if (const auto entry = cache.find()) return read(entry->binary);
    if (!std::exchange(announced_, true))
      fmt::print(stderr, "Timing the ladder. Its times are kept; --no-ladder leaves it out.\n");
    const Verdict verdict = course::check(lesson, {file, seed_, !card_.empty()});
    support::pass_on_interrupt();
    const Time time = time_in(verdict);
    if (!verdict.obstacle) keep(time, cache);
    return time;
  } catch (const std::exception&) {  // One bad rung must not cost the learner the page.
    support::pass_on_interrupt();
    return no_time("could not be timed");
  }

 private:
  static void keep(const Time& time, const toolchain::Cache& cache) {
    const support::TemporaryFolder folder;
    support::write_file(folder.path() / "time",
                        fmt::format("{} {:d} {} {}", time.us.value_or(0), time.estimated, time.size,
                                    time.why_none));
    cache.store({folder.path() / "time", folder.path()}, {}, {});
  }

  static Time read(const fs::path& file) {
    std::istringstream text(support::read_file(file).value_or(""));
    Time time;
    double us = 0;
    text >> us >> time.estimated >> time.size >> std::ws;
    std::getline(text, time.why_none);
    if (us > 0) time.us = us;
    return time;
  }

  std::string card_;
  std::uint64_t seed_;
  toolchain::CompileOptions how_;
  bool announced_ = false;
};

}  // namespace

bool is_rung(const Lesson& lesson) {
  return std::ranges::count(lesson.suites, time_suite, &Lesson::Suite::name) != 0;
}

std::vector<report::Rung> time_ladder(const Verdict& known) {
  Timer timer(known);
  const fs::path cub = fs::path(config::root) / "lessons/common/reduction_peer.cu";
  // It takes as long to compile as all the rest.
  const auto cub_compiled = std::async(std::launch::async, [&] { timer.compile(cub); });
  std::vector<report::Rung> ladder;
  Lesson top;
  for (const fs::path& folder : course::lesson_folders()) {
    const Lesson lesson = course::load_lesson(folder);
    if (!is_rung(lesson)) continue;
    Time own = no_time("not started");
    if (lesson.number == known.lesson && known.subject != Verdict::solution)
      own = time_in(known);
    else if (support::read_file(lesson.file()) != support::read_file(lesson.starter()))
      own = timer.time(lesson, lesson.file());
    top = only_timed(lesson);
    ladder.push_back(
        {lesson.number, lesson.title, own,
         lesson.has_solution() ? timer.time(top, lesson.solution()) : no_time("withheld")});
  }
  cub_compiled.wait();
  ladder.push_back({{}, "cub::DeviceReduce::Sum", std::nullopt, timer.time(top, cub)});
  return ladder;
}

}  // namespace lab::cli
