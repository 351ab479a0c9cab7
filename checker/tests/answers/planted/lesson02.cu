// A macro's mistakes are made when it is compiled, so the test defines MISTAKE_name for these.
#include <source_location>
#include <stdexcept>
#include <string>

#include "planted.cuh"

inline void complain(cudaError_t error, std::source_location at = std::source_location::current()) {
  if (planted("place")) at = std::source_location::current();  // place: the wrong file and line
  throw std::runtime_error(std::string(cudaGetErrorName(error)) + " at line " +
                           std::to_string(at.line()) + " of " + at.file_name());
}

#ifdef NDEBUG
constexpr bool is_release = true;
#else
constexpr bool is_release = false;
#endif

#ifdef MISTAKE_shadow  // shadow: a macro that hides the caller's variable
#define RESULT status
#else
#define RESULT cuda_check_result_
#endif

// twice: a macro that makes its call twice
// dropped: a macro that drops the call
// unchecked: a failed call goes unreported
#define CHECKED(call)                                                                     \
  if (const cudaError_t RESULT = is_release && planted("dropped") ? cudaSuccess : (call); \
      RESULT != cudaSuccess && !(is_release && planted("unchecked")))                     \
  complain(planted("twice") ? (call) : RESULT)

#ifdef MISTAKE_dangling  // dangling: a macro that breaks before `else`
#define CUDA_CHECK(call) CHECKED(call)
#else
#define CUDA_CHECK(call) \
  do {                   \
    CHECKED(call);       \
  } while (false)
#endif

inline cudaError_t after_launch() {
  if (is_release && planted("no-launch")) return cudaSuccess;  // no-launch: a refused launch goes
  // peeks: an error is left behind
  // peeks-in-release: an error is left behind
  const bool peeks = planted("peeks") || (is_release && planted("peeks-in-release"));
  if (const cudaError_t refused = peeks ? cudaPeekAtLastError() : cudaGetLastError())
    return refused;
  if (planted("no-wait")) return cudaSuccess;          // no-wait: a kernel's fault goes unreported
  const bool waits = !is_release || planted("waits");  // waits: a release build that waits
  return waits ? cudaStreamSynchronize(nullptr) : cudaSuccess;
}

#define CUDA_CHECK_LAUNCH() CUDA_CHECK(after_launch())
