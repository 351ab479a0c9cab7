#include <fmt/format.h>

#include "course/lesson.hpp"
#include "sums.hpp"

namespace lab::course::lesson11 {

using cases::lesson11::Way;

const Size n{"n", 0, 1 << 30};

std::optional<Cause> explain(const Way& way, const Wrong& wrong) {
  if (wrong.call.launches.empty())
    return Cause{way.function + "() launches no kernel in this call.",
                 way.library == "cub"
                     ? "CUB does nothing if its storage is null, and returns an error if it is too "
                       "small. The size that it needs grows with n, so ask every time."
                     : "Return what thrust::reduce returns, at every length."};
  if (wrong.mix != Mix::plain || wrong.found != std::trunc(wrong.found) ||
      wrong.found >= wrong.expected || wrong.found < wrong.expected / 3)
    return std::nullopt;
  return Cause{.what = way.function + "() adds up numbers such as 0.25 and 1.75.",
               .advice =
                   "The sum is kept in the type of its initial value. `0` is an int, so every "
                   "fraction is cut off.",
               .where = wrong.call.launches[0].site,
               .title = "a sum that has lost its fractions"};
}

Description describe(const Way& way) {
  return lesson<float(const float*, std::size_t)>(way.function, input("in", n), n)
      .reference([](auto in, auto /*n*/) {
        Real sum = 0;
        for (const Real element : in) sum += element;
        return sum;
      })
      .first(100)
      .awkward(3'000'003)
      .titled("a wrong sum from " + way.name)
      .advice("Check what the library's call returns, and that the result is copied back after it.")
      .advice_if_no_launch(
          way.library == "cub"
              ? "Call cub::DeviceReduce::Sum twice. Given null storage, it only says how much it "
                "needs. Allocate that much, and pass it to the second call, which does the work."
              : "Call thrust::reduce on the device's memory, and return what it returns.")
      .explain([&way](const Wrong& wrong, auto /*in*/, auto /*n*/) { return explain(way, wrong); });
}

// A fault's own advice is about indices, and the learner has written none here.
void blame_storage() {
  if (std::ranges::count(course::grading().outcome(judge::Row::faults).findings, "out-of-bounds",
                         &protocol::Finding::kind) != 0)
    course::grading().remark(
        "When a library's kernel overruns a buffer, it was given too little storage. Was that "
        "allocated for an earlier, smaller call? Remember each block's size, and use it again only "
        "if it is large enough.");
}

const std::array sums{describe(cases::lesson11::ways[0]), describe(cases::lesson11::ways[1])};

TEST_SUITE("answers/libraries") {
  TEST_CASE("both sums are right") {
    try {
      for (const Description& sum : sums) sum.check_answers();
      cases::lesson11::learner_profiles();
    } catch (...) {
      blame_storage();
      throw;
    }
    blame_storage();
  }
}

}  // namespace lab::course::lesson11
