#include <fmt/format.h>

#include "course/findings.hpp"
#include "course/lesson.hpp"

namespace lab::course::lesson11b {

const Size n{"n", 1, 1 << 30};

// In two passes, in double. The tolerances are the contract's.
void reference(Array<float> in, std::size_t n, const Results<float>& mean,
               const Results<float>& variance) {
  double sum = 0;
  for (const Real element : in) sum += double(element);
  const double centre = sum / double(n);
  double spread = 0;
  for (const Real element : in) spread += std::pow(double(element) - centre, 2) / double(n);
  const double mean_square = spread + centre * centre;
  constexpr double underflow = 1e-37;
  *mean = Real::about(centre, 1e-5 * std::sqrt(mean_square) + underflow);
  *variance = Real::about(spread, 1e-3 * spread + 1e-10 * mean_square + underflow);
}

std::optional<Cause> explain(const Wrong& wrong, Array<float> in, std::size_t n) {
  if (wrong.is_unwritten)
    return Cause{fmt::format("Nothing writes *{}.", wrong.output),
                 "Both results go to the host, before the function returns."};
  if (wrong.output != "variance") return std::nullopt;
  if (n > 1 ? wrong.would_be(wrong.expected * double(n) / double(n - 1)) : std::isnan(wrong.found))
    return Cause{"That is what dividing by n - 1 gives.", "The population variance divides by n."};
  if (const double square = double(in[0] * in[0]);
      square > 1000 * wrong.expected && std::abs(wrong.found - wrong.expected) < square / 1e4)
    return Cause{fmt::format("The values are near {} and close together, so their squares are far "
                             "larger than the variance.",
                             float(in[0])),
                 "A float keeps about seven digits, and what it rounds off a square is more than "
                 "the whole answer. Convert each value to double before squaring it, or add up "
                 "distances from a running mean."};
  return std::nullopt;
}

const auto mean_and_variance =
    lesson<void(const float*, std::size_t, float*, float*)>(
        "mean_and_variance", input("in", n, {.least = -1e6, .most = 1e6}), n,
        output("mean", 1).on_host(), output("variance", 1).on_host())
        .reference(reference)
        .timed(1 << 24)
        .awkward(3'000'003)
        .allows_libraries()
        .titled("a wrong statistic")
        .advice(
            "The library combines partial results in any order and grouping, and may combine one "
            "with your starting value. Check your operator for each of those.")
        .advice_if_no_launch(
            "Call a reduction of Thrust's or CUB's from there, which launches the kernels for you. "
            "With CUB, call it twice: given null storage, it only says how much it needs.")
        .explain(explain);

LAB_CASES("mean-and-variance", mean_and_variance)

TEST_SUITE("technique/mean-and-variance") {
  TEST_CASE("a library does the work, and a warm call allocates nothing") {
    const judge::Call& call = mean_and_variance.timed_call();
    const auto is_librarys = [](const judge::Launch& launch) {
      return launch.library_site ||
             !course::grading().learner().library_called(launch.site).empty();
    };
    if (std::ranges::none_of(call.launches, is_librarys))
      fail({.kind = "technique",
            .title = "neither Thrust nor CUB is used",
            .message = "No kernel here comes from a library.",
            .advice = "This challenge is to get the answer from a library's reduction, with an "
                      "operator of your own.",
            .locations = call.launches.empty() ? std::vector<protocol::Location>{}
                                               : cases::line_of(call.launches[0].site)});
    if (const auto allocation = cases::allocation_in(call))
      fail({.kind = "technique",
            .title = "an allocation in every call",
            .message = fmt::format("A second call, with the same n, still reaches {} from here.",
                                   allocation->name),
            .advice = "Keep the storage from one call to the next, as in lesson 11, and replace it "
                      "only when it is too small.",
            .locations = cases::line_of(allocation->site)});
  }
}

}  // namespace lab::course::lesson11b
