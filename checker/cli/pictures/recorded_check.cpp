#include "cli/pictures/recorded_check.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <set>

#include "course/grading/grading.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace lab::cli {
namespace {

using judge::Call;
using judge::Row;
using protocol::Finding;

constexpr double good_size = 1000;  // It fills a few blocks, and its numbers are still short.

constexpr const char* flags_variable = "NVCC_APPEND_FLAGS";

}  // namespace

Unoptimised::Unoptimised() : flags_before_(support::variable(flags_variable)) {
  setenv(flags_variable, (flags_before_ + " -G").c_str(), 1);
}

Unoptimised::~Unoptimised() { setenv(flags_variable, flags_before_.c_str(), 1); }

// A fault explains a wrong answer, so it comes first.
const Finding* RecordedCheck::first_mistake() const {
  for (const Row::Name row : {Row::faults, Row::answers})
    if (!verdict.rows[row].findings.empty()) return verdict.rows[row].findings.data();
  return nullptr;
}

RecordedCheck record_check(const course::Lesson& lesson, course::CheckOptions options,
                           const judge::RecordOptions& record, const CallTest& enough) {
  RecordedCheck recorded;
  bool cut_short = false;
  const auto listen = [&](const Call& call, const toolchain::Program& program) {
    auto kept = recorded.calls.empty() ? nullptr : recorded.calls.back().program;
    if (!kept || kept->binary() != program.binary())
      kept = std::make_shared<toolchain::Program>(program);
    recorded.calls.push_back({call, kept});
    cut_short = enough && enough(call);
    if (cut_short) course::fail(Row::time, {});  // Only a failure ends a check.
  };
  options.listener = {record, listen};
  recorded.verdict = course::check(lesson, options);
  support::pass_on_interrupt();
  if (cut_short) recorded.verdict.rows[Row::time] = {};
  return recorded;
}

judge::Run record_program(const Watched& request, report::Scene& scene) {
  if (request.size) throw support::UsageError("--size goes with a lesson, not a file.");
  judge::RunOptions options = checked(request.program);
  scene.file = support::shown_path(options.files[0]);
  options.listener = report::listener_for(scene, request.record);
  options.keep_launches = false;
  return scene.run.emplace(judge::run_program(options, [](const Finding&) {}));
}

const RecordedCall* RecordedCheck::pick(std::optional<std::uint64_t> size,
                                        const std::function<int(const Call&)>& usefulness) const {
  if (calls.empty()) return nullptr;
  const Finding* mistake = first_mistake();
  const bool is_slow = !mistake && (verdict.failed() || verdict.is_likely_slow());
  const auto merit = [&](const RecordedCall& recorded_call) {
    const Call& call = recorded_call.call;
    const bool has_it = mistake && std::ranges::any_of(call.faults, [&](const Finding& fault) {
                          return same_mistake(fault, *mistake);
                        });
    // A check ends at its first failure, so one that names no size is about the last call.
    const bool is_blamed =
        mistake && !has_it &&
        (mistake->size ? call.size == mistake->size : &recorded_call == &calls.back());
    const std::ptrdiff_t order = &recorded_call - calls.data();
    const bool is_slow_one = is_slow && call.size == verdict.profiled_size;
    return std::tuple(call.size == size, usefulness(call), has_it, is_blamed, is_slow_one,
                      -std::abs(std::log(double(call.size + 1) / good_size)),
                      !call.launches.empty(), verdict.failed() && !has_it ? order : -order);
  };
  const RecordedCall& best = *std::ranges::max_element(calls, {}, merit);
  if (!size || best.call.size == size) return &best;
  std::set<std::size_t> sizes;
  for (const RecordedCall& recorded_call : calls) sizes.insert(recorded_call.call.size);
  throw support::UsageError(
      fmt::format("The check {} n = {}. --size takes one of: {}.",
                  mistake ? "stops at a mistake, and makes no call with" : "makes no call with",
                  *size, fmt::join(sizes, ", ")));
}

std::string RecordedCheck::why_no_block(const judge::RecordOptions& record) const {
  std::uint64_t blocks = 0;
  unsigned threads = 0;
  for (const RecordedCall& recorded_call : calls) {
    for (const judge::Launch& launch : recorded_call.call.launches) {
      blocks = std::max(blocks, launch.blocks);
      threads = std::max(threads, launch.threads);
    }
  }
  if (blocks == 0) return "No kernel was launched, so there is no block to follow.";
  std::vector<std::string> asked;
  if (!record.block.empty()) asked.push_back(fmt::format("block {}", fmt::join(record.block, ",")));
  if (!record.thread.empty())
    asked.push_back(fmt::format("thread {}", fmt::join(record.thread, ",")));
  return fmt::format(
      "No launch runs {}. The largest has {} block{} (0 to {}) of {} threads (0 to {}).{}",
      asked.empty() ? "block 0" : fmt::format("{}", fmt::join(asked, ", ")), blocks,
      blocks == 1 ? "" : "s", blocks - 1, threads, threads - 1,
      verdict.failed() ? " The check stops at its first failure, so mend that to go further." : "");
}

}  // namespace lab::cli
