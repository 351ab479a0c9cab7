// ./lab on pretend machines, whose tools are scripts that note how they were called.
#include "judge/process.hpp"
#include "tests/support.hpp"

namespace lab::tests {
namespace {

// Succeeds where a file named `complete` lies beside it.
constexpr const char* meson = R"sh(
[ -e "${0%/*}/complete" ] || { echo 'meson.build:1:0: ERROR: Dependency "fmt" not found'; exit 1; }
mkdir -p "$2/checker/cli" && touch "$2/build.ninja"
printf '#!/bin/sh\necho "the lab ran: $*"; exit 7\n' >"$2/checker/cli/lab" && chmod +x "$2/checker/cli/lab")sh";

constexpr const char* micromamba = R"sh(
mkdir -p "$4/bin" && cp "$HOME/bin/meson" "$4/bin/"
[ ! -e "$HOME/interrupt" ] || exit 130
touch "$4/bin/complete")sh";

class Machine {
 public:
  Machine() {
    for (const char* file : {"lab", "environment.yml", "lessons/list.sh",
                             "checker/cli/study/triage.sh", "checker/tools/packages.sh"}) {
      fs::create_directories((checkout() / file).parent_path());
      fs::copy_file(root() / file, checkout() / file);
    }
    fs::create_directory(home() / "bin");
    for (const std::string tool :
         {"sh", "cat", "chmod", "cksum", "cp", "cut", "dirname", "env", "find", "grep", "id",
          "mkdir", "readlink", "rm", "sed", "touch", "uname"})
      fs::create_symlink(fs::exists("/usr/bin/" + tool) ? "/usr/bin/" + tool : "/bin/" + tool,
                         home() / "bin" / tool);
    install("meson", meson);
    install("ninja", "echo 'ninja: no work to do.'");
  }

  const fs::path& home() const { return home_.path(); }
  fs::path checkout() const { return home() / "my lab"; }
  std::string calls() const { return judge::read_file(home() / "calls").value_or(""); }

  void install(const std::string& tool, const std::string& script) const {
    const fs::path file = home() / "bin" / tool;
    fs::remove(file);
    judge::write_file(file,
                      "#!/bin/sh\necho \"" + tool + " $*\" >>\"$HOME/calls\"\n" + script + "\n");
    fs::permissions(file, fs::perms::owner_all);
  }

  Result lab(Words arguments = {"check", "0 5"}) const {
    arguments.insert(arguments.begin(), checkout() / "lab");
    const judge::Finished finished = judge::run({arguments,
                                                 home(),
                                                 {{"HOME", home()},
                                                  {"PATH", home() / "bin"},
                                                  {"XDG_CACHE_HOME", ""},
                                                  {"CXX", ""},
                                                  {"MAMBA_EXE", ""},
                                                  {"CONDA_EXE", ""}}});
    return {finished.ending.code, finished.output, {}};
  }

 private:
  TemporaryFolder home_;
};

void check_ran(const Result& result) {
  CHECK_SAYS(result.text, "the lab ran: check 0 5");
  CHECK(result.status == 7);
}

}  // namespace

TEST_CASE_FIXTURE(Machine, "a complete toolchain is used as it is, and set up only once") {
  judge::write_file(home() / "bin/complete", "");
  install("micromamba", micromamba);
  check_ran(lab());
  CHECK(lab().text == "the lab ran: check 0 5\n");
  CHECK_NEVER_SAYS(calls(), "micromamba");

  fs::create_directory(checkout() / "lessons/42-new");
  judge::write_file(checkout() / "lessons/42-new/lesson.toml", "");
  lab();
  CHECK_SAYS(calls(), "meson setup --reconfigure");
}

TEST_CASE_FIXTURE(Machine, "conda completes the toolchain, and an interrupted set-up resumes") {
  install("micromamba", micromamba);
  judge::write_file(home() / "interrupt", "");
  CHECK(lab().status == 3);
  fs::remove(home() / "interrupt");
  check_ran(lab());

  fs::remove(home() / "calls");
  check_ran(lab());
  CHECK_NEVER_SAYS(calls(), "micromamba");
  CHECK(lab({"shell", "sh", "-c", "command -v meson"})
            .text.starts_with((home() / ".cache/kernel-lab/toolchain-").string()));
}

TEST_CASE_FIXTURE(Machine, "apt installs the rest for root, and for nobody else unasked") {
  for (const char* tool : {"nvcc", "dpkg", "sudo"}) install(tool, "");
  install("apt-get", "case $* in *openmpi*) exit 100 ;; esac; touch \"$HOME/bin/complete\"");
  install("id", "echo 1234");
  CHECK(lab().status == 3);
  CHECK_NEVER_SAYS(calls(), "apt-get");
  install("id", "echo 0");
  check_ran(lab());
  CHECK_SAYS(calls(), "libfmt-dev");
  CHECK_SAYS(calls(), "libopenmpi-dev");
}

TEST_CASE_FIXTURE(Machine, "where the lab cannot be built, the doctor lists all that is missing") {
  install("micromamba", micromamba);
  install("g++", "[ \"$1\" = --version ] || ! grep -q -e fmt/ -e lz4");
  const Result result = lab({"doctor"});
  CHECK(result.status == 3);
  for (const char* words : {"FAIL pkg-config not found", "ok doctest", "libfmt-dev", "liblz4-dev",
                            "Run ./lab, and it fetches all that it needs with micromamba"})
    CHECK_SAYS(result.text, words);
  CHECK_NEVER_SAYS(calls(), "micromamba");

  judge::write_file(home() / "bin/complete", "");
  CHECK_SAYS(lab({"doctor"}).text, "the lab ran: doctor");
}

TEST_CASE_FIXTURE(Machine,
                  "with no way to go on, one message says what is missing and what to install") {
  const Result result = lab();
  CHECK(result.status == 3);
  CHECK_SAYS(result.text, "cannot be built here yet: Dependency \"fmt\" not found");
  CHECK_SAYS(result.text, "Install micromamba, mamba or conda");
}

}  // namespace lab::tests
