#pragma once

#include "cli/arguments.hpp"
#include "report/scene.hpp"

namespace lab::cli {

void add_bench_command(CLI::App& app, Action& action);
report::Benchmarked last_benchmark(const course::Lesson& lesson, const std::filesystem::path& file);

}  // namespace lab::cli
