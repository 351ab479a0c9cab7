// Code compiled with --default-stream per-thread calls these in place of the plain functions. In
// them, a null stream is the calling thread's own.
#include <utility>

#include "runtime/api.hpp"

namespace lab::runtime {
namespace {

template <auto function, class... Arguments>
cudaError_t with_own_stream(Arguments... arguments) {
  const bool before = std::exchange(per_thread_default(), true);
  const cudaError_t error = function(arguments...);
  per_thread_default() = before;
  return error;
}

}  // namespace
}  // namespace lab::runtime

// The loader asks a resolver for each one's address, so that no signature is written twice. The
// outer macro lets the toolkit's header first add its version to a name.
#define LAB_VARIANT_OF(name, suffix)                                                        \
  extern "C" {                                                                              \
  static decltype(&(name)) resolve_##name() { return lab::runtime::with_own_stream<name>; } \
  decltype(name) name##suffix __attribute__((ifunc("resolve_" #name)));                     \
  }
#define LAB_PTDS(name) LAB_VARIANT_OF(name, _ptds)
#define LAB_PTSZ(name) LAB_VARIANT_OF(name, _ptsz)

LAB_PTDS(cudaMemcpy)
LAB_PTDS(cudaMemcpy2D)
LAB_PTDS(cudaMemcpy3D)
LAB_PTDS(cudaMemcpy3DPeer)
LAB_PTDS(cudaMemcpyFromSymbol)
LAB_PTDS(cudaMemcpyToSymbol)
LAB_PTDS(cudaMemset)
LAB_PTDS(cudaMemset2D)
LAB_PTDS(cudaMemset3D)

LAB_PTSZ(cudaEventRecord)
LAB_PTSZ(cudaEventRecordWithFlags)
LAB_PTSZ(cudaFreeAsync)
LAB_PTSZ(cudaGraphInstantiateWithParams)
LAB_PTSZ(cudaGraphLaunch)
LAB_PTSZ(cudaGraphUpload)
LAB_PTSZ(cudaLaunchCooperativeKernel)
LAB_PTSZ(cudaLaunchHostFunc)
LAB_PTSZ(cudaLaunchKernel)
LAB_PTSZ(cudaLaunchKernelExC)
LAB_PTSZ(cudaMallocAsync)
LAB_PTSZ(cudaMallocFromPoolAsync)
LAB_PTSZ(cudaMemPrefetchAsync)
LAB_PTSZ(cudaMemcpy2DAsync)
LAB_PTSZ(cudaMemcpy3DAsync)
LAB_PTSZ(cudaMemcpy3DPeerAsync)
LAB_PTSZ(cudaMemcpyAsync)
LAB_PTSZ(cudaMemcpyFromSymbolAsync)
LAB_PTSZ(cudaMemcpyToSymbolAsync)
LAB_PTSZ(cudaMemset2DAsync)
LAB_PTSZ(cudaMemset3DAsync)
LAB_PTSZ(cudaMemsetAsync)
LAB_PTSZ(cudaStreamAddCallback)
LAB_PTSZ(cudaStreamAttachMemAsync)
LAB_PTSZ(cudaStreamBeginCapture)
LAB_PTSZ(cudaStreamCopyAttributes)
LAB_PTSZ(cudaStreamEndCapture)
LAB_PTSZ(cudaStreamGetAttribute)
LAB_PTSZ(cudaStreamGetCaptureInfo)
LAB_PTSZ(cudaStreamGetFlags)
LAB_PTSZ(cudaStreamGetId)
LAB_PTSZ(cudaStreamGetPriority)
LAB_PTSZ(cudaStreamIsCapturing)
LAB_PTSZ(cudaStreamQuery)
LAB_PTSZ(cudaStreamSetAttribute)
LAB_PTSZ(cudaStreamSynchronize)
LAB_PTSZ(cudaStreamUpdateCaptureDependencies)
LAB_PTSZ(cudaStreamWaitEvent)
#if CUDART_VERSION >= 12030
LAB_PTSZ(cudaStreamBeginCaptureToGraph)
#endif
#if CUDART_VERSION >= 12080
LAB_PTSZ(cudaStreamGetDevice)
#endif

// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" cudaError_t __cudaLaunchKernel_ptsz(const void* kernel, dim3 grid, dim3 block,
                                               void** arguments, size_t shared,
                                               cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared,
                          stream ? stream : cudaStreamPerThread);
}
