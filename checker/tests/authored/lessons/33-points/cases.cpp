#include "course/lesson.hpp"
using namespace lab::course;
struct Point {
  float x, y, z;
  int id;
};
struct Polar {
  float length;
  int id;
  unsigned char above;
};
const Size n{"n", 1, 1 << 26};
const auto it =
    lesson<void(const Point*, Polar*, std::size_t)>("measure", input("in", n), output("out", n), n)
        .element([](std::size_t i, auto in, std::size_t) {
          const Point p = in[i];
          const Real x = p.x, y = p.y, z = p.z;
          return std::tuple{sqrt(x * x + y * y + z * z), p.id, (unsigned char)(p.z > 0)};
        })
        .timed(1 << 22);

LAB_CASES("33-points", it)
