#include "classroom/similarity/pairs.hpp"

#include <algorithm>
#include <unordered_map>

namespace lab::classroom::similarity {
namespace {

// docs/figures.md says what these were fitted on.
constexpr double rare_holders = 4;  // A feature that more answers have counts for less.
constexpr std::size_t least_statements = 8;
constexpr double least_source_likeness = 0.8;
constexpr double least_source_weight = 8;
// So that a copy is found even when so many have made it that it is not rare.
constexpr std::size_t long_answer_statements = 15;
constexpr double near_identical = 0.95;
constexpr double least_ptx_likeness = 0.92;
constexpr double least_ptx_weight = 25;
// Honest kernels often compile alike, and only a large class shows which instructions are rare.
constexpr double telling_class = 100;
constexpr double least_phrase_likeness = 0.6;
constexpr double least_phrase_weight = 8;
constexpr double least_stock_phrases = 4;

enum View : std::uint8_t { shapes, uses, dataflow, phrases };
constexpr std::size_t views = 4;
template <class T>
using ByView = std::array<T, views>;

ByView<Features> features_of(const Answer& answer) {
  const std::string_view source = std::string_view(answer.source).substr(0, most_compared_bytes);
  ByView<Features> all{{{}, uses_in(source), dataflow_in(answer.ptx), phrases_in(source)}};
  for (const Statement& statement : statements_in(source)) all[shapes].insert(statement.shape);
  return all;
}

struct Amount {
  double count = 0;
  double weight = 0;

  Amount operator+(const Amount& other) const {
    return {count + other.count, weight + other.weight};
  }
};

// Dice's coefficient.
double likeness(double shared, double a, double b) { return a + b > 0 ? 2 * shared / (a + b) : 0; }

// Who has each feature that the starter lacks. The solution is the last answer.
class Index {
 public:
  Index(const std::vector<Answer>& answers, const Answer& starter, const Answer& solution)
      : own_(answers.size() + 1), totals_(own_.size()) {
    const ByView<Features> given = features_of(starter);
    for (std::size_t i = 0; i < own_.size(); ++i) {
      const ByView<Features> all = features_of(i < answers.size() ? answers[i] : solution);
      for (std::size_t view = 0; view < views; ++view)
        for (const Feature feature : all[view]) {
          if (given[view].contains(feature)) continue;
          Holders& holders = holders_[view][feature];
          holders.push_back(unsigned(i));
          own_[i][view].push_back(&holders);
        }
    }
    for (std::size_t i = 0; i < own_.size(); ++i)
      for (std::size_t view = 0; view < views; ++view)
        for (const Holders* holders : own_[i][view])
          totals_[i][view] = totals_[i][view] + amount_of(*holders);
  }

  const ByView<Amount>& total(std::size_t answer) const { return totals_[answer]; }

  // With each of the later answers.
  std::vector<ByView<Amount>> shared_by(std::size_t answer) const {
    std::vector<ByView<Amount>> shared(own_.size());
    for (std::size_t view = 0; view < views; ++view)
      for (const Holders* holders : own_[answer][view]) {
        const Amount amount = amount_of(*holders);
        for (auto other = holders->rbegin(); *other != answer; ++other)
          shared[*other][view] = shared[*other][view] + amount;
      }
    return shared;
  }

 private:
  using Holders = std::vector<unsigned>;

  static Amount amount_of(const Holders& holders) {
    return {1, std::min(1.0, rare_holders / double(holders.size()))};
  }

  ByView<std::unordered_map<Feature, Holders>> holders_;
  std::vector<ByView<std::vector<const Holders*>>> own_;
  std::vector<ByView<Amount>> totals_;
};

// With no `why`, there is nothing to flag.
Pair compared(const ByView<Amount>& a, const ByView<Amount>& b, const ByView<Amount>& shared,
              bool with_stock, std::size_t class_size) {
  const auto code = [](const ByView<Amount>& amounts) { return amounts[shapes] + amounts[uses]; };
  const auto weighed = [&](View view) {
    return likeness(shared[view].weight, a[view].weight, b[view].weight);
  };
  const double plain = likeness(code(shared).count, code(a).count, code(b).count);
  const double rare = likeness(code(shared).weight, code(a).weight, code(b).weight);
  const bool same_repair = code(a).count + code(b).count == 0;
  Pair pair{.source = same_repair ? 1 : plain,
            .comments = likeness(shared[phrases].count, a[phrases].count, b[phrases].count),
            .statements = std::size_t(shared[shapes].count)};
  if (a[dataflow].count > 0 && b[dataflow].count > 0)
    pair.ptx = likeness(shared[dataflow].count, a[dataflow].count, b[dataflow].count);

  const bool same_comments =
      with_stock
          ? shared[phrases].count >= std::clamp(b[phrases].count, 1.0, least_stock_phrases) &&
                shared[phrases].count >= least_phrase_likeness * b[phrases].count
          : shared[phrases].weight >= least_phrase_weight &&
                weighed(phrases) >= least_phrase_likeness;
  const double trust = std::min(1.0, double(class_size) / telling_class);
  if ((pair.statements >= least_statements && rare >= least_source_likeness &&
       code(shared).weight >= least_source_weight) ||
      (pair.statements >= long_answer_statements && plain >= near_identical))
    pair.why = "the same statements";
  else if (same_comments && pair.source >= 0.5)
    pair.why = "the same comments";
  else if (std::min(a[shapes].count, b[shapes].count) >= least_statements &&
           weighed(dataflow) >= least_ptx_likeness &&
           trust * shared[dataflow].weight >= least_ptx_weight)
    pair.why = "the same unusual instructions";
  return pair;
}

double closeness(const Pair& pair) {
  return 2 * pair.source + pair.ptx.value_or(pair.source) + pair.comments;
}

// Where many have copied one answer, every pair of them would be listed.
void keep_closest(std::vector<Pair>& pairs, std::size_t answers) {
  std::ranges::stable_sort(pairs, std::greater{}, closeness);
  std::set<std::size_t> like_stock;
  for (const Pair& pair : pairs)
    if (!pair.second) like_stock.insert(pair.first);
  std::vector<std::size_t> partners(answers);
  std::vector<Pair> kept;
  for (const Pair& pair : pairs) {
    if (pair.second) {
      if (like_stock.size() > most_partners && like_stock.contains(pair.first) &&
          like_stock.contains(*pair.second))
        continue;
      if (std::min(partners[pair.first], partners[*pair.second]) >= most_partners) continue;
      ++partners[pair.first];
      ++partners[*pair.second];
    }
    kept.push_back(pair);
  }
  pairs = std::move(kept);
}

}  // namespace

std::vector<Pair> similar_pairs(const std::vector<Answer>& answers, const Answer& starter,
                                const Answer& solution) {
  const Index index(answers, starter, solution);
  std::vector<Pair> pairs;
  for (std::size_t a = 0; a < answers.size(); ++a) {
    const std::vector<ByView<Amount>> shared = index.shared_by(a);
    for (std::size_t b = a + 1; b <= answers.size(); ++b) {
      const bool with_stock = b == answers.size();
      Pair pair = compared(index.total(a), index.total(b), shared[b], with_stock, answers.size());
      pair.first = a;
      if (!with_stock) pair.second = b;
      if (*pair.why != '\0') pairs.push_back(pair);
    }
  }
  keep_closest(pairs, answers.size());
  return pairs;
}

}  // namespace lab::classroom::similarity
