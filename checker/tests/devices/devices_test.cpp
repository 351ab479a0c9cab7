// Graphs, several cards and the rest of the runtime that is about where and when work runs.
#include <regex>

#include "config.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "tests/support.hpp"

namespace lab::tests {
namespace {

fs::path device_programs() { return root() / "checker/tests/devices"; }

struct MarkedCase {
  std::string name;
  std::string id;
  std::string words;
  std::vector<unsigned> lines = {};
};

// cases.cuh explains the marks.
std::vector<MarkedCase> marked_cases(const fs::path& program) {
  const std::regex heading(R"(CASE\((\w+)\) \{ +// ([\w-]+)(?:: (.*))?)");
  const std::string text = text_of(program);
  std::vector<MarkedCase> cases;
  unsigned number = 0;
  for (const std::string_view view : support::split_lines(text)) {
    ++number;
    const std::string line(view);
    if (std::smatch found; std::regex_match(line, found, heading))
      cases.push_back({found.str(1), found.str(2), found.str(3)});
    else if (line.ends_with("// here"))
      cases.back().lines.push_back(number);
    else
      REQUIRE_MESSAGE(!line.starts_with("CASE("), line);
  }
  return cases;
}

void check_marked_cases(const fs::path& program, const Words& options) {
  for (const MarkedCase& each : marked_cases(program)) {
    Words words = options;
    words.insert(words.end(), {"--", each.name});
    const Result result = run_program(program, words);
    INFO(each.name, "\n", result.text);
    CHECK(result.output == "");
    json said = result.report.at("findings");
    CHECK(result.status == (said.empty() ? 0 : 1));
    for (const json& note : result.report.at("notes")) said.push_back(note);
    CHECK(said.size() == (each.id == "right" ? 0 : 1));
    if (said.empty()) continue;
    CHECK(said[0].at("id") == each.id);
    CHECK_SAYS(result.text, each.words);
    for (const unsigned line : each.lines)
      CHECK_SAYS(result.text, program.filename().string() + ":" + std::to_string(line) + " ");
  }
}

}  // namespace

TEST_CASE("graphs, captures and pools answer as an H100 did") {
  if (!std::string_view(config::cuda_version).starts_with("13.0"))
    return skip("the card's answers are those of CUDA 13.0");
  const fs::path program = device_programs() / "graph_answers.cu";
  const fs::path recorded = device_programs() / "graph_answers.txt";
  if (std::getenv("KERNEL_LAB_RECORD"))
    support::write_file(recorded, run_program(program, {"--gpu"}).output);
  const std::string card = text_of(recorded);
  const std::string simulated = run_program(program).output;
  const auto ours = support::split_lines(simulated);
  const auto theirs = support::split_lines(card);
  for (std::size_t i = 0; i < std::min(ours.size(), theirs.size()); ++i)
    REQUIRE_MESSAGE(std::string(ours[i]) == std::string(theirs[i]), "line ", i + 1);
  CHECK(ours.size() == theirs.size());
}

TEST_CASE("right graphs pass, and each mistake with one is a single finding at its lines") {
  check_marked_cases(device_programs() / "graphs.cu", {});
}

TEST_CASE("a graph's launch is one call on the timeline, and its nodes are work") {
  const TemporaryFolder folder;
  const fs::path page = folder.path() / "run.html";
  run_program(device_programs() / "graphs.cu", {"--html", page, "--", "cooperative_node"});
  const std::string text = text_of(page);
  const auto times = [&](const char* name) {
    const std::regex slice(std::string(R"("name":")") + name + R"(","ph":"X")");
    return std::distance(std::sregex_iterator(text.begin(), text.end(), slice), {});
  };
  CHECK(times("cudaGraphLaunch") == 3);
  CHECK(times("pass_on") == 3);
}

TEST_CASE("right use of several cards passes, and each mistake is a single finding at its lines") {
  check_marked_cases(device_programs() / "cards.cu", {"--gpus", "8"});
}

TEST_CASE("a thread can have a default stream of its own") {
  check_marked_cases(device_programs() / "per_thread.cu", {"-DCUDA_API_PER_THREAD_DEFAULT_STREAM"});
}

TEST_CASE("a card has the features of the capability that it reports") {
  const TemporaryFolder folder;
  const fs::path program = folder.path() / "card.cu";
  support::write_file(program, R"(#include <cstdio>
    int main() {
      cudaDeviceProp card;
      int major, clusters;
      cudaGetDeviceProperties(&card, 0);
      cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0);
      cudaDeviceGetAttribute(&clusters, cudaDevAttrClusterLaunch, 0);
      std::printf("%d.%d %zu %d %d", major, card.minor, card.sharedMemPerBlockOptin >> 10,
                  card.persistingL2CacheMaxSize != 0, clusters);
      cudaSetDevice(1);
    })");
  CHECK(run_program(program, {"--arch", "75"}).output == "7.5 64 0 0");
  CHECK(run_program(program, {"--arch", "86"}).output == "8.6 99 1 0");
  const Result usual = run_program(program);
  CHECK(usual.output == "9.0 227 1 1");
  CHECK_SAYS(usual.text, "--gpus N");
}

}  // namespace lab::tests
