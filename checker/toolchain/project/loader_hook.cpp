// Under `lab exec`, the loader consults this library in every process (see rtld-audit(7)). So a
// compiler or a CUDA library is caught however it is named, and no path of the lab's gets into a
// project's files.
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstring>

#include "config.hpp"
#include "protocol/project.hpp"
#include "toolchain/project/compilers.hpp"

namespace {

using namespace lab;
using std::string_view;

constexpr int refused_status = 3;
constexpr string_view runtime_stem = "libcudart.so";
constexpr string_view driver_name = "libcuda.so.1";

string_view last_part(string_view path) { return path.substr(path.rfind('/') + 1); }

std::string this_program() {
  std::array<char, PATH_MAX> path{};
  return {path.data(),
          std::size_t(std::max<ssize_t>(readlink("/proc/self/exe", path.data(), path.size()), 0))};
}

bool needs(const link_map& file, string_view library) {
  const char* names = nullptr;
  for (const ElfW(Dyn)* entry = file.l_ld; entry->d_tag != DT_NULL; ++entry)
    if (entry->d_tag == DT_STRTAB)  // NOLINTNEXTLINE(performance-no-int-to-ptr)
      names = reinterpret_cast<const char*>(entry->d_un.d_ptr);
  for (const ElfW(Dyn)* entry = file.l_ld; names && entry->d_tag != DT_NULL; ++entry)
    if (entry->d_tag == DT_NEEDED && string_view(names + entry->d_un.d_val).starts_with(library))
      return true;
  return false;
}

bool file_holds(const std::string& file, string_view text) {
  const int opened = open(file.c_str(), O_RDONLY | O_CLOEXEC);
  struct stat status{};
  fstat(opened, &status);
  void* mapped = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, opened, 0);
  close(opened);
  if (mapped == MAP_FAILED) return false;
  const bool has = memmem(mapped, status.st_size, text.data(), text.size()) != nullptr;
  munmap(mapped, status.st_size);
  return has;
}

std::string json_text(string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += static_cast<unsigned char>(c) < ' ' ? '?' : c;
  }
  return quoted + '"';
}

// Spells out protocol::Foreign, since every process would pay for a JSON library.
[[noreturn]] void refuse(const std::string& file, string_view library) {
  const std::string line =
      R"({"foreign":{"file":)" + json_text(file) + R"(,"library":)" + json_text(library) + "}}\n";
  send(protocol::connect_to_lab(), line.data(), line.size(), MSG_NOSIGNAL);
  _exit(refused_status);
}

const char* replacement(const char* wanted, const link_map& asker) {
  const string_view name = last_part(wanted);
  if (name == last_part(config::heap_library)) return config::heap_library;
  if (!name.starts_with(runtime_stem) && name != driver_name && name != "libcuda.so") return wanted;
  const std::string file = *asker.l_name != '\0' ? asker.l_name : this_program();
  if (name.starts_with(runtime_stem)) {
    const string_view version = config::cuda_version;
    const std::string soname =
        std::string(runtime_stem) + "." + std::string(version.substr(0, version.find('.')));
    if (name != runtime_stem && !name.starts_with(soname)) refuse(file, name);
    return config::simulator;
  }
  if (needs(asker, runtime_stem)) return config::driver;
  // The static runtime opens the driver at its first call. It is in NVIDIA's libraries too.
  if (file_holds(file, "cudaErrorInsufficientDriver")) refuse(file, driver_name);
  // A program that uses the driver's API, whether it links it or looks it up.
  if (needs(asker, driver_name) || *asker.l_name == '\0') return config::driver;
  return wanted;  // As MPI does, to see whether there is a GPU.
}

// The wrapper then becomes the compiler, with the same process id, and is let through.
[[gnu::constructor]] void wrap_compiler(int argc, char** argv) {
  std::string program = this_program();
  const char* wrapped = std::getenv(toolchain::wrapped_variable);
  if (toolchain::compiler_named(last_part(program)) == toolchain::Compiler::none ||
      (wrapped && wrapped == std::to_string(getpid())))
    return;
  std::vector<char*> words{const_cast<char*>(config::wrapper), program.data()};
  words.insert(words.end(), argv, argv + argc + 1);
  execv(config::wrapper, words.data());
}

}  // namespace

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, readability-non-const-parameter)
extern "C" unsigned la_version(unsigned version) {
  return std::min<unsigned>(version, LAV_CURRENT);
}

extern "C" char* la_objsearch(const char* name, std::uintptr_t* asker, unsigned stage) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto& file = *reinterpret_cast<const link_map*>(*asker);
  return const_cast<char*>(stage == LA_SER_ORIG ? replacement(name, file) : name);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, readability-non-const-parameter)
#pragma GCC visibility pop
