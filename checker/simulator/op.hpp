#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "ptx/types.hpp"
#include "simulator/lanes.hpp"

namespace lab::sim {

class Warp;
struct Op;
struct Collective;
struct MatrixOp;

using Handler = void (*)(Warp&, const Op&, Mask lanes);

// A register of the running function or, with this bit, an entry of Program::constants.
using Reg = std::uint32_t;
inline constexpr Reg constant_bit = Reg{1} << 31;
constexpr bool is_constant(Reg reg) { return (reg & constant_bit) != 0; }

inline constexpr std::uint32_t nowhere = UINT32_MAX;

// As PTX's memory model has them. Every order but `weak` is strong.
enum class Order : std::uint8_t {
  weak,
  volatile_,
  relaxed,
  acquire,
  release,
  acquire_release,
  sequential,
};
enum class Scope : std::uint8_t { block, device, system };

constexpr bool acquires(Order order) { return order == Order::acquire || order > Order::release; }
constexpr bool releases(Order order) { return order >= Order::release; }

// What an atomic does.
enum class Update : std::uint8_t {
  add,
  minimum,
  maximum,
  increment,
  decrement,
  bit_and,
  bit_or,
  bit_xor,
  exchange,
  compare_and_swap,  // in[1] is the expected value.
  none,
};

// One decoded instruction.
struct Op {
  enum Kind : std::uint8_t {
    compute,
    copy,
    select,  // out[0] = in[2] ? in[0] : in[1]
    test,    // It compares in[0] with in[1].
    load,    // For these three, in[0] + offset is the address and any other inputs are the data.
    store,
    atomic,
    fence,
    system,      // printf, malloc or free.
    issue,       // It starts asynchronous work, or signals without waiting.
    collective,  // A shuffle, a vote or the like. The last input is the mask of lanes.
    warp_sync,   // Likewise, but it passes no values and does order memory.
    barrier,     // The inputs are its number, how many threads it is for or 0, and a vote.
    wait,        // For an mbarrier, a group of such work, a cluster, or registers.
    branch,
    jump_table,
    call,
    leave,  // A return from a function.
    exit,
    dead_end,  // A trap or a failed assertion.
  };

  enum Trait : std::uint16_t {
    helper = 1,         // Made by the decoder; no instruction of the PTX.
    parameter = 2,      // It reads or writes an argument, or a function's result.
    read_only = 4,      // A load through the cache that does not see the kernel's own writes.
    aligned = 8,        // A barrier that every thread must meet at this one place.
    real_result = 16,   // It may give an infinity or a NaN.
    high_half = 32,     // Of an integer product.
    wide_result = 64,   // A product that is twice as wide as its type.
    has_barrier = 128,  // A block barrier may come between here and the function's return.
    // An access that stands for those of the asynchronous op after it, and does nothing itself.
    asynchronous = 256,
    async_proxy = 512,      // It is by the copy engine or the tensor cores.
    of_tile = 1024,         // An access that is a lane's share of a whole warp's matrix.
    tests_equality = 2048,  // Of integers, and nothing else.
    uses_heap = 4096,
  };

  Handler run = nullptr;
  std::span<const Reg> in;
  std::span<const Reg> out;
  Kind kind = compute;
  std::uint16_t traits = 0;
  bool guarded = false;
  bool guard_negated = false;
  Reg guard = 0;
  std::uint32_t mode = 0;  // The handler's own.
  ptx::Type type;
  ptx::Type source_type;    // What a cvt converts from.
  std::string_view opcode;  // "add", without its modifiers. An operand's helper has none.

  ptx::Space space = ptx::Space::generic;
  std::uint8_t elements = 1;
  Order order = Order::weak;
  Scope scope = Scope::device;
  Update update = Update::none;
  std::int64_t offset = 0;
  std::uint32_t alias = nowhere;  // The one of Program::dynamic_shared_names that it mentions.

  void (*combine)(Collective&) = nullptr;  // What a collective computes.
  const MatrixOp* matrix = nullptr;
  std::uint32_t target = nowhere;  // An op, a jump table or a routine.
  std::uint32_t rejoin = nowhere;  // Where lanes that part here meet again.

  float weight = 1;  // About how many machine instructions this becomes.
  std::uint32_t routine = 0;
  std::uint32_t source = 0;    // Index into Program::sources.
  std::uint32_t ptx_line = 0;  // Of the module's text.

  bool is(Trait trait) const { return (traits & trait) != 0; }
  bool is_access() const { return kind >= load && kind <= atomic; }
  // To memory that other threads may reach.
  bool is_visible_access() const {
    return is_access() && !is(parameter) && space != ptx::Space::local;
  }
  bool is_strong() const { return order != Order::weak; }
  unsigned bytes() const { return unsigned{type.size} * elements; }
};

// A float of any width, exactly. With `flush`, a subnormal one is 0.
double real_value(std::uint64_t bits, ptx::Type type, bool flush);

}  // namespace lab::sim
