#include <cstdio>
#include <filesystem>
#include <map>

#include "benchmarks/benchmarks.hpp"

int main(int argc, char** argv) try {
  using namespace lab::benchmarks;
  const std::map<std::string, bool (*)(const std::string&)> all{
      {"accuracy", measure_accuracy},   {"advice", measure_advice},
      {"class", grade_classes},         {"copies", find_copies},
      {"estimates", measure_estimates}, {"kernels", measure_kernels},
      {"ladder", measure_ladder},       {"latency", measure_latency},
      {"speed", measure_speed},         {"stepping", measure_stepping}};
  if (argc != 3 || !all.contains(argv[1])) throw std::invalid_argument("usage: measure NAME LAB");
  return all.at(argv[1])(std::filesystem::absolute(argv[2])) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
