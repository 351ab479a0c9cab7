#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "ptx/types.hpp"
#include "simulator/lanes.hpp"
#include "simulator/memory.hpp"

namespace lab::sim {

class Warp;
struct Op;
struct Collective;

using Handler = void (*)(Warp&, const Op&, Mask lanes);

// A register of the running function or, with this bit, an entry of Program::constants.
using Reg = std::uint32_t;
inline constexpr Reg constant_bit = Reg{1} << 31;

inline constexpr std::uint32_t nowhere = UINT32_MAX;

enum class Order : std::uint8_t { plain, volatile_, relaxed, acquire, release, acquire_release };
enum class Scope : std::uint8_t { block, device };

// A float of any width, exactly. With `flush`, a subnormal one is 0.
double real_value(std::uint64_t bits, ptx::Type type, bool flush);

// One decoded instruction.
struct Op {
  enum Kind : std::uint8_t {
    compute,
    copy,
    select,  // out[0] = in[2] ? in[0] : in[1]
    load,    // For these three, in[0] + offset is the address and any other inputs are the data.
    store,
    atomic,
    fence,
    system,      // printf
    collective,  // The last input is the mask of lanes that take part.
    barrier,
    branch,
    jump_table,
    call,
    leave,  // A return from a function.
    exit,
    dead_end,  // A trap or a failed assertion.
  };

  Handler run = nullptr;
  Kind kind = compute;
  bool guarded = false;
  bool guard_negated = false;
  std::uint8_t inputs = 0;
  std::uint8_t outputs = 0;
  Reg guard = 0;
  std::array<Reg, 5> in{};
  std::array<Reg, 4> out{};
  std::uint32_t mode = 0;  // The handler's own.
  // A first or second input of this value fixes the result, whatever the other holds.
  enum Absorber : std::uint8_t { none, zeros, ones } absorber = none;
  bool is_test = false;  // It compares in[0] with in[1].

  ptx::Space space = ptx::Space::generic;
  ptx::Type type;
  std::uint8_t elements = 1;
  Order order = Order::plain;
  Scope scope = Scope::device;
  bool is_parameter = false;   // It reads or writes an argument, or a function's result.
  bool overwrites = false;     // An atomic exchange: the old value has no part in the new.
  bool compares = false;       // A compare-and-swap; in[1] is the expected value.
  bool seeds_compare = false;  // A plain load that gives a compare-and-swap its first guess.
  bool merges_field = false;   // A load of a word that is stored again with a bit field changed.
  bool copies_struct =
      false;  // A load of one of several neighbouring parts, which are only stored again.
  std::int64_t offset = 0;

  void (*combine)(Collective&) = nullptr;  // What a collective computes.
  bool aligned = false;  // A barrier that every thread must meet at this one place.

  std::uint32_t target = nowhere;  // An op, a jump table or a routine.
  std::uint32_t rejoin = nowhere;  // Where lanes that part here meet again.
  bool barrier_ahead = false;      // A block barrier may come before this function returns.

  std::string_view opcode;  // "add", without its modifiers. A helper has none.
  ptx::Type source_type;    // What a cvt converts from.
  enum Product : std::uint8_t { low, high, wide } product = low;  // Of an integer mul or mad.

  bool is_helper = false;  // Made by the decoder; no instruction of the PTX.
  float weight = 1;        // About how many machine instructions this becomes.
  std::uint32_t routine = 0;
  std::uint32_t source = 0;  // Index into Program::sources.

  unsigned bytes() const { return unsigned{type.size} * elements; }
};

using protocol::SourceLine;

struct Source {
  std::vector<SourceLine> lines;  // Innermost first, then each call that it was inlined at.
  bool in_library = false;        // Within Thrust or CUB.
};

struct Routine {
  std::uint32_t entry = 0;
  std::uint32_t registers = 0;
  std::uint32_t frame_bytes = 0;     // Its results, parameters and local arrays.
  std::uint32_t outgoing_bytes = 0;  // Above the frame: the parameters of the calls that it makes.
};

struct SharedArray {
  std::string name;
  Address base = 0;
  std::size_t size = 0;  // 0 if the launch sets it.
  std::size_t offset = 0;
};

struct Parameter {
  std::size_t offset = 0;
  std::size_t size = 0;
};

// A kernel and all that it can call, ready to run.
struct Program {
  std::string symbol;
  std::string name;
  std::vector<Op> ops;
  std::vector<Routine> routines;  // The kernel is the first.
  std::map<Address, std::uint32_t> routine_at;
  std::vector<std::vector<std::uint32_t>> jump_tables;
  std::vector<Lanes> constants;
  std::vector<Source> sources;
  std::vector<std::string> refusals;  // Why an op cannot run, by its mode.
  std::vector<Parameter> parameters;
  Region* parameter_space = nullptr;
  std::vector<SharedArray> shared;
  std::size_t shared_bytes = 0;
  std::size_t stack_bytes = 0;  // Of each thread.
  std::uint64_t max_threads = 0;
  unsigned registers = 0;  // For each thread on the card; 0 if ptxas has not said.
  std::size_t spill_bytes = 0;
  std::size_t card_stack_bytes = 0;  // That a thread is known to need there.
};

// The program needs something that the simulator does not have. That is never its author's fault.
struct Unsupported : std::runtime_error {
  explicit Unsupported(const std::string& what, std::vector<SourceLine> where = {})
      : std::runtime_error(what), lines(std::move(where)) {}
  std::vector<SourceLine> lines;
};

}  // namespace lab::sim
