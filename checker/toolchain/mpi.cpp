#include "toolchain/mpi.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <sstream>

#include "support/errors.hpp"
#include "toolchain/search_path.hpp"

namespace lab::toolchain {
namespace {

std::string require(const char* name) {
  if (const auto program = find_program(name)) return *program;
  throw support::CannotJudge(fmt::format(
      "This lesson needs MPI, and {} is not on the PATH. Install Open MPI or MPICH: on Debian or "
      "Ubuntu, `sudo apt-get install libopenmpi-dev openmpi-bin`; on a cluster, look in `module "
      "avail`. The other lessons work without it.",
      name));
}

// The wrapper's other flags are for its own compiler, and nvcc would refuse them.
std::vector<std::string> flags_of(const std::string& wrapper) {
  const support::Finished shown = support::run({{wrapper, "-show"}});
  if (!shown.ending.succeeded())
    throw support::CannotJudge(fmt::format("`{} -show` fails: {}", wrapper, shown.output));
  std::vector<std::string> flags{"-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX"};
  std::istringstream words(shown.output);
  for (std::string word; words >> word;) {
    if (word.starts_with("-I") || word.starts_with("-L") || word.starts_with("-l"))
      flags.push_back(word);
    // The system's own folder is searched anyway. Put first, it would hide a newer libstdc++.
    if (std::error_code ignored;
        word.starts_with("-L") && !std::filesystem::exists(word.substr(2) + "/libc.so.6", ignored))
      flags.push_back("-Xlinker=-rpath," + word.substr(2));
  }
  return flags;
}

}  // namespace

const Mpi& find_mpi() {
  static const Mpi found = [] {
    Mpi mpi{flags_of(require("mpicxx")), require("mpirun")};
    const std::string version = support::run({{mpi.launcher, "--version"}}).output;
    mpi.is_open_mpi = version.find("Open MPI") != std::string::npos ||
                      version.find("OpenRTE") != std::string::npos;
    return mpi;
  }();
  return found;
}

support::Command Mpi::on_ranks(support::Command command, unsigned ranks) const {
  std::vector<std::string> words{launcher, "-n", std::to_string(ranks)};
  if (is_open_mpi) {
    // A laptop has fewer cores than ranks, and needs no network between them.
    words.insert(words.end(), {"--oversubscribe", "--bind-to", "none", "--mca", "pml", "ob1",
                               "--mca", "btl", "self,vader"});
    if (geteuid() == 0) words.emplace_back("--allow-run-as-root");
    for (const char* name :
         {"OMPI_MCA_btl_vader_backing_directory", "OMPI_MCA_btl_sm_backing_directory"})
      command.environment[name] = command.folder;
    // It will not start where there is no ssh, though it has no use for it here.
    for (const char* name : {"OMPI_MCA_plm_rsh_agent", "PRTE_MCA_plm_ssh_agent"})
      command.environment[name] = "/bin/false";
  }
  command.environment["TMPDIR"] = command.folder;
  command.arguments.insert(command.arguments.begin(), words.begin(), words.end());
  return command;
}

}  // namespace lab::toolchain
