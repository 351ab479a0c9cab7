#include "course/plan.hpp"

#include <bit>
#include <numeric>
#include <set>

#include "course/findings.hpp"

namespace lab::course {
namespace {

constexpr double affordable_elements = 1 << 20;
constexpr double affordable_multiply_adds = 1 << 24;
constexpr double untimed_large_work = 1 << 24;
constexpr double most_elements = 5e9;  // Well past 2^32, and so enough for any 32-bit index.
constexpr std::size_t most_variants = 32;

Shape any_shape(const Description& lesson, const Sides& sides, std::size_t variant = 0) {
  return Shape(lesson, Sides(side_count(lesson)), variant).with(sides);
}

Shape within(Shape shape, double work) {
  while ((shape.work() > work || !shape.is_allowed()) && shape.halved() != shape)
    shape = shape.halved();
  return shape;
}

void add(std::vector<Shape>& shapes, const Shape& shape) {
  if (shape.is_allowed() && std::ranges::count(shapes, shape) == 0) shapes.push_back(shape);
}

// Steps through every variant, changing each choice as often as it can.
std::size_t nth_variant(const Description& lesson, std::size_t n) {
  const std::size_t count = variant_count(lesson);
  std::size_t step = count * 5 / 8 + 1;
  while (std::gcd(step, count) != 1) ++step;
  return n * step % count;
}

// A thin matrix product takes as long as one that fills its tiles.
std::size_t long_side(const Description& lesson, std::size_t usual) {
  return lesson.is_arithmetic ? usual / 32 | 1 : usual;
}

// Around each length at which a warp, a block or a pass fills up.
std::vector<Sides> awkward_lengths() {
  std::set<std::size_t> lengths{0,   1,    2,    3,      4,      5,       7,        8,
                                100, 1000, 4097, 65'536, 65'537, 131'073, 1'000'003};
  for (std::size_t power = 16; power <= 2048; power *= 2)
    lengths.insert({power - 1, power, power + 1});
  std::mt19937_64 random = cases::random_for(0, 0);
  for (const std::size_t least : {300, 2100, 10'000})
    lengths.insert(least + random() % (least / 2));
  std::vector<Sides> all;
  all.reserve(lengths.size());
  for (const std::size_t n : lengths) all.push_back({n});
  return all;
}

// Each side takes its turn as the empty one, the longest and the shortest.
std::vector<Sides> awkward_sides(std::size_t count, std::size_t longest) {
  std::mt19937_64 random = cases::random_for(0, 0);
  std::vector<Sides> all;
  const auto in_turn = [&](Sides sides) {
    sides.resize(count, sides.back());
    for (std::size_t turn = 0; turn < count; ++turn) {
      all.push_back(sides);
      std::ranges::rotate(sides, sides.end() - 1);
    }
  };
  for (const Sides& sides : std::initializer_list<Sides>{
           {1},
           {2},
           {2, 3, 4},
           {0},
           {0, 5},
           {16},
           {300, 1},
           {32},
           {31, 33, 35},
           {64},
           {65, 63, 17},
           {128, 64, 32},
           {68, 132, 20},
           {130 + random() % 100, 260 + random() % 100, 33 + random() % 20},
           {longest, 3, 2}})
    in_turn(sides);
  if (count == 2) all.insert(all.end(), {{256, 1024}, {1027, 515}});
  return all;
}

// The largest for which `sides_for` gives a shape that is allowed, if any is.
template <class SidesFor>
Shape largest_of(const Shape& base, SidesFor sides_for) {
  const auto fits = [&](std::size_t length) {
    const Shape shape = base.with(sides_for(length));
    return shape.is_allowed() &&
           (shape.sides().size() == 1 ||
            std::ranges::all_of(shape.lesson().parameters, [&](const Parameter& parameter) {
              return double(shape.count(parameter)) <= most_elements;
            }));
  };
  std::size_t length = 0;
  for (std::size_t step = std::size_t{1} << 40; step > 0; step /= 2)
    if (fits(length + step)) length += step;
  return base.with(sides_for(length));
}

}  // namespace

Shape stated_shape(const Description& lesson, const Sides& sides) {
  const Shape shape(lesson, sides);
  if (!shape.is_allowed())
    throw support::CannotJudge("The lesson asks for the shape " + shape.label() +
                               ", which its own sizes or limits do not allow.");
  return shape;
}

const char* group_of(const Shape& small) {
  if (std::ranges::count(small.sides(), 0) != 0) return group::empty;
  return std::ranges::all_of(small.sides(), [](std::size_t side) { return side % 32 == 0; })
             ? group::aligned
             : group::ragged;
}

std::vector<std::string> groups_of(const Description& lesson) {
  std::set<std::string> small;
  for (const auto& shapes : {small_shapes(lesson), setting_shapes(lesson)})
    for (const Shape& shape : shapes) small.insert(group_of(shape));
  std::vector<std::string> groups;
  for (const char* name : {group::empty, group::aligned, group::ragged})
    if (small.contains(name)) groups.emplace_back(name);
  groups.emplace_back(group::values);
  if (!reordered_shapes(lesson).empty()) groups.emplace_back(group::order);
  if (!lesson.timed_shapes.empty() || lesson.tries_largest ||
      awkward_shape(lesson).work() > affordable_shape(lesson).work())
    groups.emplace_back(group::large);
  return groups;
}

Shape probe_shape(const Description& lesson) {
  Shape shape = any_shape(lesson, side_count(lesson) == 1 ? Sides{200} : Sides{13, 11, 9});
  for (std::size_t side = 35; !shape.is_allowed() && side < 100'000; side *= 3)
    shape = shape.with({side});
  return shape;
}

Shape affordable_shape(const Description& lesson) {
  if (!lesson.affordable_shape.empty()) return stated_shape(lesson, lesson.affordable_shape);
  return within(lesson.timed_shapes.empty() ? any_shape(lesson, {1 << 20})
                                            : stated_shape(lesson, lesson.timed_shapes[0]),
                lesson.is_arithmetic ? affordable_multiply_adds : affordable_elements);
}

Shape awkward_shape(const Description& lesson) {
  if (!lesson.awkward_shape.empty()) return stated_shape(lesson, lesson.awkward_shape);
  const Shape base = lesson.timed_shapes.empty()
                         ? within(any_shape(lesson, {1 << 26}), 4 * untimed_large_work)
                         : stated_shape(lesson, lesson.timed_shapes[0]);
  std::mt19937_64 random = cases::random_for(0, 2);
  Sides sides = base.sides();
  for (std::size_t& side : sides) {
    side /= sides.size() == 1 ? 4 : 2;
    side = (side + random() % (std::min<std::size_t>(side, 16'000) / 4 + 1)) | 3;
  }
  return within(base.with(sides), base.work());
}

std::vector<Shape> small_shapes(const Description& lesson) {
  std::vector<Shape> shapes;
  for (const Sides& sides : lesson.first_shapes) add(shapes, stated_shape(lesson, sides));
  const std::size_t count = side_count(lesson);
  const double most = affordable_shape(lesson).work();
  std::set<Sides> seen;
  for (const Sides& sides :
       count == 1 ? awkward_lengths() : awkward_sides(count, long_side(lesson, 10'001))) {
    Shape shape = any_shape(lesson, sides, nth_variant(lesson, seen.size()));
    if (count > 1 && shape.is_allowed()) shape = within(shape, most);
    if (shape.work() <= most && seen.insert(shape.sides()).second) add(shapes, shape);
  }
  if (shapes.empty()) add(shapes, affordable_shape(lesson));
  return shapes;
}

std::vector<Shape> setting_shapes(const Description& lesson) {
  std::vector<Shape> shapes;
  const std::size_t count = variant_count(lesson);
  const double most = affordable_shape(lesson).work();
  const bool is_line = side_count(lesson) == 1;
  for (const Sides& sides :
       is_line ? std::vector<Sides>{{3}, {2051}} : std::vector<Sides>{{3, 2}, {67, 37, 19}})
    for (std::size_t n = 0; count > 1 && n < std::min(count, most_variants); ++n)
      add(shapes, within(any_shape(lesson, sides, nth_variant(lesson, n)), most));
  return shapes;
}

std::vector<Shape> mix_shapes(const Description& lesson) {
  const double most = affordable_shape(lesson).work();
  std::vector<Shape> shapes;
  std::size_t n = 0;
  for (const Sides& sides :
       side_count(lesson) == 1
           ? std::vector<Sides>{{2}, {5}, {1100}, {20'011}}
           : std::vector<Sides>{
                 {2, 3, 4}, {35, 33, 31}, {3, long_side(lesson, 5003), 2}, {132, 72, 20}})
    add(shapes, within(any_shape(lesson, sides, nth_variant(lesson, n++ % 3)), most));
  if (shapes.empty()) add(shapes, affordable_shape(lesson));
  return shapes;
}

std::vector<Shape> reordered_shapes(const Description& lesson) {
  const double most = affordable_shape(lesson).work();
  std::vector<Shape> shapes;
  for (const Sides& sides :
       side_count(lesson) == 1
           ? std::vector<Sides>{{1025}, {65'537}}
           : std::vector<Sides>{{129, 200, 17}, {3, long_side(lesson, 9001), 2}})
    add(shapes, within(any_shape(lesson, sides), most));
  for (const Sides& sides : lesson.reordered_shapes) add(shapes, stated_shape(lesson, sides));
  return shapes;
}

std::vector<Shape> largest_shapes(const Description& lesson) {
  if (!lesson.tries_largest) return {};
  const std::size_t count = side_count(lesson);
  const Shape base = probe_shape(lesson);
  std::vector<Shape> shapes;
  // The sides that are not at their longest are as short as tells rows from columns.
  const Sides thin(count, base.with({3}).is_allowed() ? 3 : std::ranges::max(base.sides()));
  const auto stretch = [&](Sides sides, std::size_t which) {
    return largest_of(base, [&](std::size_t length) {
      sides[which] = length;
      return sides;
    });
  };
  // Just past what 16 bits count, and mostly cheap enough for the sampler to run whole.
  for (std::size_t i = 0; i < count && count > 1 && !lesson.is_arithmetic; ++i) {
    Sides sides = thin;
    sides[i] = 66'001;
    add(shapes, base.with(sides));
  }
  for (std::size_t i = 0; i < count; ++i) add(shapes, stretch(thin, i));
  if (count == 1 && !shapes.empty() && lesson.allocator.empty()) {
    const Shape longest = shapes[0];
    // One past a power of two, which a float cannot count. At an eighth of the length, a sum's
    // second pass is short enough to be run whole.
    const std::size_t most = longest.sides()[0];
    add(shapes, longest.with({std::bit_floor(is_fold(lesson) ? most / 8 : most - 1) + 1}));
    add(shapes, longest.with_settings(false));
    add(shapes, longest.with_settings(true));
  }
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; j < count; ++j) {
      const std::size_t own = stretch(thin, i).sides()[i];
      const std::size_t other = stretch(thin, j).sides()[j];
      // With three sides or more, each pair is tried one way round.
      if (i == j || (count > 2 && std::pair(own, j) < std::pair(other, i))) continue;
      add(shapes, stretch(stretch(thin, i).sides(), j));
    }
  }
  if (count > 1 && !lesson.is_arithmetic)
    add(shapes,
        largest_of(base, [](std::size_t length) { return Sides{length | 1}; }).with_settings(true));
  return shapes;
}

}  // namespace lab::course
