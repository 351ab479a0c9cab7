#include "course/lesson.hpp"

using namespace lab::course;

const Size rows{"rows", 1, 50'000};
const Size columns{"columns", 1, 50'000};
const Size radius = setting("radius", {2, 0, 1, 3});

const auto convolve =
    lesson<void(const float*, const float*, float*, int, int, int, float)>(
        "convolve", input("in", rows* columns),
        input("mask", (2 * radius + 1) * (2 * radius + 1)).on_host(), output("out", rows* columns),
        rows, columns, radius, value("gain", {0.5F, -1.7F}))
        .element([](std::size_t at, auto in, auto mask, int rows, int columns, int r, auto gain) {
          const long y = at / columns, x = at % columns;
          Real sum = 0;
          for (long i = -r; i <= r; ++i)
            for (long j = -r; j <= r; ++j)
              if (y + i >= 0 && y + i < rows && x + j >= 0 && x + j < columns)
                sum += mask[(i + r) * (2 * r + 1) + j + r] * in[(y + i) * columns + x + j];
          return gain * sum;
        })
        .timed(4096, 4096);

LAB_CASES("30-convolution", convolve)
