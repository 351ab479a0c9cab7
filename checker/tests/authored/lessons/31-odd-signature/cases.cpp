#include "course/lesson.hpp"
using namespace lab::course;
#include <cstdint>
struct Params {
  float scale;
  int shift;
  float bias;
  short step;
};
const Size n{"n", 1, 1 << 30};
const Size m{"m", 1, 1000};
const auto it =
    lesson<void(double, const half*, std::int8_t, Params, bfloat16*, float, std::size_t,
                const float*, bool, unsigned, long)>(
        "odd", value("d", {0.3, -1.25}), input("in", n), value<std::int8_t>("s", {-3, 5, -128}),
        value("p", {Params{1.5F, -2, 0.25F, 3}, Params{-0.7F, 4, 1.1F, -1}}), output("out", n),
        value("g", {2.0F, -0.1F}), n, input("add", m), value("neg", {false, true}), m,
        value("big", {3L << 32, -(1L << 33)}))
        .element([](std::size_t i, double d, auto in, auto s, Params p, auto g, auto, auto add,
                    bool neg, auto m, long big) {
          Real v = in[i] * p.scale + p.bias + float(p.shift * p.step) + Real(float(d)) * float(s) +
                   g * add[i % m] + float(big >> 32);
          return neg ? -v : v;
        })
        .timed(1 << 24, 256);

LAB_CASES("31-odd-signature", it)
