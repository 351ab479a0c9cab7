#include <fmt/format.h>

#include "cli/bench.hpp"
#include "cli/output.hpp"
#include "cli/pictures/commands.hpp"
#include "cli/pictures/hearing.hpp"
#include "cli/pictures/ladder.hpp"
#include "cli/pictures/places.hpp"
#include "judge/config.hpp"
#include "judge/text.hpp"
#include "report/layout.hpp"

namespace lab::cli {
namespace {

namespace fs = std::filesystem;
using judge::Call;
using judge::Verdict;

// In the build folder, where git does not see it.
fs::path usual_place(const judge::Lesson& lesson, const ShowRequest& request) {
  const fs::path folder = fs::path(config::build) / "pictures";
  fs::create_directories(folder);
  return folder /
         fmt::format("lesson{}{}.html", lesson.number, request.solution ? "-solution" : "");
}

// The chosen call comes first.
std::vector<Heard> calls_to_draw(const Hearing& hearing, const ShowRequest& request) {
  const auto has_block = [&](const Call& call) {
    return request.record.block.empty() || !call.recording.blocks.empty();
  };
  const Heard* chosen = hearing.pick(request.size, has_block);
  if (!chosen) return {};
  if (!has_block(chosen->call)) throw judge::UsageError(hearing.why_no_block(request.record));
  std::vector<Heard> calls = hearing.calls;
  const auto place = calls.begin() + (chosen - hearing.calls.data());
  std::rotate(calls.begin(), place, place + 1);
  return calls;
}

std::optional<Heard> solution_call(const judge::Lesson& lesson, const ShowRequest& request,
                                   std::size_t size) {
  const auto is_twin = [&](const Call& call) {
    return call.size == size && !call.recording.blocks.empty();
  };
  const Hearing hearing =
      hear(lesson, {lesson.solution(), request.seed, false}, request.record, is_twin);
  if (hearing.calls.empty() || !is_twin(hearing.calls.back().call)) return std::nullopt;
  return hearing.calls.back();
}

std::string outcome(const Verdict& verdict) {
  if (verdict.exit_status() == judge::passed) return "passes";
  if (!verdict.failed()) return "could not be judged, and the page says why";
  return "does not pass yet, and the page shows why";
}

}  // namespace

int show(const ShowRequest& request) {
  const judge::Lesson lesson = judge::find_lesson(request.lesson);
  const fs::path file = file_of(request, lesson);
  const fs::path page = request.out ? fs::path(*request.out) : usual_place(lesson, request);
  if (request.perfetto && judge::full_path(*request.perfetto) == judge::full_path(page))
    throw judge::UsageError("--out and --perfetto name the same file.");
  require_picture_path("--out", page, ".html", file);
  if (request.perfetto) require_picture_path("--perfetto", *request.perfetto, ".json", file);

  const Hearing hearing = hear(lesson, {file, request.seed, !request.no_gpu}, request.record);
  const Verdict& verdict = hearing.verdict;
  report::Scene scene{verdict.file, verdict, {}, calls_to_draw(hearing, request)};
  if (verdict.exit_status() == judge::passed && verdict.subject != Verdict::solution &&
      lesson.has_solution() && !scene.calls.empty() &&
      !scene.calls[0].call.recording.blocks.empty())
    scene.solution = solution_call(lesson, request, scene.calls[0].call.size);
  if (is_rung(lesson) && !request.no_ladder) scene.ladder = time_ladder(verdict);
  if (!lesson.bench.empty()) scene.bench = last_benchmark(lesson, file);

  write_report(page, report::to_page(scene));
  if (request.perfetto) write_report(*request.perfetto, report::to_perfetto(scene));
  if (page != "-" && request.perfetto != "-")
    fmt::print("{} {}.\nOpen this in a browser: {}\n", report::printable(verdict.file),
               outcome(verdict), report::printable(judge::full_path(page).string()));
  return verdict.exit_status() == judge::not_judged ? judge::not_judged : judge::passed;
}

}  // namespace lab::cli
