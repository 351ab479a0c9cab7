// Kernels in PTX, and what the checks say of them.
#include <regex>

#include "analyses/races/conflict.hpp"
#include "analyses/value_types.hpp"
#include "protocol/wording.hpp"
#include "simulator/execution.hpp"
#include "tests/kernels/simulation.hpp"
#include "tests/support.hpp"

namespace lab::tests {
namespace {

void check_marks(const Kernel& kernel) {
  static const std::regex mark(R"(// ([a-z-]+)(?:: (.*))?$)");
  Simulation simulation(kernel);
  simulation.add_all_checks();
  simulation.run();
  INFO(kernel.name);
  std::map<std::pair<unsigned, std::string>, std::string> said;  // By line and id.
  for (const protocol::Diagnostic& diagnostic : simulation.found) {
    const protocol::Words words = protocol::words_for(diagnostic);
    said[{diagnostic.sites.at(0).lines.at(0).second, words.id}] +=
        words.message + " " + words.advice;
  }
  unsigned number = kernel.first_line;
  for (const std::string_view whole : support::split_lines(kernel.body)) {
    const std::string line(whole);
    if (std::smatch match; std::regex_search(line, match, mark)) {
      const auto entry = said.extract({number, match[1]});
      CHECK_MESSAGE(!entry.empty(), "nothing is said of line ", number, ": ", line);
      if (entry) CHECK_SAYS(entry.mapped(), match.str(2));
    }
    ++number;
  }
  for (const auto& [where, text] : said)
    FAIL_CHECK("line ", where.first, ": ", where.second, ": ", text);
}

struct StepLog : sim::Observer {
  bool pauses = false;
  std::vector<std::array<std::uint64_t, 4>> steps;

  void on_block_start(const sim::Block& block) override {
    for (const sim::Warp& warp : block.warps()) warp.trace();
  }
  void on_step(const sim::Warp& warp, const sim::Op& op, sim::Mask lanes) override {
    steps.push_back({warp.block().index(), warp.index(), warp.pc(op), lanes});
    if (pauses) warp.pause();
  }
};

}  // namespace

TEST_CASE("each kernel gets the diagnostics that it is marked with, and no others") {
  for (const char* file : {"litmus.ptx", "exemptions.ptx", "advice.ptx", "lanes.ptx", "values.ptx",
                           "copies.ptx", "clusters.ptx", "matrices.ptx"}) {
    const std::vector<Kernel> kernels = kernels_in(file);
    REQUIRE(!kernels.empty());
    std::ranges::for_each(kernels, check_marks);
  }
}

TEST_CASE("the simulator's page explains every exemption from the race rule") {
  const std::string page = text_of(root() / "docs/simulator.md");
  for (const analyses::Exemption& exemption : analyses::all_exemptions())
    CHECK_SAYS(page, std::string("| ") + exemption.name + " |");
}

TEST_CASE("pausing at every step changes nothing of what runs when") {
  for (const Kernel& kernel : kernels_in("litmus.ptx")) {
    INFO(kernel.name);
    std::array<StepLog, 2> logs;
    logs[1].pauses = true;
    for (StepLog& log : logs) {
      Simulation simulation(kernel);
      simulation.machine.observers = {&log};
      simulation.launch.schedule.order = protocol::Schedule::descending;
      sim::Execution execution(simulation.machine, simulation.launch);
      std::size_t pauses = 0;
      for (; !execution.resume(); ++pauses) REQUIRE(!execution.resident_clusters().empty());
      CHECK(pauses == (log.pauses ? log.steps.size() : 0));
    }
    CHECK(logs[0].steps == logs[1].steps);
  }
}

TEST_CASE("moved bits are shown by the type that the code around them gives them") {
  const auto shown = [](const std::string& around, std::uint64_t bits) {
    const Simulation simulation(
        {.name = {}, .body = around + "shfl.sync.bfly.b32 %r2, %r1, 1, 31, -1;"});
    const sim::Program& program = *simulation.launch.program;
    const sim::Op& shuffle = *std::ranges::find(program.ops, "shfl", &sim::Op::opcode);
    return analyses::value_text(bits, analyses::value_type(program, shuffle));
  };
  CHECK(shown("mov.f32 %f1, 0fFF800000; mov.b32 %r1, %f1;", 0xFF800000) == "-inf");
  CHECK(shown("mov.b32 %f2, %r2; max.f32 %f3, %f2, %f2;", 0x3FC00000) == "1.5");
  CHECK(shown("max.u32 %r3, %r2, %r1;", 0xFF800000) == "4286578688");
  CHECK(shown("add.s32 %r3, %r2, %r1;", 0xFF800000) == "-8388608");
}

}  // namespace lab::tests
