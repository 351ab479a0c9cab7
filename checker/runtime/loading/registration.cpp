// What a program compiled by nvcc calls as it loads, to announce its kernels and variables.
#include "runtime/api.hpp"

using namespace lab::runtime;

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {

Binary* __cudaRegisterFatBinary(const void* wrapper) {
  set_program(wrapper);
  const RuntimeLock lock;
  std::list<Binary>& binaries = Process::get().binaries;
  if (binaries.empty()) adopt_architecture_of({wrapper});
  return &binaries.emplace_back(Binary{wrapper});
}

void __cudaRegisterFatBinaryEnd(Binary* /*binary*/) {}
void __cudaUnregisterFatBinary(Binary* /*binary*/) {}
char __cudaInitModule(Binary* /*binary*/) { return 1; }

// Each of these three is passed more arguments, which say nothing that the PTX does not.
void __cudaRegisterFunction(Binary* binary, const void* on_host, char* /*unused*/,
                            const char* name) {
  Process::get().symbols[on_host] = {binary, name};
}

void __cudaRegisterVar(Binary* binary, const void* on_host, char* /*unused*/, const char* name) {
  Process::get().symbols[on_host] = {binary, name};
}

void __cudaRegisterManagedVar(Binary* binary, void** host_pointer, char* /*unused*/,
                              const char* name) {
  api(__func__, [&](Device& device) {
    const lab::sim::Region* region = device.image(*binary).variable(name);
    if (!region) return;
    *host_pointer = region->data;
    device.process.symbols[region->data] = {binary, name};
  });
}
}
// NOLINTEND(bugprone-reserved-identifier)
