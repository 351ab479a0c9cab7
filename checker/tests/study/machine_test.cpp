// A machine that goes wrong after set-up. The learner is never blamed, and nothing is left behind.
#include <fmt/format.h>

#include <thread>

#include "config.hpp"
#include "support/files.hpp"
#include "tests/classroom/school.hpp"
#include "tests/study/learner.hpp"
#include "toolchain/nvcc.hpp"
#include "toolchain/search_path.hpp"

namespace lab::tests {
namespace {

// Like glibc 2.42 with rsqrt, it declares a function otherwise than CUDA does, so nvcc preprocesses
// it and cannot compile it. It takes cos, so that it clashes with the newest toolkits too.
constexpr const char* new_glibc = R"(#include_next <bits/mathcalls.h>
extern double cos(double) noexcept(false);
)";

struct Unlucky : Learner {
  Unlucky() { support::write_file(file("01"), answer()); }

  Result check() const { return lab({"check", "01", "--seed", "1"}); }

  void check_not_blamed(const Result& result, const std::string& cause) const {
    INFO(result.text);
    CHECK(result.status == 3);
    CHECK_SAYS(result.text, "This says nothing against your code");
    CHECK_SAYS(result.text, cause);
    CHECK_NEVER_SAYS(result.text, "FAIL");
    CHECK_NEVER_SAYS(result.text, "Mend");
  }

  std::vector<fs::path> cached(const std::string& name) const {
    std::vector<fs::path> files;
    for (const fs::path& entry : fs::directory_iterator(home() / "cache"))
      files.push_back(entry / name);
    return files;
  }
};

template <class Condition>
bool comes_true(Condition condition) {
  for (int waits = 0; waits < 6000 && !condition(); ++waits)
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  return condition();
}

support::Finished meson_setup(const fs::path& build,
                              std::map<std::string, std::string> environment) {
  return support::run({{toolchain::find_program("meson").value_or("meson"), "setup", build, root()},
                       {},
                       std::move(environment)},
                      {.seconds = 300});
}

}  // namespace

TEST_CASE_FIXTURE(Unlucky, "a toolchain that cannot compile a right file gives no verdict") {
  write_files(home(), {{"glibc/bits/mathcalls.h", new_glibc}});
  environment["CPATH"] = home() / "glibc";
  check_not_blamed(check(), "Run `unset CPATH`");
  check_not_blamed(lab({"check", "01", "--solution"}), "exception specification is incompatible");
  check_not_blamed(lab({"run", toolchain::probe_file()}), "Run `unset CPATH`");
  CHECK(status("01") != "passed");

  // Here the error is at the learner's own line.
  environment.erase("CPATH");
  environment["NVCC_APPEND_FLAGS"] = "-std=c++17";
  support::write_file(file("01"), "consteval int one() { return 1; }\n" + answer());
  check_not_blamed(check(), "Run `unset NVCC_APPEND_FLAGS`");
}

TEST_CASE_FIXTURE(Unlucky, "a broken library is the machine's, and a misspelt one is the file's") {
  write_files(home(), {{"old/cuda/atomic", "#error this library needs another compiler\n"}});
  environment["NVCC_PREPEND_FLAGS"] = "-I" + (home() / "old").string();
  support::write_file(file("01"), "#include <cuda/atomic>\n" + answer());
  check_not_blamed(check(), "this library needs another compiler");

  // Neither a variable nor an error inside a header is enough to excuse a file.
  environment["NVCC_PREPEND_FLAGS"] = "-DHARMLESS";
  for (const char* mistake : {"#include <cuda/atomics>\n", "#define pair 3\n#include <map>\n"}) {
    support::write_file(file("01"), mistake + answer());
    const Result result = check();
    CHECK_MESSAGE(result.status == 1, result.text);
    CHECK_SAYS(result.text, "the file does not compile");
    if (std::string_view(mistake).starts_with("#include"))
      CHECK_SAYS(result.text, "it may be newer than this machine's CUDA");
  }
}

TEST_CASE_FIXTURE(Unlucky, "a program that the machine cannot load gives no verdict") {
  write_files(home(), {{"libraries/empty.cpp", ""}});
  REQUIRE(shell("cd libraries && g++ -shared empty.cpp -o libgone.so").status == 0);
  environment["NVCC_APPEND_FLAGS"] =
      fmt::format("-L{}/libraries -Xlinker=--no-as-needed,-lgone", home().string());
  check_not_blamed(check(), "libgone.so");
  check_not_blamed(lab({"run", toolchain::probe_file()}), "libgone.so");
}

TEST_CASE_FIXTURE(Unlucky, "a lesson's cases are compiled with the lab's own libraries") {
  std::string cases;
  for (const char* header :
       {"doctest/doctest.h", "fmt/format.h", "nlohmann/json.hpp", "toml++/toml.h"}) {
    write_files(home() / "module",
                {{header, "#error not the version that the lab was built with"}});
    cases += fmt::format("#include <{}>\n", header);
  }
  support::write_file(folder("01") / "cases.cpp", cases);
  environment["CPATH"] = home() / "module";
  const Result result = check();
  CHECK_MESSAGE(result.status == 0, result.text);
}

TEST_CASE_FIXTURE(Unlucky, "a damaged entry of the cache is compiled again") {
  const auto run = [&] { return lab({"run", toolchain::probe_file()}); };
  REQUIRE(run().status == 0);
  const std::vector<fs::path> whole = cached("binary");
  REQUIRE(run().status == 0);
  CHECK(cached("binary") == whole);

  const auto survives = [&](const std::string& name, const auto& damage) {
    const std::vector<fs::path> before = cached(name);
    REQUIRE_FALSE(before.empty());
    for (const fs::path& part : before) damage(part);
    const Result result = run();
    CHECK_MESSAGE(result.status == 0, name, "\n", result.text);
    for (const fs::path& part : before) CHECK_FALSE(fs::exists(part.parent_path()));
  };
  survives("binary", [](const fs::path& part) { fs::resize_file(part, fs::file_size(part) / 2); });
  survives("binary", [](const fs::path& part) {
    std::string bytes = text_of(part);
    bytes[bytes.size() / 3] ^= 1;
    support::write_file(part, bytes);
  });
  survives("binary", [](const fs::path& part) { fs::permissions(part, fs::perms(0644)); });
  survives("manifest", [](const fs::path& part) { support::write_file(part, "/elsewhere\n"); });
  survives("checksum", [](const fs::path& part) { fs::remove(part); });
}

TEST_CASE_FIXTURE(Unlucky, "a cache that cannot be written withholds no verdict") {
  environment["KERNEL_LAB_CACHE"] = file("01") / "not a folder";
  CHECK(lab({"check", "02"}).status == 1);
  CHECK(lab({"run", toolchain::probe_file()}).status == 0);
  CHECK(fs::is_empty(temporary()));

  fs::create_directory(home() / "small");
  const auto on_a_small_disk = [&](const char* size, const std::string& script) {
    support::write_file(home() / "script",
                        fmt::format("mount -t tmpfs -o size={} none small && {}", size, script));
    return shell("LAB=$0 unshare --map-root-user --mount sh script");
  };
  const Result full = on_a_small_disk(
      "4k", R"sh(KERNEL_LAB_CACHE=small "$LAB" check 01 && test -z "$(ls -A small)")sh");
  if (full.text.starts_with("unshare:")) return skip("a small disk cannot be mounted here");
  CHECK_MESSAGE(full.status == 0, full.text);
  check_not_blamed(on_a_small_disk("64k", R"(TMPDIR=small "$LAB" check 01)"),
                   "The compiler has no room in");

  // Old entries make way for the compiler's own files.
  const Result shared = on_a_small_disk("64m", R"(old=small/0123456789abcdefkernel-lab-old
    mkdir $old; cat /dev/zero >$old/binary; touch -d yesterday $old
    TMPDIR=small KERNEL_LAB_CACHE=small "$LAB" check 02)");
  CHECK_MESSAGE(shared.status == 1, shared.text);
}

TEST_CASE_FIXTURE(Unlucky, "any command removes what a killed lab left, and nothing else") {
  const TemporaryFolder in_use(temporary());
  write_files(temporary(), {{"kernel-lab-master/work.cu", "mine"}, {"kernel-lab-100000/lock", ""}});
  const auto count = [&] { return std::distance(fs::directory_iterator(temporary()), {}); };
  {
    const support::Process killed(command({lab_program(), "check", "01"}), {});
    REQUIRE(comes_true([&] { return count() > 3; }));
  }
  REQUIRE(count() > 3);
  CHECK(comes_true([&] { return lab({"list"}).status == 0 && count() == 3; }));
  CHECK(fs::exists(in_use.path()));
  CHECK(text_of(temporary() / "kernel-lab-master/work.cu") == "mine");
}

TEST_CASE("a grader that is killed leaves no folder behind") {
  if (!can_grade()) return;
  const School school;
  school.hand_in({{"ann/lesson05.cu", solution_of("05")}});
  const TemporaryFolder temporary;
  Words command = school.grade_command();
  command.insert(command.begin(), lab_program());
  const auto holds_a_seed = [&] {
    return std::ranges::any_of(
        fs::directory_iterator(temporary.path()),
        [](const fs::path& folder) { return fs::exists(folder / "kernel_lab_cache"); });
  };
  {
    const support::Process killed({command, {}, {{"TMPDIR", temporary.path()}}}, {});
    REQUIRE(comes_true(holds_a_seed));
  }
  CHECK(comes_true([&] { return fs::is_empty(temporary.path()); }));
}

TEST_CASE("Meson takes the nvcc on the path, and only if it compiles a kernel") {
  const TemporaryFolder folder;
  write_files(folder.path(),
              {{"bin/nvcc", fmt::format("#!/bin/sh\nexec '{}' \"$@\"\n", config::nvcc)},
               {"glibc/bits/mathcalls.h", new_glibc}});
  fs::permissions(folder.path() / "bin/nvcc", fs::perms::owner_all);
  const std::string path =
      fmt::format("{}/bin:{}", folder.path().string(), support::variable("PATH"));
  const support::Finished meson =
      meson_setup(folder.path() / "build", {{"PATH", path}, {"CPATH", folder.path() / "glibc"}});
  CHECK_FALSE(meson.ending.succeeded());
  CHECK_SAYS(meson.output, fmt::format("{}/bin/nvcc (CUDA {}) cannot compile a small kernel",
                                       folder.path().string(), config::cuda_version));
}

TEST_CASE("Meson records where each library is, though the system has another copy") {
  const TemporaryFolder folder;
  const fs::path spack = folder.path() / "spack";
  const fs::path module = folder.path() / "a #1 module";
  write_files(spack, {{"include/doctest/doctest.h", ""},
                      {"doctest.pc", fmt::format("Name: doctest\nDescription:\nVersion: 2.4.8\n"
                                                 "Cflags: -I{}/include\n",
                                                 spack.string())}});
  write_files(module, {{"nlohmann/json.hpp", ""}});
  const support::Finished meson =
      meson_setup(folder.path() / "build", {{"PKG_CONFIG_PATH", spack}, {"CPATH", module}});
  REQUIRE_MESSAGE(meson.ending.succeeded(), meson.output);
  const std::string found = text_of(folder.path() / "build/checker/config.hpp");
  CHECK_SAYS(found, (spack / "include/doctest").string());
  CHECK_SAYS(found, (module / "nlohmann").string());
}

}  // namespace lab::tests
