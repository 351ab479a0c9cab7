// The whole-number parameters of a lesson's function, and lengths that are worked out from them.
#pragma once

#include <concepts>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace lab::course {

// A side of the problem, which the lab varies from its least to its largest. Or else a setting.
struct Size {
  std::string name;
  std::size_t least = 0;
  std::size_t largest = 0;
  std::size_t multiple_of = 1;
  std::vector<std::size_t> choices = {};
};

// A size that takes only these values. The first is the one that is timed.
inline Size setting(std::string name, std::vector<std::size_t> choices) {
  return {.name = std::move(name), .choices = std::move(choices)};
}

using Sizes = std::map<std::string, std::size_t>;

// Such as `rows * columns`, or `n / 16 + 4096`. It may come out negative.
class Count {
 public:
  using Formula = std::function<long double(const Sizes&)>;

  Count() : Count(0) {}
  Count(const Size& size);
  template <std::integral T>
  Count(T constant) : formula_([constant](const Sizes&) { return constant; }) {}
  explicit Count(Formula formula) : formula_(std::move(formula)) {}

  long double operator()(const Sizes& sizes) const { return formula_(sizes); }

 private:
  Formula formula_;
};

Count operator+(const Count& a, const Count& b);
Count operator-(const Count& a, const Count& b);
Count operator*(const Count& a, const Count& b);
Count operator/(const Count& a, const Count& b);  // Rounds down.

}  // namespace lab::course
