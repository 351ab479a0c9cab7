#include "course/findings.hpp"
#include "course/lesson.hpp"

namespace lab::course::lesson00 {

const Size n{"n", 1, 1 << 30};

std::optional<Cause> explain(const Wrong& wrong, Array<float> /*a*/, Array<float> /*b*/,
                             std::size_t /*n*/) {
  if (!wrong.is_unwritten) return std::nullopt;
  const protocol::Finding why = cases::unwritten("sum", wrong.at, wrong.call);
  Cause cause{.what = why.message, .advice = why.advice, .is_certain = true, .title = why.title};
  if (!wrong.call.launches.empty()) cause.where = wrong.call.launches.back().site;
  return cause;
}

const auto add = lesson<void(const float*, const float*, float*, std::size_t)>(
                     "add", input("a", n), input("b", n), output("sum", n), n)
                     .element([](std::size_t i, auto a, auto b, auto /*n*/) { return a[i] + b[i]; })
                     // 1000 comes early, because it shows a grid that is too small better than no
                     // grid at all does.
                     .first(256)
                     .first(1024)
                     .first(1000)
                     .titled("a wrong sum")
                     .advice("Check that the kernel uses the same index for all three arrays.")
                     .explain(explain);

LAB_CASES("add", add)

}  // namespace lab::course::lesson00
