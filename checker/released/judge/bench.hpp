#pragma once

#include "course/grading/bench.hpp"

namespace lab::judge {
using course::Bench;
using course::bench;
using course::BenchOptions;
}  // namespace lab::judge
