// What nvcc makes of common idioms, right and wrong. kernels/ tests the same checks on plain PTX.
#include <regex>

#include "judge/array_names.hpp"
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
  CHECK(cases == 20);
}

TEST_CASE("an array is called what the source calls it, or nothing if that is unsure") {
  const std::string source = R"(float* make() { float* p; cudaMalloc(&p, 4); return p; }
    __global__ void __launch_bounds__(64) k(int n, const float* __restrict__ in,
                                            float *out, Pair pair) {
      __shared__ int tile[8];
      int counts[8], totals[8];
    }
    struct Stack { int depth; int items[8]; };)";
  const auto buffer = [&](const char* line, std::size_t index) {
    return judge::buffer_name(source, line, {"k", index});
  };
  CHECK(buffer("cudaMalloc((void**)&d_in, 4);", 1) == "d_in");
  CHECK(buffer("thrust::device_vector<float> values(n);", 1) == "values");
  CHECK(buffer("cudaMalloc(&p, 4);", 1) == "in");
  CHECK(buffer("cudaMalloc(&a, 4); cudaMalloc(&b, 4);", 2) == "out");
  CHECK(buffer("", 3).empty());
  CHECK(judge::local_array_name(source, "out[0] = 2 * counts[tile[0]] + in[0];") == "counts");
  CHECK(judge::local_array_name(source, "totals[i] = 2 * counts[i];").empty());
  CHECK(judge::local_array_name(source, "out[i] = 0;").empty());
  CHECK(judge::is_member_array(source, "items"));
  CHECK(!judge::is_member_array(source, "counts"));
}

}  // namespace lab::tests
