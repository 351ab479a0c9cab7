// What one block did, step by step.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "judge/verdict.hpp"
#include "toolchain/program.hpp"

namespace lab::judge {

using toolchain::Function;
using toolchain::Program;

struct RecordOptions {
  using Position = std::vector<std::uint64_t>;  // A number, or x, y and perhaps z.

  Position block = {};  // If empty, block 0 of each kernel, and any block that has a fault.
  // With a line, only what happens on it is recorded, for the first few launches.
  std::filesystem::path file = {};
  unsigned line = 0;
  Position thread = {};     // If empty, all of them.
  std::uint64_t turns = 0;  // How many visits of each warp are kept.
};

struct Recording {
  struct Array {
    std::string name;
    std::string memory;  // "shared memory"
    std::uint64_t bytes = 0;
    unsigned skew = 0;  // How many bytes past the start of bank 0 it begins.
  };

  // One instruction of one warp.
  struct Move {
    // As in analyses/moves.hpp. The last two come only from a watched line.
    enum Kind : std::uint8_t { read, write, atomic, shuffle, barrier, test, arrival };

    Kind kind = read;
    unsigned warp = 0;
    std::uint32_t lanes = 0;  // One bit each.
    unsigned phase = 0;       // How many barriers the block has passed.
    std::uint64_t turn = 0;   // Which visit of the warp to the watched line, from 1.
    unsigned instruction = 0;
    std::size_t place = 0;
    std::optional<std::size_t> array;  // A wild address has none.
    unsigned element_bytes = 0;
    unsigned elements = 1;  // For each lane: more for a vector.
    bool refused = false;   // Out of bounds, or the like.
    unsigned conflicts = 0;
    // For each active lane: the index of its first element, or the lane that its shuffle reads.
    std::vector<std::int64_t> indices;
    // For each active lane, unless refused: what it reads, writes, offers a shuffle or compares.
    std::vector<std::string> values;
  };

  struct Block {
    std::string kernel;
    std::size_t launch = 0;  // From 1.
    std::string name;        // "block (2, 5)"
    std::uint64_t index = 0;
    std::uint64_t blocks = 0;  // In its grid.
    unsigned threads = 0;
    std::optional<unsigned> thread;  // The watched one.
    std::vector<Array> arrays;
    std::vector<Location> places;  // Line 0 for code that is not the user's.
    std::vector<Move> moves;
    std::vector<std::uint64_t> turns;  // How often each warp came to the watched line.
    bool cut = false;                  // It made more moves than were kept.
    bool faulty = false;
    bool endless = false;
  };

  struct Race {
    struct Side {
      std::string thread;  // "thread 16"
      std::string block;
      unsigned warp = 0;
      Location place;  // Its label is the verb.
    };
    Array array;
    std::uint64_t index = 0;
    std::array<Side, 2> sides;
  };

  std::vector<Block> blocks;
  std::vector<Race> races;
  bool line_has_code = false;
  bool lines_cut = false;  // Later launches came without the counters of their lines.
};

// For the runtime's start_recording().
nlohmann::json to_request(const RecordOptions& options, const Program& program);
// Adds what the runtime's report_recorded() was given.
void read_recorded(const nlohmann::json& entry, const Program& program, Recording& recording);

// The runtime knows a buffer only by where it was allocated. That line usually has its name.
std::optional<std::string> buffer_allocated_by(const std::string& line);

}  // namespace lab::judge
