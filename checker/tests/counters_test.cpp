#include "protocol/counters.hpp"
#include "tests/support.hpp"

namespace lab::tests {

TEST_CASE("counters: each kind of memory has its requests counted") {
  const Result result = run_program(programs() / "counted.cu");
  REQUIRE_MESSAGE(result.status == 0, result.text);
  const json& launch = result.report.at("launches").at(0);
  constexpr int warps = 4;
  CHECK(launch.at("constant_loads") == 2 * warps);
  CHECK(launch.at("constant_passes") == (4 + 1) * warps);
  CHECK(launch.at("shared_stores") == 2 * warps);
  CHECK(launch.at("shared_loads") == 3 * warps);
  CHECK(launch.at("local_stores") == 2 * warps);
  CHECK(launch.at("local_loads") == warps);
  CHECK(launch.at("divergent_branches") == 2);
  CHECK(launch.at("shared_bytes") == 2 * (256 + 300));
}

TEST_CASE("counters: the simulator's page explains every one") {
  const std::string page = text_of(root() / "docs/simulator.md");
  for (const std::string_view name : protocol::counter_names)
    CHECK_SAYS(page, "`" + std::string(name) + "`");
}

}  // namespace lab::tests
