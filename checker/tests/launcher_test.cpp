// How ./lab finds, fetches and changes its toolchain.
#include "support/files.hpp"
#include "tests/pretend_machine.hpp"
#include "tests/study/terminal.hpp"

namespace lab::tests {
namespace {

void check_ran(const Result& result) {
  CHECK_SAYS(result.text, "the lab ran: check 0 5");
  CHECK(result.status == 7);
}

bool is_condas(const std::string& nvcc) {
  return nvcc.find("/.cache/kernel-lab/toolchain-") != std::string::npos;
}

// Like Ubuntu 22.04's, it has no toml++.
constexpr const char* apt_without_toml = R"sh(
case $* in *toml*) echo 'E: Unable to locate package libtomlplusplus-dev'; exit 100 ;; esac)sh";

}  // namespace

TEST_CASE_FIXTURE(PretendMachine, "a complete toolchain is used as it is, and set up only once") {
  const std::string nvcc = install_cuda("usr/local/cuda", "13.0");
  install_libraries();
  install_micromamba();
  check_ran(lab());
  CHECK(lab().text == "the lab ran: check 0 5\n");
  CHECK(nvcc_in_use() == nvcc);
  CHECK_NEVER_SAYS(calls(), "micromamba");

  fs::create_directory(checkout() / "lessons/42-new");
  support::write_file(checkout() / "lessons/42-new/lesson.toml", "");
  lab();
  CHECK_SAYS(calls(), "meson setup --reconfigure");
}

TEST_CASE_FIXTURE(PretendMachine, "the toolkit on the path comes first, and the lab follows it") {
  const std::string usual = install_cuda("usr/local/cuda", "13.0");
  const std::string module = install_cuda("modules/cuda 12", "12.9");
  install_libraries();
  check_ran(lab());
  const std::string plain_path = environment["PATH"];
  put_on_path(module);
  check_ran(lab());
  CHECK(nvcc_in_use() == module);

  // A module that is not loaded today costs no rebuild.
  environment["PATH"] = plain_path;
  CHECK(lab().text == "the lab ran: check 0 5\n");
  CHECK(nvcc_in_use() == module);

  // One that does not work is tried once.
  put_on_path(install_cuda("modules/old", "11.8"));
  CHECK_SAYS(lab().text, "is CUDA 11.8, and the lab needs 12 or 13");
  CHECK(lab().text == "the lab ran: check 0 5\n");
  CHECK(nvcc_in_use() == module);

  fs::remove(module);
  check_ran(lab());
  CHECK(nvcc_in_use() == usual);
  install_cuda("usr/local/cuda", "13.2");
  CHECK_SAYS(lab().text, "Setting up");
}

TEST_CASE_FIXTURE(PretendMachine, "a toolchain that fails in any way gives way to conda's") {
  install_libraries();
  install_micromamba();
  install_cuda("usr/local/cuda", "13.0");
  std::string cause;
  SUBCASE("it clashes with glibc") {
    install_cuda("usr/local/cuda", "12.4", true);
    cause = "(CUDA 12.4) cannot compile a small kernel, because it is too old for this system's C";
  }
  SUBCASE("headers on CPATH clash with every toolkit") {
    environment["CPATH"] = "/clash";
    cause = "so the lab leaves them out";
  }
  SUBCASE("a library is missing") {
    fs::remove(home() / "bin/complete");
    cause = "Dependency \"fmt\" not found";
  }
  SUBCASE("a library is too old to build with") {
    install("ninja", R"(case ${CXX:-} in *toolchain-*) echo 'no work to do' ;; *) exit 1 ;; esac)");
    cause = "the build failed";
  }
  const Result result = lab();
  check_ran(result);
  CHECK_SAYS(result.text, cause);
  CHECK(is_condas(nvcc_in_use()));
  CHECK(lab({"shell", "sh", "-c", "echo \"${CPATH:-none}\""}).text == "none\n");
  environment["CPATH"] = "/mine";
  CHECK(lab({"shell", "sh", "-c", "echo \"$CPATH\""}).text == "/mine\n");
}

TEST_CASE_FIXTURE(PretendMachine, "an interrupted fetch resumes, and a whole one is not repeated") {
  install_micromamba();
  support::write_file(home() / "interrupt", "");
  CHECK(lab().status == 3);
  fs::remove(home() / "interrupt");
  check_ran(lab());

  calls();
  check_ran(lab());
  check_ran(lab({"shell", checkout() / "lab", "check", "0 5"}));
  CHECK_NEVER_SAYS(calls(), "meson");
  fs::remove_all(checkout() / "build");
  check_ran(lab());
  CHECK_NEVER_SAYS(calls(), "micromamba");
}

TEST_CASE_FIXTURE(PretendMachine, "a fetched toolchain that is somebody else's is not run") {
  install_micromamba();
  check_ran(lab());
  fs::remove_all(checkout() / "build");
  install("id", "echo 54321");
  calls();
  const Result result = lab();
  CHECK(result.status == 3);
  CHECK_SAYS(result.text, "is not yours to write in");
  CHECK_NEVER_SAYS(calls(), "nvcc");
}

TEST_CASE_FIXTURE(PretendMachine, "conda's CUDA suits the driver, unless one is asked for") {
  install_micromamba();
  const auto fetches = [&](const Words& arguments, const std::string& version) {
    CHECK(lab(arguments).status == 0);
    CHECK_SAYS(text_of(home() / "fetched.yml"), "- cuda-version=" + version);
    CHECK(is_condas(nvcc_in_use()));
  };
  install("nvidia-smi", "echo 580.65.06");
  fetches({"setup"}, "13.0");
  install("nvidia-smi", "echo 550.54.15");
  fetches({"setup"}, "12.9");
  fetches({"setup", "--conda=12.4"}, "12.4");
  CHECK_SAYS(text_of(home() / "fetched.yml"), "- gxx=12");
  install_libraries();
  put_on_path(install_cuda("cuda", "13.0"));
  fetches({"setup", "--conda=13.2"}, "13.2");

  put_on_path(install_cuda("another", "13.1"));
  CHECK(lab().text == "the lab ran: check 0 5\n");
  CHECK(lab({"setup"}).status == 0);
  CHECK(nvcc_in_use() == home() / "another/bin/nvcc");
  for (const char* option : {"--conda=11.8", "--conda=13.0/x", "--frobnicate"})
    CHECK(lab({"setup", option}).status == 2);
}

TEST_CASE_FIXTURE(PretendMachine, "a build of an earlier version is set up anew, even offline") {
  install_cuda("usr/local/cuda", "12.4", true);
  install_micromamba();
  check_ran(lab());
  const std::string nvcc = nvcc_in_use();
  const std::string prefix = fs::path(nvcc).parent_path().parent_path();
  support::write_file(checkout() / "build/toolchain", checkout().string() + "\n" + prefix + "\n");
  support::write_file(checkout() / "build/meson-private/cmd_line.txt",
                      "[options]\nportable = true\n\n[properties]\nother = 1\n");
  support::write_file(checkout() / "environment.yml", "dependencies: [newer]\n");
  support::write_file(home() / "offline", "");
  const Result result = lab();
  check_ran(result);
  CHECK_SAYS(result.text, "Going on with the toolchain that was fetched before");
  CHECK_SAYS(calls(), "meson setup -Dportable=true /");
  CHECK(nvcc_in_use() == nvcc);

  fs::remove(home() / "offline");
  CHECK(lab({"setup"}).status == 0);
  CHECK(nvcc_in_use() != nvcc);
  CHECK_SAYS(calls(), "meson setup -Dportable=true /");
}

TEST_CASE_FIXTURE(PretendMachine, "apt installs the rest for root, and for nobody else unasked") {
  install_cuda("usr/local/cuda", "13.0");
  for (const char* tool : {"dpkg", "sudo"}) install(tool, "");
  install("apt-get",
          R"(case $* in *openmpi*) exit 100 ;; *-y*) touch "$HOME/bin/complete" ;; esac)");
  install("id", "echo 1234");
  CHECK(lab().status == 3);
  CHECK_NEVER_SAYS(calls(), "apt-get");
  install("id", "echo 0");
  check_ran(lab());
  const std::string called = calls();
  CHECK_SAYS(called, "libfmt-dev");
  CHECK_SAYS(called, "libopenmpi-dev");
}

TEST_CASE_FIXTURE(PretendMachine, "an update that needs another package names it, or installs it") {
  install_cuda("usr/local/cuda", "13.0");
  install_libraries();
  check_ran(lab());
  const fs::path packages = checkout() / "checker/tools/packages.sh";
  support::write_file(packages, replaced(text_of(packages), "libfmt-dev", "libfmt-dev libnew-dev"));
  fs::remove(home() / "bin/complete");
  const Result refusal = lab();
  CHECK(refusal.status == 3);
  CHECK_SAYS(refusal.text, "Dependency \"fmt\" not found");

  install("id", "echo 0");
  install("dpkg", "");
  install("apt-get", R"(case $* in *-y*libnew-dev*) touch "$HOME/bin/complete" ;; esac)");
  check_ran(lab());
}

TEST_CASE_FIXTURE(PretendMachine, "apt installs nothing where it cannot complete the toolchain") {
  install("dpkg", "");
  install("g++", "");
  install("id", "echo 0");
  SUBCASE("a package is missing") {
    install_cuda("usr/local/cuda", "12.4");
    install("apt-get", apt_without_toml);
    CHECK_SAYS(lab().text, "apt-get cannot supply the rest: Unable to locate package libtoml");
  }
  SUBCASE("the toolkit is the trouble") {
    install_cuda("usr/local/cuda", "12.4", true);
    install("apt-get", "");
  }
  const Result result = lab();
  CHECK(result.status == 3);
  CHECK_SAYS(result.text, "Install micromamba with this command");
  CHECK_NEVER_SAYS(calls(), "install -y");
}

TEST_CASE_FIXTURE(PretendMachine,
                  "a newcomer gets the command for micromamba, and the offer of it") {
  install_micromamba("site/micromamba");
  const std::string download =
      R"(for word; do case $word in /*) cp "$HOME/site/micromamba" "$word" ;; esac; done)";
  install("curl", download);
  const Result refusal = lab();
  CHECK(refusal.status == 3);
  CHECK_SAYS(refusal.text, "cannot be built here yet: nvcc is missing");
  CHECK_NEVER_SAYS(calls(), "curl");

  const auto answer = [&](const char* reply) {
    Terminal terminal(command());
    terminal.await("Run it now? [y/N]");
    CHECK_SAYS(terminal.written(), "/micromamba-linux-");
    terminal.press(reply);
    return terminal.finish().code;
  };
  SUBCASE("pasted") {
    const std::size_t start = refusal.text.find("mkdir");
    const std::string pasted = refusal.text.substr(start, refusal.text.find("\n\n", start) - start);
    CHECK(support::run({{"/bin/sh", "-c", pasted}, home(), environment}).ending.succeeded());
  }
  SUBCASE("on a terminal") {
    CHECK(answer("\n") == 3);
    CHECK_NEVER_SAYS(calls(), "curl");
    CHECK(answer("y\n") == 7);
  }
  SUBCASE("agreed beforehand, with wget, and at first on a network that is no good") {
    fs::remove(home() / "bin/curl");
    install("wget", R"(echo '<html>' >"$2")");
    CHECK_SAYS(lab({"setup", "--yes"}).text, "micromamba could not be downloaded");
    install("wget", download);
    CHECK(lab({"setup", "--yes"}).status == 0);
  }
  check_ran(lab());
  CHECK(is_condas(nvcc_in_use()));
}

TEST_CASE_FIXTURE(PretendMachine,
                  "where the lab cannot be built, the doctor lists all that is wrong") {
  install_cuda("usr/local/cuda", "13.0", true);
  install_micromamba();
  install("g++", "[ \"$1\" = --version ] || ! grep -q -e fmt/ -e lz4");
  const Result result = lab({"doctor"});
  CHECK(result.status == 3);
  for (const char* words :
       {"FAIL a small kernel", "FAIL pkg-config not found", "ok doctest", "libfmt-dev",
        "liblz4-dev", "Run ./lab, and it fetches all that it needs with micromamba"})
    CHECK_SAYS(result.text, words);
  CHECK_NEVER_SAYS(calls(), "micromamba");

  install_cuda("usr/local/cuda", "13.2");
  install_libraries();
  CHECK_SAYS(lab({"doctor"}).text, "the lab ran: doctor");

  fs::remove_all(checkout() / "build");
  install("meson", R"([ "$1" = --version ] && echo 0.61.2)");
  CHECK_SAYS(lab({"doctor"}).text, "FAIL Meson 0.61.2 is too old");
}

}  // namespace lab::tests
