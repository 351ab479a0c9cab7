#include "course/mixes.hpp"

namespace lab::course {
namespace {

constexpr std::size_t longest_run = 300;

class Drawer {
 public:
  Drawer(const Domain& domain, std::size_t count, std::mt19937_64& random)
      : domain_(domain), count_(count), random_(random), held_(level(below(domain.levels))) {}

  std::uint64_t below(std::uint64_t limit) { return (random_() >> 32) * limit >> 32; }
  Number level(std::uint64_t k) const { return domain_.origin + Number(k + 1) * domain_.step; }

  Number operator()(Mix mix, std::size_t at) {
    switch (mix) {
      case Mix::plain: return plain();
      case Mix::every_bit: return any();
      case Mix::negative: return negative();
      case Mix::extremes: return extreme();
      case Mix::runs: return in_run();
      case Mix::equal: return held_;
      case Mix::zeros: return domain_.least < 0 && (at == 0 || below(2) == 0) ? -0.0L : 0.0L;
      case Mix::lowest: return domain_.least;
      case Mix::highest: return domain_.most;
      case Mix::rising: return ramp(at);
      case Mix::falling: return ramp(count_ - 1 - at);
      case Mix::ties: return below(count_ / 6 + 2) == 0 ? level(domain_.levels) : plain();
      case Mix::records: return record(at);
      case Mix::offset: return offset();
    }
    return 0;
  }

 private:
  Number fraction() { return Number(random_()) * 0x1p-64L; }
  Number plain() {
    return domain_.one_in > 1 && below(domain_.one_in) != 0 ? 0 : level(below(domain_.levels));
  }
  Number between(Number least, Number most) {
    return domain_.type.is_real() ? least + fraction() * (most - least)
                                  : least + std::floor(fraction() * (most - least + 1));
  }

  // Reals stay within a few powers of two of each other, so that none is too small to miss.
  Number any() {
    if (!domain_.type.is_real()) return between(domain_.least, domain_.most);
    const Number size = std::ldexp(1 + fraction(), int(below(4)) - 2);
    const Number value = below(2) == 0 ? size : -size;
    if (value >= domain_.least && value <= domain_.most) return value;
    return domain_.most - domain_.least < 1e9 ? between(domain_.least, domain_.most) : plain();
  }

  Number negative() {
    if (domain_.least >= 0)
      return domain_.type.is_real() ? any() : between(domain_.most / 2 + 0.5L, domain_.most);
    return domain_.type.is_real() ? -std::abs(any()) : between(domain_.least, -1);
  }

  Number extreme() {
    const Number sign = below(2) == 0 ? 1 : -1;
    switch (below(8)) {
      case 0: return domain_.least;
      case 1: return domain_.most;
      case 2: return sign * domain_.type.smallest();
      case 3: return 0;
      default: break;
    }
    // Of any size, so that most sums and products of them still fit.
    const int top = std::ilogb(std::max({-domain_.least, domain_.most, Number(4)}));
    const int power = domain_.type.is_real() ? int(below(top)) - top / 2 : int(below(top));
    return sign * std::ldexp(1 + fraction(), power);
  }

  Number in_run() {
    if (left_-- != 0) return held_;
    left_ = below(std::min(longest_run, count_ / 2 + 1));
    return held_ = below(2) == 0 ? 0 : any();
  }

  // Through 0, where the range has it.
  Number ramp(std::size_t at) const {
    const Number span = std::min(domain_.most - domain_.least, Number(count_) * domain_.step);
    const Number start = std::clamp(0 - std::floor(span / 2), domain_.least, domain_.most - span);
    return start + (span == Number(count_) * domain_.step ? Number(at) * domain_.step
                                                          : span * Number(at + 1) / Number(count_));
  }

  // Rare values that beat all before them, so that each must be carried a long way.
  Number record(std::size_t at) {
    if (at != 0 && below(count_ / 12 + 3) != 0) return plain();
    return level(domain_.levels + ++left_);
  }

  Number offset() {
    const Number centre = domain_.type.digits >= 24 ? 10'000 : 100;
    return domain_.type.is_real() ? centre + 2 * fraction() - 1 : centre + Number(below(3));
  }

  const Domain& domain_;
  std::size_t count_;
  std::mt19937_64& random_;
  Number held_;
  std::size_t left_ = 0;
};

}  // namespace

Domain::Domain(const Scalar& scalar, const Range& range, std::size_t count, std::size_t sum_terms,
               bool is_narrow)
    : type(scalar),
      least(std::max(range.least, scalar.lowest())),
      most(std::min(range.most, scalar.highest())) {
  if (range.sum_fits) {
    most = std::min(most, std::floor(type.highest() / Number(std::max<std::size_t>(count, 1))));
    least = std::max(least, -most);
  }
  if (type.is_real()) {
    step = 0.25;
    levels = sum_terms > 2'000'000 ? 2
             : sum_terms > 250'000 ? 3
             : sum_terms > 64      ? 7
             : is_narrow           ? 15
             : sum_terms > 1       ? 399
                                   : 3999;
    one_in = (sum_terms >> 22) + 1;
  } else if (type.bytes == 1) {
    origin = least - 1;
    levels = std::uint64_t(most - least + 1);
  } else {
    levels = range.sum_fits ? 99 : 9999;
  }
  if (origin + step >= least && origin + Number(levels) * step <= most) return;
  // The range is narrower than that, or elsewhere.
  if (!type.is_real() && least <= 1 && most >= 1) {
    levels = std::uint64_t(most);
  } else if (type.is_real() && least <= 0 && most > 0) {
    levels = std::min<std::uint64_t>(levels, 255);
    step = std::ldexp(Number(1), std::ilogb(most / Number(levels)));
  } else {
    levels = type.is_real() ? levels : std::uint64_t(std::min(most - least + 1, Number(levels)));
    step = type.is_real() ? std::min(step, (most - least) / Number(levels)) : 1;
    origin = most <= 0 ? most - Number(levels) * step : least - step;
  }
}

void draw(Mix mix, const Domain& domain, std::byte* first, std::size_t stride, std::size_t count,
          std::mt19937_64& random) {
  Drawer next(domain, count, random);
  // Long inputs are plain, and a table of their few values is several times as fast.
  if (mix == Mix::plain && count > domain.levels && domain.one_in == 1) {
    std::vector<std::uint64_t> table(domain.levels);
    for (std::size_t k = 0; k < table.size(); ++k)
      domain.type.write(&table[k], std::clamp(next.level(k), domain.least, domain.most) + 0);
    for (std::size_t at = 0; at < count; ++at)
      std::memcpy(first + at * stride, &table[next.below(table.size())], domain.type.bytes);
    return;
  }
  for (std::size_t at = 0; at < count; ++at)
    domain.type.write(first + at * stride, std::clamp(next(mix, at), domain.least, domain.most));
}

std::pair<std::string, std::string> account_of(Mix mix) {
  switch (mix) {
    case Mix::plain: return {};
    case Mix::every_bit:
      return {"use every bit of their type",
              "Look for a variable, a shared array or a cast that is narrower than the input, or "
              "that differs from it in having a sign."};
    case Mix::negative:
      return {"are all negative, or as far up their type as a signed one would be",
              "Look for a 0 that stands in for \"nothing yet\", and for a type that differs from "
              "the input's in having a sign."};
    case Mix::extremes:
    case Mix::lowest:
    case Mix::highest:
      return {"reach the ends of what the contract allows",
              "Look for a starting value that a real input can equal or beat, for a test that goes "
              "the wrong way at exactly 0, and for a step that overflows."};
    case Mix::zeros:
      return {"are all zeros, and for floats both 0 and -0, which are equal",
              "Look for a place where 0 is taken to mean \"nothing\" or \"not ready\", and for "
              "floats that are compared by their bits."};
    case Mix::runs:
      return {"have long runs of zeros",
              "Look for a place where 0 is taken to mean \"nothing\" or \"not ready\", and at what "
              "happens when neighbours are equal."};
    case Mix::equal:
    case Mix::ties:
      return {"have many equal values",
              "Check what each comparison does with a tie, and what happens when many threads want "
              "the same place."};
    case Mix::rising:
    case Mix::falling:
    case Mix::records:
      return {"have a few elements that stand out from the rest",
              "Look for an element or a part's result that is lost on its way, and for a starting "
              "value that suits only some inputs."};
    case Mix::offset:
      return {
          "are large and close together",
          "Subtracting two large numbers that are nearly equal leaves only their rounding errors."};
  }
  return {};
}

}  // namespace lab::course
