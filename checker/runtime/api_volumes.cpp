// Memory in three dimensions, as a stack of two-dimensional slices.
#include "runtime/api.hpp"
#include "runtime/reporter.hpp"

namespace {

using namespace lab::runtime;

void* slice(const cudaPitchedPtr& volume, cudaPos at, std::size_t z) {
  return static_cast<char*>(volume.ptr) + ((at.z + z) * volume.ysize + at.y) * volume.pitch + at.x;
}

template <class Each>
cudaError_t by_slice(std::size_t depth, Each each) {
  for (std::size_t z = 0; z < depth; ++z)
    if (const cudaError_t error = each(z); error != cudaSuccess) return error;
  return cudaSuccess;
}

// `stream` is nothing, or the last argument of an Async call.
template <class Copy, class... Stream>
cudaError_t copy_volume(const cudaMemcpy3DParms* request, Copy copy, Stream... stream) {
  if (!request) return api("cudaMemcpy3D", [&](Device&) { result(request); });
  const cudaMemcpy3DParms& p = *request;
  if (p.srcArray || p.dstArray) report_unsupported("CUDA arrays");
  return by_slice(p.extent.depth, [&](std::size_t z) {
    return copy(slice(p.dstPtr, p.dstPos, z), p.dstPtr.pitch, slice(p.srcPtr, p.srcPos, z),
                p.srcPtr.pitch, p.extent.width, p.extent.height, p.kind, stream...);
  });
}

}  // namespace

cudaError_t cudaMalloc3D(cudaPitchedPtr* volume, cudaExtent extent) {
  if (!volume) return api(__func__, [&](Device&) { result(volume); });
  *volume = {nullptr, 0, extent.width, extent.height};
  return cudaMallocPitch(&volume->ptr, &volume->pitch, extent.width, extent.height * extent.depth);
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* request) {
  return copy_volume(request, cudaMemcpy2D);
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* request, cudaStream_t stream) {
  return copy_volume(request, cudaMemcpy2DAsync, stream);
}

cudaError_t cudaMemset3D(cudaPitchedPtr volume, int value, cudaExtent extent) {
  return by_slice(extent.depth, [&](std::size_t z) {
    return cudaMemset2D(slice(volume, {}, z), volume.pitch, value, extent.width, extent.height);
  });
}
