// What happens at the start and the end of a program under `lab run` or `lab exec`.
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "protocol/control.hpp"
#include "protocol/json.hpp"
#include "runtime/api.hpp"
#include "runtime/program_end.hpp"
#include "runtime/program_file.hpp"
#include "runtime/reporter.hpp"

namespace lab::runtime {
namespace {

pid_t original_process = 0;

void at_end(int status, void* /*unused*/) {
  if (getpid() != original_process) return;
  end_program(status);
  if (auto& agent = Process::get().request().agent) agent->on_end(status);
  wait_until_read();
}

void join_project() {
  // A plugin that is closed would take this library with it.
  dlopen(file_holding(&original_process).c_str(), RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  notify(protocol::Started{std::filesystem::read_symlink("/proc/self/exe"), original_process});
  follow_every_file();
}

// This runs before the program's own initialisers, so at_end runs after its destructors.
[[gnu::constructor]] void at_start() {
  original_process = getpid();
  on_exit(at_end, nullptr);
  const char* options = std::getenv(protocol::program_variable);
  if (!options) return;
  Process::get().begin(Request::program, nlohmann::json::parse(options).get<protocol::Options>());
  if (is_in_project()) return join_project();

  // Programs that this one starts are none of the lab's business.
  unsetenv(protocol::program_variable);
  unsetenv("LD_PRELOAD");
  fcntl(report_descriptor(), F_SETFD, FD_CLOEXEC);
}

}  // namespace
}  // namespace lab::runtime

// The linker sends this library's own destructors here, to be forgotten: the program may use the
// runtime until its very last moment.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" int __wrap___cxa_atexit(void (* /*destroy*/)(void*), void* /*object*/,
                                   void* /*library*/) {
  return 0;
}
