// `lab run` and the tools, on a user's own files.
#include "support/files.hpp"
#include "tests/projects/project.hpp"

namespace lab::tests {

TEST_CASE_FIXTURE(SampleProject,
                  "files of CUDA, C++ and C are one program, relocatable if need be") {
  Words files{"main.cpp", "src/count.c", "src/scale.cu", "src/factor.cu"};
  const auto with = [&](Words more) {
    more.insert(more.begin(), files.begin(), files.end());
    return more;
  };
  const Result right = run(files);
  CHECK(right.status == 0);
  CHECK_SAYS(right.text, "scale store 1103 1106, code 900, card 900");

  const Result wrong = run(with({"-rdc=true", "--", "overrun"}));
  CHECK(findings_in(wrong) == Words{"out-of-bounds src/factor.cu:data[i] = value;"});
  CHECK_SAYS(wrong.text, "main.cpp:14 cudaMalloc(&data");
  CHECK_SAYS(wrong.text, "writes data[32]");

  files.pop_back();
  const Result short_of_one = run(with({"-rdc"}));
  CHECK(short_of_one.status == 1);
  CHECK_SAYS(short_of_one.text, "none of the files defines it");
  CHECK_SAYS(lab({"run", "main.cpp", "Makefile"}).text, "Makefile is no .cu");
  CHECK_SAYS(lab({"run", "main.cpp", "./main.cpp"}).text, "named twice");
}

TEST_CASE_FIXTURE(SampleProject, "an extern variable alone makes the files relocatable") {
  write("a.cu", R"(extern __device__ int answer;
    __global__ void ask() { if (answer != 42) __trap(); }
    int main() { ask<<<1, 1>>>(); return cudaDeviceSynchronize(); })");
  write("b.cu", "__device__ int answer = 42;\n");
  const Result result = run({"a.cu", "b.cu"});
  CHECK_MESSAGE(result.status == 0, result.text);
}

TEST_CASE_FIXTURE(SampleProject, "the card's capability is the one that the code is compiled for") {
  write("probe.cu", architecture_probe);
  CHECK_SAYS(run({"probe.cu"}).text, "code 900, card 900");
  CHECK_SAYS(run({"probe.cu", "--arch", "sm_80"}).text, "code 800, card 800");
  CHECK_SAYS(lab({"run", "probe.cu", "--arch", "60"}).text, "--arch takes 75, 80");

  write("old.cu", std::string("#if __CUDA_ARCH__ > 750\n#error\n#endif\n") + architecture_probe);
  const Result old = run({"old.cu"});
  CHECK_SAYS(old.text, "code 750, card 750");
  CHECK_SAYS(old.text, "the code does not compile for 9.0");
}

TEST_CASE_FIXTURE(SampleProject, "a file may use names that C++20 has taken") {
  const std::string text = "int requires = 0;\nint main() { return requires; }\n";
  write("old.cu", text);
  CHECK(run({"old.cu"}).status == 0);
  CHECK(run({"old.cu", "-std=c++20"}).status == 1);
  write("old.cu", text + "int later = mistyped;\n");
  CHECK(findings_in(run({"old.cu"})) == Words{"compile-error old.cu:int later = mistyped;"});
}

TEST_CASE_FIXTURE(SampleProject, "trace, show and NVIDIA's tools take a file") {
  write("probe.cu", architecture_probe);
  const Result traced = lab({"trace", "probe.cu", "--line", "4"});
  CHECK(traced.status == 0);
  CHECK_SAYS(traced.text, "writes answer[0] = 900");

  CHECK(lab({"show", "probe.cu", "--out", "page.html"}).status == 0);
  CHECK_SAYS(text_of(folder() / "page.html"), "*answer = __CUDA_ARCH__;");

  const Variable no_card("CUDA_VISIBLE_DEVICES", "");
  const Result sanitized = lab({"sanitize", "main.cpp", "src/scale.cu", "-DN=3", "--", "leak"});
  CHECK(sanitized.status == 3);
  CHECK_SAYS(sanitized.text, "-DN=3 main.cpp src/scale.cu -o");
  CHECK_SAYS(sanitized.text, "use: ./lab run main.cpp src/scale.cu");
  CHECK_SAYS(lab({"show", "05", "-DN=3"}).text, "-D goes with a whole program's file");
}

TEST_CASE("a lesson's needs keep it off an older card") {
  const TemporaryFolder course;
  const fs::path folder = course.path() / "40-newer";
  fs::create_directory(folder);
  const auto needing = [&](const std::string& value) {
    support::write_file(folder / "lesson.toml",
                        "title = 'Newer'\nsuites = []\nhints = []\nstarter_findings = []\n"
                        "needs_capability = " +
                            value);
    return course::load_lesson(folder);
  };
  CHECK(needing("8.6").least_architecture == 86);
  CHECK(needing("90").least_architecture == 90);
  CHECK_THROWS_AS(needing("'12.0'"), support::CannotJudge);

  const course::Lesson lesson = needing("'8.0'");
  CHECK_FALSE(lesson.why_too_old("RTX 3080", 86));
  CHECK(lesson.why_too_old("T4", 75) ==
        "this lesson needs compute capability 8.0, and the T4 has 7.5");
}

}  // namespace lab::tests
