#include <fmt/format.h>

#include "course/lesson.hpp"

namespace lab::course::lesson17b {

const Size height{"height", 1, 1'000'000};
const Size width{"width", 1, 1'000'000};

std::optional<Cause> explain(const Wrong& wrong, Array<unsigned> in, std::size_t height,
                             std::size_t width) {
  if (wrong.is_unwritten || wrong.mix != Mix::plain || in.size() > 100'000) return std::nullopt;
  std::vector<std::size_t> homes;
  for (std::size_t at = 0; at < in.size(); ++at)
    if (in[at] == wrong.found) homes.push_back(at);
  if (homes.size() != 1) return std::nullopt;
  return Cause{fmt::format("Row {}, column {} of `out` is for row {}, column {} of `in`, and holds "
                           "row {}, column {}.",
                           wrong.at / height, wrong.at % height, height - 1 - wrong.at % height,
                           wrong.at / height, homes[0] / width, homes[0] % width),
               "Turned clockwise, row r and column c of `in` go to row c and column height - 1 - r "
               "of `out`, whose rows are `height` long. Follow one thread on paper."};
}

const auto turn_clockwise =
    lesson<void(const unsigned*, unsigned*, std::size_t, std::size_t)>(
        "turn_clockwise", input("in", height* width), output("out", height* width), height, width)
        .element([](std::size_t at, auto in, auto height, auto width) {
          return in[(height - 1 - at % height) * width + at / height];
        })
        .work(height * width, "pixels")
        .timed(4096, 4096)
        .titled("a wrong pixel")
        .explain(explain);

LAB_CASES("turn-an-image", turn_clockwise)

}  // namespace lab::course::lesson17b
