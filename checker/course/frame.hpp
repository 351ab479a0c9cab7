// Places a call's arguments in registers and on the stack, as the host's calling convention does.
#pragma once

#include "course/description.hpp"
#include "judge/worker/protocol.hpp"

namespace lab::course {

class FrameBuilder {
 public:
  void add(const Layout& layout, const std::byte* value);
  void add_address(std::uint64_t address);
  // Whether the convention passes this by the address of a copy instead.
  static bool goes_by_address(const Layout& layout);

  worker::Arguments arguments() const;
  worker::Frame frame() const;

 private:
  std::vector<std::uint64_t> integers_;
  std::vector<std::uint64_t> reals_;
  std::vector<std::uint64_t> stack_;
};

toolchain::Function function_of(const Description& lesson);
toolchain::Function allocator_of(
    const Description& lesson);  // void NAME(T** buffer, std::size_t n)

}  // namespace lab::course
