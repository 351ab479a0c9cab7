#include "runtime/loading/modules.hpp"

#include "ptx/fatbin.hpp"
#include "runtime/program_file.hpp"

namespace lab::runtime {

ptx::Module module_of(const Binary& binary) {
  return ptx::parse_module(ptx::extract_ptx(ptx::unwrap_fatbin(binary.wrapper)));
}

protocol::Resources resources_of(const Binary& binary) {
  const ProgramFile* file = ProgramFile::holding(binary.wrapper);
  return file ? file->resources() : protocol::Resources{};
}

}  // namespace lab::runtime
