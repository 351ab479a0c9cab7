#include "runtime/program_file.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <vector>

#include "ptx/elf_tables.hpp"
#include "runtime/reporter.hpp"

namespace lab::runtime {
namespace {

// Parts of names, inlined functions' included. With none, threads share no lock, atomic or channel.
constexpr std::array signs_of_signalling{
    "pthread_mutex_", "pthread_cond_", "pthread_rwlock_", "pthread_spin_", "pthread_barrier_",
    "pthread_once",   "pthread_kill",  "sem_post",        "mtx_lock",      "call_once",
    "atomic_base",    "6atomic",       "atomic_flag",     "atomic_ref",    "__atomic_impl",
    "barrier_base",   "atomic_futex",  "syscall@",        "sched_yield",   "GOMP_",
    "__kmpc_",        "MPI_",          "pipe@",           "pipe2@",        "socket",
    "eventfd"};

// One thread may fill in a function's static variable while another waits. nvcc's own do no work.
bool has_guarded_static(std::string_view file) {
  for (std::size_t at = 0; (at = file.find("_ZGV", at)) != std::string_view::npos; ++at)
    if (file.substr(at, file.find('\0', at) - at).find("__device_stub__") == std::string_view::npos)
      return true;
  return false;
}

std::string_view frames_appended_to(std::string_view file) {
  const std::size_t marker = file.rfind(protocol::frames_marker);
  if (marker == std::string_view::npos) return {};
  file.remove_prefix(marker + protocol::frames_marker.size());
  return file.substr(0, file.find('\n'));
}

}  // namespace

ProgramFile::ProgramFile(const char* path, std::uintptr_t bias) : path_(path), bias_(bias) {
  std::ostringstream whole;
  whole << std::ifstream(path, std::ios::binary).rdbuf();
  bytes_ = std::move(whole).str();
  for (const ptx::ElfSymbol& symbol : ptx::elf_symbols(bytes_)) {
    if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT) continue;
    Variable& known = variables_[bias + symbol.st_value];
    if (symbol.st_size > known.size)
      known = {std::string(symbol.name), bias + symbol.st_value, symbol.st_size};
  }
}

std::string file_holding(const void* address) {
  Dl_info info{};
  return dladdr(address, &info) != 0 ? info.dli_fname : "The program";
}

const ProgramFile* ProgramFile::holding(const void* address) {
  static std::map<std::pair<std::string, std::uintptr_t>, ProgramFile> files;
  Dl_info info{};
  link_map* loaded = nullptr;
  if (dladdr1(address, &info, reinterpret_cast<void**>(&loaded), RTLD_DL_LINKMAP) == 0)
    return nullptr;
  const char* path = *loaded->l_name != '\0' ? loaded->l_name : "/proc/self/exe";
  const std::pair<std::string, std::uintptr_t> key(path, loaded->l_addr);
  if (!files.contains(key)) files.emplace(key, ProgramFile(path, loaded->l_addr));
  return &files.at(key);
}

const ProgramFile::Frames& ProgramFile::frames() const {
  if (frames_) return *frames_;
  std::error_code missing;
  const auto listed = nlohmann::json::parse(
      is_in_project() ? ask(protocol::WantsFrames{std::filesystem::canonical(path_, missing)})
                      : std::string(frames_appended_to(bytes_)),
      nullptr, false);
  Frames& frames = frames_.emplace();
  if (listed.is_array())
    for (const auto& frame : listed.get<std::vector<protocol::HostFrame>>())
      frames[bias_ + frame.code_end] = frame;
  return frames;
}

protocol::Resources ProgramFile::resources() const {
  const std::size_t marker = bytes_.rfind(protocol::resources_marker);
  if (marker == std::string::npos) return {};
  const auto figures = nlohmann::json::parse(
      bytes_.substr(marker + protocol::resources_marker.size()), nullptr, false);
  return figures.is_object() ? figures.get<protocol::Resources>() : protocol::Resources{};
}

std::optional<ProgramFile::Variable> ProgramFile::variable_at(std::uintptr_t address) const {
  const auto after = variables_.upper_bound(address);
  if (after == variables_.begin()) return std::nullopt;
  const Variable& variable = std::prev(after)->second;
  return address - variable.start < variable.size ? std::optional(variable) : std::nullopt;
}

std::optional<ProgramFile::Variable> ProgramFile::local_at(std::uintptr_t address,
                                                           std::uintptr_t code,
                                                           std::uintptr_t top) const {
  const auto entry = frames().upper_bound(code);
  if (entry == frames().end()) return std::nullopt;
  const auto& [end, frame] = *entry;
  if (end - code > frame.code_end - frame.code_start) return std::nullopt;
  std::optional<Variable> widest;  // The members of a nameless union overlap.
  for (const protocol::LocalVariable& local : frame.variables)
    if (address - (top + local.offset) < local.size && (!widest || local.size > widest->size))
      widest = {local.name, top + local.offset, local.size};
  return widest;
}

bool ProgramFile::threads_may_signal() const {
  const auto has = [&](std::string_view text) { return bytes_.find(text) != std::string::npos; };
  // Only the lab's own flags are sure to keep the names of inlined functions.
  return variables_.empty() || !has(protocol::resources_marker) ||
         std::ranges::any_of(signs_of_signalling, has) || has_guarded_static(bytes_);
}

}  // namespace lab::runtime
