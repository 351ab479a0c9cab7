#include <fmt/format.h>

#include "cli/bench.hpp"
#include "cli/output.hpp"
#include "cli/pictures/code.hpp"
#include "cli/pictures/commands.hpp"
#include "cli/pictures/ladder.hpp"
#include "cli/pictures/places.hpp"
#include "cli/pictures/recorded_check.hpp"
#include "config.hpp"
#include "report/layout.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace lab::cli {
namespace {

namespace fs = std::filesystem;
using judge::Call;
using judge::Verdict;

// In the build folder, where git does not see it.
fs::path usual_place(const std::string& name) {
  const fs::path folder = fs::path(config::build) / "pictures";
  fs::create_directories(folder);
  return folder / (name + ".html");
}

fs::path checked_page(const ShowRequest& request, const std::string& name, const fs::path& file) {
  fs::path page = request.out ? fs::path(*request.out) : usual_place(name);
  if (request.perfetto && support::full_path(*request.perfetto) == support::full_path(page))
    throw support::UsageError("--out and --perfetto name the same file.");
  require_picture_path("--out", page, ".html", file);
  if (request.perfetto) require_picture_path("--perfetto", *request.perfetto, ".json", file);
  return page;
}

void write_pictures(report::Scene& scene, const ShowRequest& request, const fs::path& page,
                    const std::string& outcome) {
  add_code(scene);
  write_report(page, report::to_page(scene));
  if (request.perfetto) write_report(*request.perfetto, report::to_perfetto(scene));
  if (page != "-" && request.perfetto != "-")
    fmt::print("{} {}.\nOpen this in a browser: {}\n", report::printable(scene.file), outcome,
               report::printable(support::full_path(page).string()));
}

// The chosen call comes first.
std::vector<RecordedCall> calls_to_draw(const RecordedCheck& recorded, const ShowRequest& request) {
  const auto has_block = [&](const Call& call) {
    return request.record.block.empty() || !call.recording.blocks.empty();
  };
  const RecordedCall* chosen = recorded.pick(request.size, has_block);
  if (!chosen) return {};
  if (!has_block(chosen->call)) throw support::UsageError(recorded.why_no_block(request.record));
  std::vector<RecordedCall> calls = recorded.calls;
  const auto place = calls.begin() + (chosen - recorded.calls.data());
  std::rotate(calls.begin(), place, place + 1);
  return calls;
}

std::optional<RecordedCall> solution_call(const course::Lesson& lesson, const ShowRequest& request,
                                          std::size_t size) {
  const auto is_twin = [&](const Call& call) {
    return call.size == size && !call.recording.blocks.empty();
  };
  const RecordedCheck recorded =
      record_check(lesson, {lesson.solution(), request.seed, false}, request.record, is_twin);
  if (recorded.calls.empty() || !is_twin(recorded.calls.back().call)) return std::nullopt;
  return recorded.calls.back();
}

std::string outcome(const Verdict& verdict) {
  if (verdict.exit_status() == judge::passed) return "passes";
  if (!verdict.failed()) return "could not be judged, and the page says why";
  return "does not pass yet, and the page shows why";
}

int show_program(const ShowRequest& request) {
  if (request.file) throw support::UsageError("--file goes with a lesson.");
  const fs::path file = checked(request.program).files[0];
  const fs::path page = checked_page(request, file.filename(), file);
  report::Scene scene;
  const judge::Run run = record_program(request, scene);
  const bool has_block = !scene.calls.empty() && !scene.calls[0].call.recording.blocks.empty();
  if (!request.record.block.empty() && !has_block && run.program_status)
    throw support::UsageError(RecordedCheck{{}, scene.calls}.why_no_block(request.record));
  std::string outcome =
      run.findings.empty() ? "has no findings" : "has findings, which the page shows";
  if (run.obstacle) outcome = "could not be judged, and the page says why";
  write_pictures(scene, request, page, outcome);
  support::pass_on_interrupt();
  return run.obstacle ? judge::not_judged : judge::passed;
}

}  // namespace

int show(const ShowRequest& request) {
  if (request.is_program()) return show_program(request);
  const course::Lesson lesson = course::find_lesson(request.lesson);
  const fs::path file = file_of(request, lesson);
  const fs::path page =
      checked_page(request, "lesson" + lesson.number + (request.solution ? "-solution" : ""), file);

  const RecordedCheck recorded =
      record_check(lesson, {file, request.seed, !request.no_gpu}, request.record);
  const Verdict& verdict = recorded.verdict;
  report::Scene scene{verdict.file, verdict, {}, calls_to_draw(recorded, request)};
  if (verdict.exit_status() == judge::passed && verdict.subject != Verdict::solution &&
      lesson.has_solution() && !scene.calls.empty() &&
      !scene.calls[0].call.recording.blocks.empty())
    scene.solution = solution_call(lesson, request, scene.calls[0].call.size);
  if (is_rung(lesson) && !request.no_ladder) scene.ladder = time_ladder(verdict);
  if (!lesson.bench.empty()) scene.bench = last_benchmark(lesson, file);

  write_pictures(scene, request, page, outcome(verdict));
  return verdict.exit_status() == judge::not_judged ? judge::not_judged : judge::passed;
}

}  // namespace lab::cli
