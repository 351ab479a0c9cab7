#include "course/lesson.hpp"

namespace lab::course::lesson18b {

const Size n{"n", 0, 1 << 30};
const Size bin_count = setting("bin_count", {4096, 1, 7, 1000, 257});

void reference(Array<float> in, std::size_t /*n*/, float low, float scale,
               const Results<unsigned>& bins, unsigned bin_count) {
  for (const Real x : in)
    if (const float bin = std::floor((float(x) - low) * scale); bin >= 0 && bin < float(bin_count))
      ++bins[std::size_t(bin)];
}

std::optional<Cause> explain(const Wrong& wrong, Array<float> in, std::size_t /*n*/, float low,
                             float scale, unsigned /*bin_count*/) {
  double just_below = 0;
  for (const Real x : in)
    just_below += (float(x) - low) * scale < 0 && (float(x) - low) * scale > -1;
  if (wrong.at != 0 || just_below == 0 || wrong.found != wrong.expected + just_below)
    return std::nullopt;
  return Cause{"Values a little below `low` are counted in bin 0.",
               "A cast to an integer cuts the fraction off, so -0.5 becomes 0. Test the float, or "
               "use floorf()."};
}

// Plain values run from 0.25 to 1,000, so the first `low` and `scale` spread them over all the
// bins.
const auto histogram =
    lesson<void(const float*, std::size_t, float, float, unsigned*, unsigned)>(
        "histogram", input("in", n), n, value("low", {0.0F, -3.5F, 1.3F}),
        value("scale", {4.096F, 0.01F, 300.0F, 1.0F}), output("bins", bin_count), bin_count)
        .reference(reference)
        .work(n, "floats")
        .timed(1 << 26)
        .titled("a wrong count")
        .advice(
            "Check that every counter starts at 0, however many bins there are; that a float with "
            "no bin is left out; and that each counter is added to its bin once.")
        .explain(explain);

LAB_CASES("float-histogram", histogram)

}  // namespace lab::course::lesson18b
