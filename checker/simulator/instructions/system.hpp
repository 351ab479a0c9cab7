// How the functions that the driver supplies take their arguments and give their results.
#pragma once

#include <algorithm>
#include <string>

#include "simulator/instructions/addressing.hpp"
#include "simulator/instructions/lanewise.hpp"

namespace lab::sim {

// Reads naturally aligned values one after another, as both a call's arguments and printf's lie.
class Arguments {
 public:
  Arguments(Warp& warp, unsigned lane, Address start) : warp_(warp), lane_(lane), next_(start) {}

  template <class T>
  T take() {
    next_ = round_up(next_, sizeof(T));
    const auto bytes = peek(warp_, lane_, next_);
    next_ += sizeof(T);
    T value{};
    last_ = bytes.first(bytes.size() >= sizeof value ? sizeof value : 0);
    if (!last_.empty()) std::memcpy(static_cast<void*>(&value), last_.data(), sizeof value);
    return value;
  }

  std::string take_string() {
    const auto address = take<Address>();
    if (address == 0) return "(null)";
    const auto bytes = peek(warp_, lane_, address);
    const auto length = std::ranges::find(bytes, std::byte{0}) - bytes.begin();
    return {reinterpret_cast<const char*>(bytes.data()), std::size_t(length)};
  }

  std::span<const std::byte> last() const { return last_; }  // Empty if there was no such memory.

 private:
  Warp& warp_;
  unsigned lane_;
  Address next_;
  std::span<const std::byte> last_;
};

inline Address outgoing(const Warp& warp, const Op& op) {
  return local_window + warp.frame_pointer() + warp.program().routines[op.routine].frame_bytes;
}

template <class T>
void give_result(Warp& warp, const Op& op, unsigned lane, T value) {
  const std::size_t at = lane * warp.program().stack_bytes + outgoing(warp, op) - local_window;
  if (at + sizeof value > warp.stack().size) return;
  std::memcpy(warp.stack().data + at, &value, sizeof value);
  warp.machine().notify(&Observer::on_supplied, warp.stack(), at, sizeof value);
}

void run_printf(Warp& warp, const Op& op, Mask lanes);

}  // namespace lab::sim
