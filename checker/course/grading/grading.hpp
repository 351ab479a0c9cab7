// What a lesson's doctest cases work with. A case's suite is named "ROW/NAME", and what it reports
// goes to that row of the verdict. The first failure ends the grading.
#pragma once

#include <any>
#include <future>
#include <set>
#include <typeindex>

#include "course/catalog/lesson.hpp"
#include "course/grading/check.hpp"
#include "judge/card.hpp"
#include "judge/worker.hpp"
#include "toolchain/compiler.hpp"

namespace lab::course {

class Grading {
 public:
  Grading(const Lesson& lesson, judge::Verdict& verdict, toolchain::Program learner,
          std::shared_future<toolchain::Compiled> solution, std::optional<judge::Card> card,
          const CheckOptions& options);

  const Lesson& lesson() const { return lesson_; }
  std::uint64_t seed()
      const;  // The solution's figures always come from seed 0, so they can be kept.
  const toolchain::Program& learner() const { return learner_; }
  const toolchain::Program& solution() const;
  // All that a lesson wants of its solution on the simulator comes from one call of this. Where the
  // source is withheld, the figures are on record and `work_out` is not called.
  judge::Counters solution_figures(const std::function<judge::Counters(judge::Worker&)>& work_out,
                                   judge::Worker::Target target);
  // With a `key`, which says what they are of, they are kept for later checks.
  judge::Counters solution_figures(const std::function<judge::Counters()>& work_out,
                                   const std::string& key = {});
  const toolchain::Program& timing_helper();

  const Selection* selection() const { return options_.selection; }
  bool tries(const std::string& group) const {
    return !selection() || !selection()->left_out.contains(group);
  }
  // For a selection that asks for names. A description's groups stand for the case that it is in.
  void name_case(const std::string& title);
  void name_groups(const std::vector<std::string>& groups);

  bool may_hand_over() const { return options_.handover != nullptr; }
  const std::optional<judge::Card>& card() const { return card_; }
  // Does nothing without a card. If the card itself gives trouble, card() is empty afterwards.
  void with_card(const std::function<void(const judge::Card&)>& action);

  // Whatever faults the learner's calls have go to the verdict by themselves.
  judge::Worker run_learner(judge::Worker::Target target);
  judge::Worker run_learner(const toolchain::Program& build,
                            judge::Worker::Target target);  // Another build of that file.
  // On the simulator. Its calls go to the listener instead, so any thread may use it.
  judge::Worker run_learner(judge::Worker::Target target, judge::Worker::Listener listener) const;
  judge::Worker run_solution(judge::Worker::Target target) const;
  void record(const judge::Call& call) {
    record(call, learner_);
  }  // A provisional call that does count.
  void record(const judge::Call& call, const toolchain::Program& build);
  const std::vector<judge::Call>& calls() const { return calls_; }
  bool has_faults() const { return !verdict_.rows[judge::Row::faults].findings.empty(); }

  void do_without_card(const std::string& why);

  void enter(judge::Row::Name row) { row_ = row; }
  // A suite that is borrowed from another lesson comes with that lesson's rules.
  void enter(std::string suite, const Rules& rules) {
    suite_ = std::move(suite);
    rules_ = &rules;
  }
  const std::string& suite() const { return suite_; }
  const Rules& rules() const { return *rules_; }
  // False if it has been checked before.
  bool start_checking(const Budget& budget) { return checked_.insert(&budget).second; }
  bool has_checked(const Budget& budget) const { return checked_.contains(&budget); }
  const judge::Row& outcome(judge::Row::Name row) const { return verdict_.rows[row]; }
  void summarise(std::string summary) { verdict_.rows[row_].summary = std::move(summary); }
  void remark(std::string text) { verdict_.remarks.push_back(std::move(text)); }
  // What n stands for in a finding. explain_shapes() remarks on those that a finding still has.
  std::string& shape_of(std::size_t n) { return shapes_[n]; }
  std::string& sides_of(std::size_t n) { return sides_[n]; }          // Shown in place of n.
  std::string& arguments_of(std::size_t n) { return arguments_[n]; }  // "radius = 3"
  void explain_shapes();
  // Extreme inputs overflow in right code too, so only the wrong call's infinities explain
  // anything.
  void keep_overflows_of(const judge::Call& wrong);
  void show_launches(const judge::Call& call, const std::string& problem = {});
  void report(judge::Row::Name row, protocol::Finding finding);
  void report(const judge::Timing& timing, protocol::Finding if_slow);  // Sets the time row.
  judge::Row::Name row() const { return row_; }

  // Makes a T once, for all the cases that need it.
  template <class T, class Make>
  T& shared(Make make) {
    std::any& kept = shared_[typeid(T)];
    if (!kept.has_value()) kept = T(make());
    return std::any_cast<T&>(kept);
  }

 private:
  judge::Worker simulate(const toolchain::Program& build, judge::Worker::Target target,
                         judge::Worker::Listener listener) const;
  void keep(const judge::Call& call);

  const Lesson& lesson_;
  judge::Verdict& verdict_;
  toolchain::Program learner_;
  std::shared_future<toolchain::Compiled> solution_;
  std::optional<toolchain::Program> helper_;
  std::optional<judge::Card> card_;
  const CheckOptions& options_;
  judge::Row::Name row_ = judge::Row::answers;
  std::vector<judge::Call> calls_;
  std::map<std::size_t, std::string> shapes_;
  std::map<std::size_t, std::string> sides_;
  std::map<std::size_t, std::string> arguments_;
  std::string suite_;
  std::string case_;
  std::set<const Budget*> checked_;
  const Rules* rules_ = &lesson_.rules;
  std::map<std::type_index, std::any> shared_;
};

Grading& grading();            // The one in progress.
void adopt(Grading& current);  // For a thread that works beside the cases, and may outlive a suite.
void disown();

// What fail() throws on such a thread. Whoever waits for the learner's work there fails with it.
struct FailedAside : support::CannotJudge {
  FailedAside(judge::Row::Name failed, protocol::Finding why)
      : CannotJudge("The lesson's own solution fails. " + why.message),
        row(failed),
        finding(std::move(why)) {}

  judge::Row::Name row;
  protocol::Finding finding;
};

// Each fails the running case, and ends it.
[[noreturn]] void fail(protocol::Finding finding);
[[noreturn]] void fail(judge::Row::Name row, protocol::Finding finding);

}  // namespace lab::course
