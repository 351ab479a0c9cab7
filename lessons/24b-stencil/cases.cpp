#include "course/lesson.hpp"

namespace lab::course::lesson24b {

const Size planes{"planes", 0, 1'000'000};
const Size rows{"rows", 0, 1'000'000};
const Size columns{"columns", 0, 1'000'000};
const Count cells = planes * rows * columns;

// Each product is a term of its own, so the tolerance also admits scaling before adding.
Real diffused(std::size_t at, Array<float> in, std::size_t planes, std::size_t rows,
              std::size_t columns, Real centre, Real around) {
  Real sum = centre * in[at];
  std::size_t stride = 1;
  for (const std::size_t side : {columns, rows, planes}) {
    const std::size_t place = at / stride % side;
    sum += around * in[place > 0 ? at - stride : at];
    sum += around * in[place + 1 < side ? at + stride : at];
    stride *= side;
  }
  return sum;
}

const auto diffuse =
    lesson<void(const float*, float*, std::size_t, std::size_t, std::size_t, float, float)>(
        "diffuse", input("in", cells, {.least = -1e30, .most = 1e30}), output("out", cells), planes,
        rows, columns, value("centre", {0.25F, -0.7F}), value("around", {0.125F, 0.11F}))
        .element(diffused)
        .at_most(cells, 2'000'000'000)
        .timed(256, 512, 512)
        .work(cells, "cells")
        .titled("a wrong cell")
        .advice(
            "Work out this cell's plane, row and column. If it lies at a wall, check that it "
            "stands "
            "in for its missing neighbour. If it lies at the edge of a warp's or a block's share, "
            "check the halo there.")
        .yardstick("a copy", "copy")
        .benchmarked({"", {{128, 128, 128}, {256, 256, 256}, {511, 513, 515}, {512, 512, 512}}});

LAB_CASES("diffuse", diffuse)

}  // namespace lab::course::lesson24b
