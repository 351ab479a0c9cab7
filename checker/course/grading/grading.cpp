#include "course/grading/grading.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>

#include "config.hpp"
#include "course/catalog/reference.hpp"
#include "judge/profiling.hpp"
#include "judge/timing.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "toolchain/cache.hpp"

namespace lab::course {

using namespace judge;

namespace {

constexpr std::size_t longest_output = 4096;

thread_local bool is_for_solution = false;

const toolchain::Program& program_of(const toolchain::Compiled& compiled, std::string_view what) {
  if (compiled.program) return *compiled.program;
  throw support::CannotJudge(
      fmt::format("The {} does not compile. {}", what, compiled.errors.at(0).message));
}

// Of a mistake's repeats, the one at the smallest size is kept.
void fold_into(std::vector<Finding>& findings, Finding finding) {
  const auto twin = std::ranges::find_if(
      findings, [&](const Finding& other) { return protocol::same_mistake(finding, other); });
  if (twin == findings.end())
    findings.push_back(std::move(finding));
  else if (finding.size < twin->size)
    *twin = std::move(finding);
}

}  // namespace

Grading::Grading(const Lesson& lesson, Verdict& verdict, toolchain::Program learner,
                 std::shared_future<toolchain::Compiled> solution, std::optional<Card> card,
                 const CheckOptions& options)
    : lesson_(lesson),
      verdict_(verdict),
      learner_(std::move(learner)),
      solution_(std::move(solution)),
      card_(std::move(card)),
      options_(options) {
  if (card_ && !learner_.runs_on_card())
    do_without_card(fmt::format("the file uses instructions that the {} lacks", card_->name));
}

const toolchain::Program& Grading::solution() const {
  return program_of(solution_.get(), "lesson's solution");
}

Counters Grading::solution_figures(const std::function<Counters(Worker&)>& work_out,
                                   Worker::Target target) {
  return solution_figures([&] {
    Worker worker = run_solution(target);
    return work_out(worker);
  });
}

std::uint64_t Grading::seed() const { return is_for_solution ? 0 : verdict_.seed; }

Counters Grading::solution_figures(const std::function<Counters()>& work_out,
                                   const std::string& key) {
  if (lesson_.reference) return figures_in(*lesson_.reference);
  if (key.empty()) return verdict_.solution_figures = work_out();
  const auto built_at = [](const char* file) {
    return std::filesystem::last_write_time(file).time_since_epoch().count();
  };
  const toolchain::Cache cache(fmt::format(
      "figures {} {} {}\n{}\n{}", built_at("/proc/self/exe"), built_at(config::simulator),
      support::digest(support::read_file(solution().binary()).value_or("")), key,
      code_of_cases(lesson_)));
  if (const auto entry = cache.find())
    return verdict_.solution_figures = read_figures(entry->binary);
  is_for_solution = true;
  verdict_.solution_figures = work_out();
  is_for_solution = false;
  const support::TemporaryFolder folder;
  write_reference(folder.path(), verdict_.solution_figures, std::nullopt);
  cache.store({figures_file(folder.path()), folder.path()}, {}, {});
  return verdict_.solution_figures;
}

const toolchain::Program& Grading::timing_helper() {
  if (helper_) return *helper_;
  const auto source = std::filesystem::path(config::root) / "checker/judge/worker/prepare.cu";
  return helper_.emplace(program_of(
      toolchain::compile(source, {.card = card_ ? card_->architecture : 0}), "lab's timer"));
}

void Grading::with_card(const std::function<void(const Card&)>& action) {
  const std::optional<Card> card = card_;
  if (!card) return;
  // Checks that run side by side take turns at a card. Without the lock, they only see more noise.
  const support::Descriptor turn(
      open(options_.card_lock.value_or(config::worker).c_str(), O_RDONLY | O_CLOEXEC));
  flock(turn.get(), LOCK_EX);
  try {
    action(*card);
  } catch (const CardUnusable& trouble) {
    do_without_card(fmt::format("the {} cannot be used: {}", card->name, trouble.what()));
  }
}

void Grading::name_case(const std::string& title) {
  if (!selection() || !selection()->names) return;
  case_.clear();
  name_groups({title});
  case_ = title;
}

void Grading::name_groups(const std::vector<std::string>& groups) {
  std::vector<std::string>& names = *selection()->names;
  std::erase(names, std::exchange(case_, {}));
  for (const std::string& group : groups)
    if (std::ranges::count(names, group) == 0) names.push_back(group);
}

void Grading::do_without_card(const std::string& why) {
  verdict_.environment.card.clear();
  verdict_.environment.why_no_card = why;
  card_.reset();
}

Worker Grading::run_learner(Worker::Target target) { return run_learner(learner_, target); }

Worker Grading::run_learner(const toolchain::Program& build, Worker::Target target) {
  if (target == Worker::card) return {build, target, [this](const Call& call) { keep(call); }};
  return simulate(build, target, [this, &build](const Call& call) { record(call, build); });
}

Worker Grading::run_learner(Worker::Target target, Worker::Listener listener) const {
  return simulate(learner_, target, std::move(listener));
}

Worker Grading::simulate(const toolchain::Program& build, Worker::Target target,
                         Worker::Listener listener) const {
  return {build,
          target,
          std::move(listener),
          options_.listener ? &options_.listener->record : nullptr,
          options_.card_model ? &*options_.card_model : nullptr,
          options_.handover};
}

Worker Grading::run_solution(Worker::Target target) const {
  return {solution(), target, [](const Call& call) {
            if (!call.faults.empty())
              throw support::CannotJudge("The lesson's own solution has a fault. " +
                                         call.faults[0].message);
          }};
}

void Grading::record(const Call& call, const toolchain::Program& build) {
  if (options_.listener) options_.listener->on_call(call, build);
  keep(call);
}

void Grading::keep_overflows_of(const Call& wrong) {
  const auto is_overflow = [](const Finding& note) {
    return note.id == "infinity-born" || note.id == "nan-born";
  };
  std::erase_if(verdict_.notes, is_overflow);
  for (const Finding& note : wrong.notes)
    if (is_overflow(note)) fold_into(verdict_.notes, note);
}

void Grading::keep(const Call& call) {
  for (const Finding& fault : call.faults) report(Row::faults, fault);
  for (const Finding& note : call.notes) fold_into(verdict_.notes, note);
  calls_.push_back(call);
  calls_.back().recording = {};
  calls_.back().output.resize(std::min(call.output.size(), longest_output));
}

void Grading::report(Row::Name row, Finding finding) {
  verdict_.rows[row].status = Row::failed;
  std::vector<Finding>& findings = verdict_.rows[row].findings;
  fold_into(findings, std::move(finding));
  // Streams out of order explain the unset values that are seen before them.
  std::vector<Location> unordered;
  for (const Finding& which : findings)
    if (which.kind == "stream-order")
      unordered.insert(unordered.end(), which.locations.begin(), which.locations.end());
  std::erase_if(findings, [&](const Finding& which) {
    return which.kind == "uninitialized" &&
           std::ranges::find_first_of(which.locations, unordered, protocol::same_line) !=
               which.locations.end();
  });
  std::ranges::stable_sort(findings, {}, [](const Finding& which) {
    return std::pair(which.size, which.kind != "stream-order" && which.kind != "timeout");
  });
}

void Grading::show_launches(const Call& call, const std::string& problem) {
  verdict_.launches = call.launches;
  verdict_.profiled_size = call.size;
  if (!options_.profiles && !options_.listener) return;
  verdict_.profile = profile_from(call.launches, learner_);
  verdict_.profile.card = options_.card_model.value_or(protocol::CardModel{});
  verdict_.profile.problem = problem.empty() ? "n = " + support::grouped(call.size) : problem;
  verdict_.profile.call_us = call.estimated_us;
}

void Grading::explain_shapes() {
  const auto is_named = [this](std::optional<std::size_t> size) {
    return std::ranges::any_of(verdict_.rows, [&](const Row& row) {
      return std::ranges::count(row.findings, size, &Finding::size) != 0;
    });
  };
  for (const auto& [n, shape] : shapes_)
    if (is_named(n))
      remark(fmt::format("n = {} stands for the shape {}.", support::grouped(n), shape));
  for (Row& row : verdict_.rows)
    for (Finding& finding : row.findings)
      if (finding.size && sides_.contains(*finding.size)) finding.shape = sides_.at(*finding.size);
  for (Finding& note : verdict_.notes)
    if (note.size && sides_.contains(*note.size)) note.shape = sides_.at(*note.size);
  for (const auto& [n, arguments] : arguments_)
    if (is_named(n))
      remark(fmt::format("The call at {} has {}.",
                         sides_.contains(n) ? sides_.at(n) : "n = " + support::grouped(n),
                         arguments));
}

void Grading::report(const Timing& timing, Finding if_slow) {
  Timing& kept = verdict_.timing.emplace(timing);
  kept.margin = rules().margin;
  kept.estimate_margin = rules().estimate_margin;
  if (auto warning = warning_for(kept, if_slow)) fold_into(verdict_.notes, std::move(*warning));
  verdict_.rows[Row::time] = time_row(kept, std::move(if_slow));
}

}  // namespace lab::course
