// What nvcc makes of common idioms, right and wrong. kernels/ tests the same checks on plain PTX.
#include <regex>

#include "tests/support.hpp"

namespace lab::tests {

TEST_CASE("each idiom's faulty form gets its diagnostic at its line, and its mended form none") {
  const fs::path file = programs() / "idioms.cu";
  const std::string source = text_of(file);
  const std::regex start(R"(__global__ void (\w+)\(.*\{ +// ([\w-]+))");
  const auto all_said = [](const Result& result) {
    std::vector<json> said = result.report.at("findings");
    for (const json& note : result.report.at("notes")) said.push_back(note);
    return said;
  };
  unsigned cases = 0;
  for (std::sregex_iterator match(source.begin(), source.end(), start), end; match != end;
       ++match, ++cases) {
    const Result mended = run_program(file, {"--", match->str(1), "mended"});
    INFO(match->str(1), "\n", mended.text);
    CHECK(mended.status == 0);
    CHECK(all_said(mended).empty());
    if (match->str(2) == "none") continue;

    const Result faulty = run_program(file, {"--", match->str(1)});
    INFO(faulty.text);
    REQUIRE(!all_said(faulty).empty());
    for (const json& said : all_said(faulty)) {
      CHECK(said.at("id") == match->str(2));
      CHECK_SAYS(said.at("locations").dump(), "// FAULT");
    }
  }
  CHECK(cases == 15);
}

}  // namespace lab::tests
