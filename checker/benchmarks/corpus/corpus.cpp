#include "benchmarks/corpus/corpus.hpp"

#include <cmath>
#include <nlohmann/json.hpp>
#include <sstream>

#include "config.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/temporary.hpp"

namespace lab::benchmarks {
namespace {

std::filesystem::path corpus_folder() {
  return std::filesystem::path(config::root) / "checker/benchmarks/corpus";
}

}  // namespace

std::vector<CorpusKernel> recorded_kernels() {
  std::istringstream table(support::read_file(corpus_folder() / "h100.tsv").value_or(""));
  std::string set;
  std::getline(table, set);
  std::vector<CorpusKernel> kernels;
  for (CorpusKernel kernel;
       table >> kernel.file >> kernel.name >> set >> kernel.us >> kernel.limit;) {
    kernel.is_held_out = set == "held-out";
    kernels.push_back(kernel);
  }
  return kernels;
}

void estimate(std::vector<CorpusKernel>& kernels, const std::string& lab) {
  const support::TemporaryFolder folder;
  const std::filesystem::path report = folder.path() / "run.json";
  for (CorpusKernel& kernel : kernels) {
    const support::Finished finished =
        support::run({{lab, "run", corpus_folder() / (kernel.file + ".cu"), "--card",
                       corpus_folder() / "h100.json", "--json", report, "--", "1", kernel.name}},
                     {.seconds = 600});
    if (!finished.ending.succeeded())
      throw std::runtime_error(kernel.name + ": " + finished.output);
    const auto timed =
        nlohmann::json::parse(support::read_file(report).value_or("")).at("launches").back();
    kernel.estimated_us = timed.at("estimated_us");
    kernel.estimated_limit = timed.at("limit");
  }
}

Accuracy accuracy_of(const std::vector<CorpusKernel>& kernels) {
  Accuracy accuracy;
  for (const CorpusKernel& kernel : kernels) {
    accuracy.mean_error += std::abs(kernel.ratio() - 1) / double(kernels.size());
    accuracy.worst_factor = std::max({accuracy.worst_factor, kernel.ratio(), 1 / kernel.ratio()});
    accuracy.limits_agreeing += kernel.limit == kernel.estimated_limit;
  }
  return accuracy;
}

}  // namespace lab::benchmarks
