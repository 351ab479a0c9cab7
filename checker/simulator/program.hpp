#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "ptx/module.hpp"
#include "ptx/sass.hpp"
#include "simulator/matrix.hpp"
#include "simulator/memory.hpp"
#include "simulator/op.hpp"

namespace lab::sim {

inline constexpr std::size_t frame_alignment = 16;

using protocol::SourceLine;
class Image;

struct Source {
  std::vector<SourceLine> lines;  // Innermost first, then each call that it was inlined at.
  bool in_library = false;        // Within Thrust or CUB.
  bool in_toolkit = false;        // Or within cooperative groups, or libcu++.
};

// Where a variable or a function is.
struct Place {
  Address address = 0;
  bool in_frame = false;  // The address is relative to the running function's frame.
  std::uint32_t alias = nowhere;
};

struct Routine {
  std::string symbol;
  const ptx::Function* function = nullptr;
  std::uint32_t entry = 0;
  std::uint32_t registers = 0;
  std::uint32_t frame_bytes = 0;     // Its results, parameters and local arrays.
  std::uint32_t outgoing_bytes = 0;  // Above the frame: the parameters of the calls that it makes.
  std::size_t local_align = 1;
  std::size_t card_frame_bytes = 0;          // What ptxas gives it.
  std::map<std::string, Place> places = {};  // Of its parameters and arrays, in a -G build.
};

struct SharedArray {
  std::string name;
  Address base = 0;
  std::size_t size = 0;    // 0 if the launch sets it.
  std::size_t offset = 0;  // In a block's shared memory, whose first bytes the card reserves.
};

struct LocalArray {
  std::size_t offset = 0;  // In its frame.
  std::size_t size = 0;
};

struct Parameter {
  std::size_t offset = 0;
  std::size_t size = 0;
};

// A kernel and all that it can call, ready to run.
struct Program {
  std::string symbol;
  std::string name;
  const Image* image = nullptr;
  std::vector<Op> ops;
  std::deque<std::vector<Reg>> operands;  // What the ops' spans refer to.
  std::vector<Routine> routines;          // The kernel is the first.
  std::map<Address, std::uint32_t> routine_at;
  std::vector<std::vector<std::uint32_t>> jump_tables;
  std::vector<Lanes> constants;
  std::deque<MatrixOp> matrices;
  std::vector<Source> sources;
  std::vector<std::string> refusals;  // Why an op cannot run, by its mode.
  std::vector<Parameter> parameters;
  Region* parameter_space = nullptr;
  std::vector<SharedArray> shared;
  std::map<std::string, Address> shared_addresses;  // By symbol. Dynamic shared memory has none.
  std::vector<std::string> dynamic_shared_names;    // All of one array.
  std::size_t shared_bytes = 0;
  bool maps_blocks = false;      // It can form addresses in its cluster's other blocks.
  bool has_descriptors = false;  // They hold only 18 bits of an address, so its arrays lie close.
  std::vector<LocalArray> local_arrays;
  std::size_t stack_bytes = 0;           // Of each thread.
  const ptx::Function* entry = nullptr;  // For its directives.
  std::uint64_t max_threads = 0;
  unsigned registers = 0;  // For each thread on the card; 0 if ptxas has not said.
  std::size_t spill_bytes = 0;
  std::size_t card_stack_bytes = 0;  // That a thread is known to need there.
  std::vector<ptx::Sass> sass;       // If the binary has it.
  ShadowState shadow;

  std::uint64_t constant(Reg reg) const { return constants[reg & ~constant_bit][0]; }
};

// The program needs something that the simulator does not have. That is never its author's fault.
struct Unsupported : std::runtime_error {
  explicit Unsupported(const std::string& what, std::vector<SourceLine> where = {})
      : std::runtime_error(what), lines(std::move(where)) {}
  std::vector<SourceLine> lines;
};

}  // namespace lab::sim
