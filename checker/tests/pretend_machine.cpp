#include "tests/pretend_machine.hpp"

#include "support/files.hpp"

namespace lab::tests {
namespace {

// Succeeds where a file named `complete` lies beside it.
constexpr const char* meson = R"sh(
[ -e "${0%/*}/complete" ] || { echo 'meson.build:1:0: ERROR: Dependency "fmt" not found'; exit 1; }
shift $(($# - 2))
mkdir -p "$1/checker/cli" "$1/meson-private" && touch "$1/build.ninja"
printf 'char* root = R"path(%s)path";\nchar* nvcc = R"path(%s)path";\n' "$2" "$(command -v nvcc)" >"$1/checker/config.hpp"
printf '#!/bin/sh\necho "the lab ran: $*"; exit 7\n' >"$1/checker/cli/lab" && chmod +x "$1/checker/cli/lab")sh";

constexpr const char* nvcc = R"sh(
[ "$1" != --version ] || { echo "Cuda compilation tools, release VERSION, V1"; exit; }
if CLASHES || [ "${CPATH:-}" = /clash ]; then
  case " $* " in *" -E "*) exit ;; esac
  echo 'mathcalls.h(79): error: exception specification is incompatible with that of "rsqrt"'; exit 1
fi
printf 'probe : probe.cu \\\n    %s \\\n' "${0%/*}/../include/cuda_runtime_api.h" >headers)sh";

constexpr const char* micromamba = R"sh(
[ "$1" != --version ] || exit 0
[ ! -e "$HOME/offline" ] || exit 1
cp -r "$HOME/conda-forge" "$4" && cp "$HOME/bin/meson" "$4/bin/" && cp "$6" "$HOME/fetched.yml"
[ ! -e "$HOME/interrupt" ] || exit 130
touch "$4/bin/complete")sh";

}  // namespace

PretendMachine::PretendMachine() {
  for (const char* part : {"lab", "environment.yml", "lessons/list.sh",
                           "checker/cli/study/triage.sh", "checker/tools"}) {
    fs::create_directories((checkout() / part).parent_path());
    fs::copy(root() / part, checkout() / part);
  }
  // The real machine's toolkit must not show through.
  for (const char* script : {"checker/tools/toolchain.sh", "checker/cli/study/triage.sh"})
    support::write_file(checkout() / script, replaced(text_of(root() / script), "/usr/local/cuda",
                                                      (home() / "usr/local/cuda").string()));
  fs::create_directory(home() / "bin");
  for (const std::string tool :
       {"sh", "cat", "chmod", "cksum", "cp", "cut", "dirname", "env", "find", "grep", "id", "mkdir",
        "mktemp", "nproc", "readlink", "rm", "sed", "touch", "uname"})
    fs::create_symlink(fs::exists("/usr/bin/" + tool) ? "/usr/bin/" + tool : "/bin/" + tool,
                       home() / "bin" / tool);
  install("meson", meson);
  install("ninja", "echo 'ninja: no work to do.'");
  install_cuda("conda-forge", "13.0");
  environment = {{"HOME", home()}, {"PATH", home() / "bin"}};
  for (const char* name :
       {"XDG_CACHE_HOME", "CXX", "MAMBA_EXE", "CONDA_EXE", "CUDA_HOME", "CUDA_PATH", "CPATH"})
    environment[name] = "";
}

std::string PretendMachine::calls() const {
  const std::string noted = support::read_file(home() / "calls").value_or("");
  fs::remove(home() / "calls");
  return noted;
}

std::string PretendMachine::nvcc_in_use() const {
  const std::string config = text_of(checkout() / "build/checker/config.hpp");
  const std::size_t start = config.rfind('(') + 1;
  const std::string built_with = config.substr(start, config.rfind(')') - start);
  CHECK(lab({"shell", "sh", "-c", "command -v nvcc"}).text == built_with + "\n");
  return built_with;
}

void PretendMachine::install(const std::string& tool, const std::string& script) const {
  const fs::path file = home() / (tool.find('/') == std::string::npos ? "bin" : "") / tool;
  fs::create_directories(file.parent_path());
  fs::remove(file);
  support::write_file(file, "#!/bin/sh\necho \"${0##*/} $*\" >>\"$HOME/calls\"\n" + script + "\n");
  fs::permissions(file, fs::perms::owner_all);
}

std::string PretendMachine::install_cuda(const std::string& folder, const std::string& version,
                                         bool clashes) const {
  install(folder + "/bin/nvcc",
          replaced(replaced(nvcc, "VERSION", version), "CLASHES", clashes ? "true" : "false"));
  install(folder + "/include/cuda_runtime_api.h", "");
  install(folder + "/lib/libcudart.so." + version.substr(0, 2), "");
  return home() / folder / "bin/nvcc";
}

void PretendMachine::install_libraries() const { support::write_file(home() / "bin/complete", ""); }

void PretendMachine::install_micromamba(const std::string& name) const {
  install(name, micromamba);
}

void PretendMachine::put_on_path(const fs::path& program) {
  environment["PATH"] = program.parent_path().string() + ":" + environment["PATH"];
}

support::Command PretendMachine::command(Words arguments) const {
  arguments.insert(arguments.begin(), checkout() / "lab");
  return {arguments, home(), environment};
}

Result PretendMachine::lab(Words arguments) const {
  const support::Finished finished = support::run(command(std::move(arguments)));
  return {finished.ending.code, finished.output, {}};
}

}  // namespace lab::tests
