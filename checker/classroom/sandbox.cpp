#include "classroom/sandbox.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <set>
#include <sstream>

#include "classroom/bwrap.hpp"
#include "config.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "toolchain/search_path.hpp"

namespace lab::classroom {
namespace {

namespace fs = std::filesystem;
using support::lies_in;
using Arguments = std::vector<std::string>;

constexpr std::size_t most_resident_bytes = std::size_t{4} << 30;
constexpr std::size_t most_disk_bytes = std::size_t{512} << 20;

constexpr std::array system_paths{"/usr",
                                  "/bin",
                                  "/sbin",
                                  "/lib",
                                  "/lib32",
                                  "/lib64",
                                  "/etc/alternatives",
                                  "/etc/ld.so.cache",
                                  "/etc/openmpi",
                                  "/etc/nvcc.profile",
                                  "/sys/devices/system"};
constexpr std::array path_variables{"LD_LIBRARY_PATH", "LIBRARY_PATH", "CPATH",
                                    "CPLUS_INCLUDE_PATH"};
constexpr std::array other_variables{
    "PATH",       "CUDA_PATH",          "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER",
    "NVCC_CCBIN", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS",    "OPAL_PREFIX"};

// Who root becomes. Submissions that are graded side by side should not share a limit on processes.
uid_t stranger() { return 61000 + uid_t(getpid()) % 4000; }

// With no ".", ".." or final slash.
fs::path plain(const fs::path& path) { return (path / "").lexically_normal().parent_path(); }

fs::path resolved(const fs::path& path) {
  std::error_code missing;
  return fs::canonical(path, missing);
}

// The outermost folders that hold the compiler, the toolkit, MPI and their libraries.
std::vector<fs::path> toolchain(const Sandbox& sandbox) {
  std::set<fs::path> wanted(system_paths.begin(), system_paths.end());
  const auto add = [&](const fs::path& folder) {
    if (!folder.is_absolute()) return;  // "." would be wherever the instructor stands.
    for (const fs::path& form : {plain(folder), resolved(folder)})
      if (form != "/tmp" && form.has_relative_path() &&
          !lies_in(resolved(support::variable("HOME")), form))
        wanted.insert(form);
  };
  Arguments files{config::nvcc, config::real_runtime, config::cxx, support::variable("NVCC_CCBIN")};
  for (const char* name : {"g++", "mpicxx", "mpirun"})
    files.push_back(toolchain::find_program(name).value_or(""));
  for (const fs::path file : files)
    for (const fs::path& folder : {file.parent_path(), resolved(file).parent_path()}) {
      add(folder);
      // NVIDIA's libraries are in TOOLKIT/targets/MACHINE/lib.
      const fs::path targets = folder.parent_path().parent_path();
      add(targets.filename() == "targets" ? targets.parent_path() : folder.parent_path());
    }
  for (const char* variable : path_variables) {
    std::istringstream folders(support::variable(variable));
    for (std::string folder; std::getline(folders, folder, ':');) add(folder);
  }
  for (const fs::path& folder : sandbox.exposed) wanted.insert(plain(folder));

  std::vector<fs::path> outermost;
  for (const fs::path& path : wanted)
    if (!resolved(path).empty() && (outermost.empty() || !lies_in(path, outermost.back())))
      outermost.push_back(path);
  return outermost;
}

class Bubblewrap {
 public:
  explicit Bubblewrap(const Sandbox& sandbox) : start_(working_bwrap()) {
    append(start_, {"--proc", "/proc", "--dev", "/dev"});
    for (const fs::path& folder : toolchain(sandbox)) {
      mount(mounts_, "--ro-bind", folder);
      for (const fs::path& secret : sandbox.hidden) hide(resolved(secret), folder);
    }
    for (const char* file : {config::confiner, config::symbols, config::worker, config::simulator})
      mount(mounts_, "--ro-bind", file);
  }

  Arguments around(const support::Command& command, const fs::path& scratch,
                   const Arguments& readable, bool on_card) const {
    Arguments words = start_;
    append(words, {"--bind", scratch, "/tmp", "--bind", scratch, "/dev/shm"});
    append(words, mounts_);
    for (const std::string& path : readable) mount(words, "--ro-bind-try", path);
    if (!command.folder.empty()) mount(words, "--bind", command.folder);
    if (on_card) {
      append(words, {"--ro-bind", "/sys", "/sys"});
      for (const fs::path& device : fs::directory_iterator("/dev"))
        if (device.filename().string().starts_with("nvidia") || device == "/dev/dxg")
          mount(words, "--dev-bind", device);
    }
    append(words, last_);
    append(words, {"--chdir", command.folder.empty() ? "/tmp" : command.folder, "--"});
    return words;
  }

  static void append(Arguments& words, const Arguments& more) {
    words.insert(words.end(), more.begin(), more.end());
  }

 private:
  // The folders that bubblewrap makes by itself on the way are closed to another user.
  static void mount(Arguments& words, const char* how, const fs::path& path) {
    append(words, {"--dir", path.parent_path(), how, path, path});
  }

  void hide(const fs::path& secret, const fs::path& mounted) {
    if (secret.empty() || !lies_in(secret, resolved(mounted))) return;
    const fs::path inside = plain(mounted / secret.lexically_relative(resolved(mounted)));
    if (std::ranges::any_of(masks_, [&](const fs::path& mask) { return lies_in(inside, mask); }))
      return;
    masks_.push_back(inside);
    if (!fs::is_directory(secret)) return append(mounts_, {"--ro-bind", "/dev/null", inside});
    append(mounts_, {"--tmpfs", inside});
    append(last_, {"--remount-ro", inside});
  }

  Arguments start_;
  Arguments mounts_;
  // What bubblewrap keeps in memory has no limit on its size, so none of it stays writable.
  Arguments last_{"--remount-ro", "/", "--remount-ro", "/dev"};
  std::vector<fs::path> masks_;
};

void hand_over(const fs::path& folder) {
  if (folder.empty() || geteuid() != 0) return;
  if (chown(folder.c_str(), stranger(), stranger()) != 0)
    throw support::cannot_write(folder, errno);
  // bubblewrap enters it as a root that has no privilege left.
  fs::permissions(folder, fs::perms::others_exec, fs::perm_options::add);
}

Sandbox outermost_first(Sandbox sandbox) {
  std::ranges::sort(sandbox.hidden, {}, resolved);
  return sandbox;
}

}  // namespace

void require_sandbox(const Sandbox& sandbox) {
  if (sandbox.kind == Sandbox::none) return;
  try {
    const support::TemporaryFolder scratch;
    Arguments words;
    if (sandbox.kind == Sandbox::bubblewrap)
      words = Bubblewrap(outermost_first(sandbox)).around({}, scratch.path(), {}, false);
    else if (geteuid() != 0)
      throw support::CannotJudge("Only root can become another user.");
    Bubblewrap::append(words, {config::confiner, std::to_string(stranger()), "/bin/sh", "-c", ":"});
    if (const support::Finished tried = support::run({words}); !tried.ending.succeeded())
      throw support::CannotJudge(tried.output);
  } catch (const support::CannotJudge& cause) {
    throw support::CannotJudge(
        fmt::format("No sandbox can start here, so nothing was graded. {}\n"
                    "docs/sandbox.md says what it needs. With --no-sandbox, students' code runs as "
                    "you, and can "
                    "read and change all that you can.",
                    support::trim(cause.what())));
  }
}

void enter(const Sandbox& sandbox, const fs::path& cache, const fs::path& solution) {
  std::optional<Bubblewrap> bubblewrap;
  if (sandbox.kind == Sandbox::bubblewrap) bubblewrap.emplace(outermost_first(sandbox));
  const auto wrap = [=, kind = sandbox.kind](support::Command command, const fs::path& scratch) {
    for (const char* variable : path_variables)
      if (std::getenv(variable))
        command.environment.try_emplace(variable, support::variable(variable));
    for (const char* variable : other_variables)
      if (std::getenv(variable))
        command.environment.try_emplace(variable, support::variable(variable));
    for (const char* variable : {"HOME", "TMPDIR"})
      if (command.environment[variable].empty())
        command.environment[variable] = bubblewrap ? "/tmp" : scratch;

    const auto names = [&](const std::string& word) {
      return std::ranges::count(command.arguments, word) != 0;
    };
    const bool on_card = names(config::real_runtime);
    Arguments words;
    if (bubblewrap)
      words = bubblewrap->around(
          command, scratch,
          on_card || names(solution) ? Arguments{cache, solution} : Arguments{cache}, on_card);
    if (kind == Sandbox::none) {
      if (std::getenv("LD_PRELOAD"))
        command.environment["LD_PRELOAD"] = support::variable("LD_PRELOAD");
    } else {
      hand_over(scratch);
      hand_over(command.folder);
      std::error_code ignored;
      for (const fs::path& entry : fs::directory_iterator(cache))
        fs::permissions(entry, fs::perms::others_exec, fs::perm_options::add, ignored);
      Bubblewrap::append(words, {config::confiner, std::to_string(stranger())});
    }
    command.arguments.insert(command.arguments.begin(), words.begin(), words.end());
    if (command.folder.empty()) command.folder = scratch;
    return command;
  };
  support::confine({wrap, most_resident_bytes, most_disk_bytes});
}

// In bubblewrap they end with their namespace.
void end_strays(const Sandbox& sandbox) {
  support::confine({});
  if (sandbox.kind == Sandbox::separate_user)
    support::run({{config::confiner, std::to_string(stranger())}});
}

}  // namespace lab::classroom
