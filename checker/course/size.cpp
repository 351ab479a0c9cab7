#include "course/size.hpp"

#include <cmath>

#include "judge/verdict.hpp"

namespace lab::course {

Count::Count(const Size& size)
    : formula_([name = size.name](const Sizes& sizes) {
        if (!sizes.contains(name))
          throw support::CannotJudge("The lesson counts with the size `" + name +
                                     "`, which is not among its function's parameters.");
        return sizes.at(name);
      }) {}

Count operator+(const Count& a, const Count& b) {
  return Count([=](const Sizes& sizes) { return a(sizes) + b(sizes); });
}

Count operator-(const Count& a, const Count& b) {
  return Count([=](const Sizes& sizes) { return a(sizes) - b(sizes); });
}

Count operator*(const Count& a, const Count& b) {
  return Count([=](const Sizes& sizes) { return a(sizes) * b(sizes); });
}

Count operator/(const Count& a, const Count& b) {
  return Count([=](const Sizes& sizes) { return std::floor(a(sizes) / b(sizes)); });
}

}  // namespace lab::course
