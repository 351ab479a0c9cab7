// The course as a whole: its parts and paths, and starters that leave something to write.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "course/catalog/settings.hpp"
#include "course/catalog/syllabus.hpp"
#include "tests/classroom/school.hpp"
#include "tests/study/learner.hpp"

namespace lab::tests {

TEST_CASE("a starter of part two still fails once its mistake is mended") {
  for (const course::Lesson& lesson : lessons()) {
    if (lesson.number < "22" || lesson.is_challenge()) continue;
    const toml::table mending =
        course::read_settings(root() / "checker/tests/answers/mended" / (lesson.number + ".toml"));
    REQUIRE_MESSAGE(mending["edits"].is_array(), lesson.number);
    std::string text = text_of(lesson.starter());
    for (const toml::node& node : *mending["edits"].as_array()) {
      const toml::node_view edit(node);
      text = replaced(text, edit[0].value_or(""), edit[1].value_or(""));
    }
    const Result result = check_text(lesson.number, text);
    INFO(result.text);
    REQUIRE(result.status == 1);
    CHECK(result.first_finding().at("title") == mending["fails"].value_or(""));
    CHECK(result.row("faults") != "failed");
    CHECK(result.row("time") == "unchecked");
  }
}

TEST_CASE("a race between two launches of one helper names both of its calls") {
  const Result result =
      check_text("37", replaced(text_of(course::find_lesson("37").solution()),
                                "cudaStreamWaitEvent(strip.middle, strip.edges_done);", ""));
  CHECK_SAYS(result.text, "strip.edges); <- ");
  CHECK_SAYS(result.text, "strip.middle); <- ");
}

TEST_CASE("two atomics in a row are not taken for one step") {
  const Result result = check_text("27b", replaced(text_of(course::find_lesson("27b").solution()),
                                                   "before_warp = atomicAdd(queued, through);", R"({
    auto* halves = reinterpret_cast<unsigned*>(queued);
    const Tally place = atomicAdd(halves + 1, vertices_in(through));
    before_warp = place << 32 | atomicAdd(halves, edges_in(through));
  })"));
  CHECK(result.status == 1);
  CHECK_SAYS(result.text, "Two atomics in a row are not one step");
}

TEST_CASE("a lock that every warp takes is no endless wait when the warps overtake each other") {
  const Result result = check_text("08b", R"(
    __device__ int lock;
    __global__ void add(const float* a, const float* b, size_t n, volatile float* out) {
      float sum = 0;
      for (size_t i = blockIdx.x * 256 + threadIdx.x; i < n; i += 256 * gridDim.x) sum += a[i] * b[i];
      for (int apart = 16; apart > 0; apart /= 2) sum += __shfl_down_sync(~0U, sum, apart);
      if (threadIdx.x % 32 != 0) return;
      while (atomicCAS(&lock, 0, 1) != 0) {}
      __threadfence();
      *out = *out + sum;
      __threadfence();
      atomicExch(&lock, 0);
    }
    void dot(const float* a, const float* b, size_t n, float* out, float*) {
      cudaMemset(out, 0, sizeof(float));
      add<<<n < 100'000 ? n / 256 + 1 : 512, 256>>>(a, b, n, out);
    })");
  INFO(result.text);
  CHECK(result.row("answers") == "passed");
  CHECK(result.row("faults") == "passed");
}

TEST_CASE("an overflow in a call that was right does not explain a later wrong one") {
  // Only inputs that are all 10,000 or so go wrong, and the extremes come before them.
  const Result result = check_text("08b", R"(
    __global__ void add(const float* a, const float* b, size_t n, float* out) {
      float sum = 0;
      for (size_t i = threadIdx.x; i < n; i += 256) sum += a[i] * b[i];
      atomicAdd(out, n == 2 && fabsf(a[0] - 10000) < 2 ? 0 : sum);
    }
    void dot(const float* a, const float* b, size_t n, float* out, float*) {
      cudaMemset(out, 0, sizeof(float));
      add<<<1, 256>>>(a, b, n, out);
    })");
  CHECK(result.first_finding().at("kind") == "wrong-answer");
  CHECK_NEVER_SAYS(result.text, "is born");
}

TEST_CASE("a benchmark gives the tensor cores no share of the peak for plain floats") {
  const TemporaryFolder folder;
  const fs::path report = folder.path() / "bench.json";
  REQUIRE(run_lab({"bench", "31", "--no-gpu", "--largest", "1048576", "--json", report}).status ==
          0);
  const json time = json::parse(text_of(report)).at("lessons").at(0).at("times").at(0);
  CHECK(time.at("tflop_per_s") > 0);
  CHECK(time.at("percent_of_peak") == 0);
}

TEST_CASE("the pages give each lesson the part and the needs that the syllabus does") {
  const course::Syllabus syllabus = course::load_syllabus(root());
  CHECK(syllabus.places.size() == lessons().size());
  const std::string readme = text_of(root() / "README.md");
  const std::string list = text_of(root() / "docs/lessons.md");
  std::map<std::string, std::string> earlier;
  for (const course::Lesson& lesson : lessons()) {
    CAPTURE(lesson.number);
    const auto [part, needs] = syllabus.place_of(lesson);
    const std::string folder = lesson.folder.filename();
    const std::size_t row = readme.find("\n| " + part + " |");
    REQUIRE(row != std::string::npos);
    CHECK_SAYS(readme.substr(row, readme.find('\n', row + 1) - row), "(lessons/" + folder + "/");
    CHECK_SAYS(list,
               squeezed(fmt::format("{}/README.md){} | {} |", folder,
                                    lesson.is_challenge() ? "*" : "", fmt::join(needs, ", "))));

    Words links;
    for (const std::string& need : needs) {
      REQUIRE(earlier.contains(need));
      links.push_back(fmt::format("[{}](../{}/README.md)", need, earlier[need]));
    }
    const std::string page = text_of(lesson.folder / "README.md");
    if (!earlier.empty()) CHECK_SAYS(page, fmt::format("Before this: {}", fmt::join(links, ", ")));
    CHECK_SAYS(page, "(../../docs/glossary.md)");
    if (!lesson.is_challenge()) earlier[lesson.number] = folder;
  }
}

TEST_CASE("a path has all that its lessons need, and the README gives it") {
  const course::Syllabus syllabus = course::load_syllabus(root());
  REQUIRE(syllabus.paths.size() == 2);
  for (const auto& [name, numbers] : syllabus.paths) {
    std::set<std::string> taken;
    for (const std::string& number : numbers) {
      for (const std::string& need : syllabus.place_of(course::find_lesson(number)).needs)
        CHECK_MESSAGE(taken.contains(need), name, " lacks ", need, " before ", number);
      taken.insert(number);
    }
    const Words own(std::ranges::find(numbers, "17") + 1, numbers.end());
    CHECK_SAYS(text_of(root() / "README.md"),
               fmt::format("**{}**: {}", name, fmt::join(own, ", ")));
  }
}

TEST_CASE_FIXTURE(Learner, "list groups the lessons into parts, and says what each needs") {
  CHECK(listing().at("lessons").at(0).at("part").is_null());
  const auto write = [&](const std::string& text) {
    write_files(home(), {{"lessons/course.toml", text}});
  };
  write(
      fmt::format("[[part]]\nname = 'Fruit'\n[part.lessons]\n{} = []\n{} = ['01']\n"
                  "[[path]]\nname = 'Quick'\nlessons = ['01', '03']\n",
                  folder("01").filename().string(), folder("03").filename().string()));
  const std::string text = lab({"list"}).text;
  CHECK(text.starts_with("Fruit\n> 01"));
  CHECK_SAYS(text,
             "(after 01) Other lessons 02 to do Counting bananas Shorter paths Quick: 01, 03");
  const json listed = listing();
  CHECK(listed.at("lessons").at(2).at("part") == "Fruit");
  CHECK(listed.at("lessons").at(2).at("needs") == json::array({"01"}));
  CHECK(listed.at("paths").at(0).at("lessons") == json::array({"01", "03"}));

  for (const auto& [slip, cause] : {std::pair{"[part]\nname = 'Fruit'", "[[part]]"},
                                    {"[[part]]\nname = 'Fruit'", "[part.lessons]"},
                                    {"[[path]]\nlessons = []", "needs a `name`"},
                                    {"[[path]]\nname = 'Quick'\nlessons = [1]", "list of strings"},
                                    {"[[path]\n", "course.toml:1"}}) {
    write(slip);
    const Result result = lab({"list"});
    CHECK(result.status == 3);
    CHECK_SAYS(result.text, cause);
  }
}

}  // namespace lab::tests
