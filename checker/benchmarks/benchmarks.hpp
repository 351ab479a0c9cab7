// Each prints a table for docs/figures.md, and says whether the figures are within their bounds.
#pragma once

#include <string>

#include "support/process.hpp"

namespace lab::benchmarks {

using namespace support;

// Of a command, which must succeed.
std::string output_of(std::vector<std::string> arguments, const std::filesystem::path& folder);

bool find_copies(const std::string& lab);
bool grade_classes(const std::string& lab);
bool measure_accuracy(const std::string& lab);
bool measure_advice(const std::string& lab);
bool measure_estimates(const std::string& lab);
bool measure_kernels(const std::string& lab);
bool measure_ladder(const std::string& lab);
bool measure_latency(const std::string& lab);
bool measure_speed(const std::string& lab);
bool measure_stepping(const std::string& lab);

}  // namespace lab::benchmarks
