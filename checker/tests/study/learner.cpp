#include "tests/study/learner.hpp"

#include <fmt/format.h>

#include "support/files.hpp"

namespace lab::tests {
namespace {

const std::map<std::string, std::string> names{
    {"01", "apples"}, {"02", "bananas"}, {"03", "cherries"}};

constexpr const char* settings = R"(title = "Counting {0}"
suites = ["answers/{1}"]
starter_findings = ["wrong answer"]
hints = ["A question about {0}.", "The place of the {0}.", "Nearly all the {0}."]
)";

Result outcome_of(const support::Command& command) {
  const support::Finished finished = support::run(command, {.seconds = 600});
  INFO(finished.output);
  REQUIRE(finished.ending.why == support::Ending::exited);
  return {finished.ending.code, finished.output, {}};
}

}  // namespace

Learner::Learner() {
  for (const auto& [lesson, name] : names) {
    const fs::path original = folder(lesson) / ".starter" / file(lesson).filename();
    fs::create_directories(original.parent_path());
    fs::create_directories(solution(lesson).parent_path());
    support::write_file(
        folder(lesson) / "lesson.toml",
        fmt::format(fmt::runtime(settings), name, lesson == "03" ? "absent" : "reduction"));
    support::write_file(folder(lesson) / "README.md", "# All about " + name + "\n");
    support::write_file(solution(lesson).parent_path() / "README.md",
                        "# Debrief on " + name + "\n");
    support::write_file(original, starter());
    support::write_file(file(lesson), starter());
    support::write_file(solution(lesson), answer());
  }
  fs::create_directory(temporary());
  environment = {{"KERNEL_LAB_COURSE", home()},
                 {"KERNEL_LAB_CACHE", home() / "cache"},
                 {"TMPDIR", temporary()},
                 {"CUDA_VISIBLE_DEVICES", ""},
                 {"TERM", "xterm"},
                 {"NO_COLOR", ""}};
}

fs::path Learner::folder(const std::string& lesson) const {
  return home() / "lessons" / (lesson + "-" + names.at(lesson));
}

fs::path Learner::file(const std::string& lesson) const {
  return folder(lesson) / ("lesson" + lesson + ".cu");
}

fs::path Learner::solution(const std::string& lesson) const {
  return home() / "solutions" / folder(lesson).filename() / file(lesson).filename();
}

std::string Learner::starter() { return replaced(answer(), "total += in[i];", "total -= in[i];"); }

std::string Learner::answer() {
  return R"(__global__ void sum(const int* in, size_t n, int* out) {
  int total = 0;
  for (size_t i = threadIdx.x; i < n; i += blockDim.x) total += in[i];
  atomicAdd(out, total);
}

void reduce(const int* in, size_t n, int* out, int*) {
  cudaMemset(out, 0, sizeof(int));
  sum<<<1, 256>>>(in, n, out);
}
)";
}

support::Command Learner::command(Words words) const {
  return {std::move(words), home(), environment};
}

Result Learner::lab(Words arguments) const {
  arguments.insert(arguments.begin(), lab_program());
  return outcome_of(command(arguments));
}

Result Learner::shell(const std::string& script) const {
  return outcome_of(command({"/bin/sh", "-c", script, lab_program()}));
}

json Learner::listing() const {
  REQUIRE(lab({"list", "--json", "list.json"}).status == 0);
  return json::parse(text_of(home() / "list.json"));
}

std::string Learner::status(const std::string& lesson) const {
  return listing().at("lessons").at(std::stoi(lesson) - 1).at("status");
}

}  // namespace lab::tests
