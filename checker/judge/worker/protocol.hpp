// What the judge and its worker say to each other, on descriptor 3.
//
// A request is one line of JSON, named by its key `do`, and `bytes` of data if it has that key. The
// worker answers {"reply": ...}, with data in the same way; the simulator's report lines come
// before the reply. A reply with `error` means that a CUDA call of the worker's own failed.
//
//   describe                              -> name, architecture, peak_gb_per_s, peak_tflop_per_s;
//                                            or old_driver
//   room                                  -> free
//   load     file                         -> base
//   allocate size, on_host?               -> address
//   upload   address, bytes, on_host
//   download address, size, on_host       -> bytes
//   gather   parts: [[address, size]]     -> bytes
//   set      address, size, byte, on_host
//   repeat   address, size, period, on_host
//   control  request                      -> what protocol/control.hpp says
//   call     function, arguments, frame, wait -> threw?
//   time     function, arguments, frame, helper, changes: [[address, word]], result,
//            result_bytes, wait_for_all, then_wait, then_read_back -> us, result, threw?
//
// The worker is started with the path of the CUDA runtime that it is to use, real or simulated.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace lab::worker {

// Pointers and integers, which travel in registers; a function ignores those that it lacks.
using Arguments = std::array<std::uint64_t, 6>;

// The rest of a call.
struct Frame {
  static constexpr std::size_t real_registers = 8;
  static constexpr std::size_t most_words = 32;

  std::vector<std::uint64_t> reals = {};  // The bits of the floating-point registers.
  std::vector<std::uint64_t> words = {};  // After Arguments: any further registers, then the stack.
  std::uint64_t result = 0;  // Where on the host to put the eight bytes that are returned, if any.
  bool returns_real = false;
};

inline constexpr std::size_t most_result_bytes = 64;  // That a timed call fetches.

// A word of device memory to set, just before the clock starts.
struct Change {
  std::uint32_t* address;
  std::uint32_t word;
};
inline constexpr std::size_t most_changes = 16;

// Defined in prepare.cu, which the judge compiles for the card.
using Prepare = void(const void* spare, std::size_t spare_bytes, const Change* changes,
                     std::size_t count);
inline constexpr const char* prepare_name = "lab_prepare";

}  // namespace lab::worker
