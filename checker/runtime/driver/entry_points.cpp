// The little of the driver API that programs of the runtime API use on their way to a tensor map.
#include <cuda.h>

#include <cstring>

#include "runtime/api.hpp"
#include "runtime/reporter.hpp"

namespace lab::runtime {
namespace {

void lacking_entry_point() { report_unsupported("this function of the driver API"); }

void* entry_point(std::string_view name) {
#define LAB_ENTRY(function)                      \
  {                                              \
    #function, reinterpret_cast<void*>(function) \
  }
  static const std::map<std::string_view, void*> functions{LAB_ENTRY(cuInit),
                                                           LAB_ENTRY(cuDriverGetVersion),
                                                           LAB_ENTRY(cuDeviceGet),
                                                           LAB_ENTRY(cuDeviceGetCount),
                                                           LAB_ENTRY(cuDeviceGetAttribute),
                                                           LAB_ENTRY(cuGetErrorName),
                                                           LAB_ENTRY(cuGetErrorString),
                                                           LAB_ENTRY(cuTensorMapEncodeTiled),
                                                           LAB_ENTRY(cuTensorMapReplaceAddress)};
#undef LAB_ENTRY
  const auto found = functions.find(name);
  return found != functions.end() ? found->second : reinterpret_cast<void*>(lacking_entry_point);
}

cudaError_t give_entry_point(const char* name, void** function,
                             cudaDriverEntryPointQueryResult* status) {
  return api("cudaGetDriverEntryPoint", [&](Device&) {
    result(function) = entry_point(&result(name));
    if (status) *status = cudaDriverEntryPointSuccess;
  });
}

}  // namespace
}  // namespace lab::runtime

using namespace lab::runtime;

extern "C" {

void labDriverLacks(const char* name) {
  report_unsupported(std::string("the driver API: ") + name);
}

cudaError_t cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long /*flags*/,
                                    cudaDriverEntryPointQueryResult* status) {
  return give_entry_point(name, function, status);
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function,
                                             unsigned /*version*/, unsigned long long /*flags*/,
                                             cudaDriverEntryPointQueryResult* status) {
  return give_entry_point(name, function, status);
}

CUresult cuGetProcAddress(const char* name, void** function, int /*version*/, cuuint64_t /*flags*/,
                          CUdriverProcAddressQueryResult* status) {
  if (status) *status = CU_GET_PROC_ADDRESS_SUCCESS;
  return CUresult(give_entry_point(name, function, nullptr));
}

// The two APIs number their common errors and attributes alike.
CUresult cuInit(unsigned flags) { return flags == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE; }

CUresult cuDriverGetVersion(int* version) { return CUresult(cudaDriverGetVersion(version)); }

CUresult cuDeviceGetCount(int* count) { return CUresult(cudaGetDeviceCount(count)); }

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return CUresult(api(__func__, [&](Device&) {
    check_device(ordinal);
    result(device) = ordinal;
  }));
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return CUresult(cudaDeviceGetAttribute(value, cudaDeviceAttr(attribute), device));
}

CUresult cuGetErrorName(CUresult error, const char** name) {
  *name = error == CUDA_SUCCESS               ? "CUDA_SUCCESS"
          : error == CUDA_ERROR_INVALID_VALUE ? "CUDA_ERROR_INVALID_VALUE"
                                              : cudaGetErrorName(cudaError_t(error));
  return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char** text) {
  *text = cudaGetErrorString(cudaError_t(error));
  return CUDA_SUCCESS;
}
}
