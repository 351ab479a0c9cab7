#include <source_location>
#include <stdexcept>
#include <string>
inline void check(cudaError_t e, std::source_location l = std::source_location::current()) {
  if (e != cudaSuccess)
    throw std::runtime_error(std::string(l.file_name()) + ":" + std::to_string(l.line()) + ": " +
                             cudaGetErrorName(e));
}
#define CUDA_CHECK(call) check(call)
#ifdef NDEBUG
#define CUDA_CHECK_LAUNCH() check(cudaPeekAtLastError())
#else
#define CUDA_CHECK_LAUNCH()         \
  do {                              \
    check(cudaPeekAtLastError());   \
    check(cudaDeviceSynchronize()); \
  } while (0)
#endif
