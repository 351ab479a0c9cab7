// Preloaded into the lab, it kills it just before a file under $KILL_IN is replaced. $KILL_LOG
// holds the moments that have been tried, so that running a command until it ends tries each once.
#include <dlfcn.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <string_view>

namespace {

std::string text_of(const char* file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

// A file that one run replaces several times is told apart by what it holds, unless that never
// repeats.
std::string moment_of(const std::filesystem::path& file) {
  const std::string name = file.filename();
  if (name == "timed-on.txt" || name == "counters.json" || name == "feedback.zip")
    return name + "\n";
  return file.string() + " " + std::to_string(std::hash<std::string>{}(text_of(file.c_str()))) +
         "\n";
}

// The lab's children are spared.
[[gnu::constructor]] void leave_environment() { unsetenv("LD_PRELOAD"); }

}  // namespace

extern "C" int rename(const char* from, const char* to) noexcept {
  const char* log = std::getenv("KILL_LOG");
  const char* folder = std::getenv("KILL_IN");
  if (log && folder && std::string_view(to).starts_with(folder)) {
    const std::string moment = moment_of(to);
    if (text_of(log).find(moment) == std::string::npos) {
      std::ofstream(log, std::ios::app) << moment;
      std::raise(SIGKILL);
    }
  }
  return reinterpret_cast<decltype(&rename)>(dlsym(RTLD_NEXT, "rename"))(from, to);
}
