// What blocks did, step by step. The runtime sends sites, and the lab fills in their locations.
#pragma once

#include <array>
#include <filesystem>

#include "protocol/finding.hpp"
#include "protocol/site.hpp"

namespace lab::protocol {

struct RecordOptions {
  using Position = std::vector<std::uint64_t>;  // A number, or x, y and perhaps z.

  Position block = {};  // If empty, block 0 of each kernel, and any block that has a fault.
  // With a line, only what happens on it is recorded, for the first few launches.
  std::filesystem::path file = {};
  unsigned line = 0;
  Position thread = {};     // If empty, all of them.
  std::uint64_t turns = 0;  // How many visits of each warp are kept.
  LAB_FIELDS(block, file, line, thread, turns)
};

struct Recording {
  struct Array {
    std::string name;
    std::string memory;  // "shared memory"
    std::uint64_t bytes = 0;
    unsigned skew = 0;  // How many bytes past the start of bank 0 it begins.
    Site origin = {};   // Where it was allocated.
    Argument argument = {};
    LAB_FIELDS(name, memory, bytes, skew, origin, argument)
  };

  // One instruction of one warp.
  struct Move {
    // The last four come only from a watched line.
    enum Kind : std::uint8_t { read, write, atomic, shuffle, barrier, test, arrival, uses, sets };

    Kind kind = read;
    unsigned warp = 0;
    std::uint32_t lanes = 0;  // One bit each.
    unsigned phase = 0;       // How many barriers the block has passed.
    std::uint64_t turn = 0;   // Which visit of the warp to the watched line, from 1.
    unsigned instruction = 0;
    std::size_t place = 0;
    std::optional<std::size_t> array = {};  // A wild address has none.
    unsigned element_bytes = 0;
    unsigned elements = 1;  // For each lane: more for a vector.
    bool refused = false;   // Out of bounds, or the like.
    unsigned conflicts = 0;
    // For each active lane: the index of its first element, or the lane that its shuffle reads.
    std::vector<std::int64_t> indices = {};
    // For each active lane, unless refused: what it reads, writes, offers a shuffle or compares.
    std::vector<std::string> values = {};
    // The lane that started the copy engine or a wgmma. `lanes` then only count its pieces.
    std::optional<unsigned> issuer = {};
    std::optional<std::string> variable = {};  // That it uses or sets.
    LAB_FIELDS(variable, issuer, kind, warp, lanes, phase, turn, instruction, place, array,
               element_bytes, elements, refused, conflicts, indices, values)
  };

  struct Block {
    std::string kernel;
    std::size_t launch = 0;  // From 1.
    std::string name;        // "block (2, 5)"
    std::uint64_t index = 0;
    std::uint64_t blocks = 0;  // In its grid.
    unsigned threads = 0;
    std::optional<unsigned> thread = {};  // The watched one.
    std::vector<Array> arrays = {};
    std::vector<Site> sites = {};
    std::vector<Location> places = {};  // One for each site. Line 0 if it is not the user's.
    std::vector<Move> moves = {};
    std::vector<std::uint64_t> turns = {};  // How often each warp came to the watched line.
    bool cut = false;                       // It made more moves than were kept.
    bool faulty = false;
    bool endless = false;
    LAB_MESSAGE("block", kernel, launch, name, index, blocks, threads, thread, arrays, sites, moves,
                turns, cut, faulty, endless)
  };

  struct Race {
    struct Side {
      std::string thread;  // "thread 16"
      std::string block;
      unsigned warp = 0;
      Site site;
      Location place = {};  // Its label is the verb.
      LAB_FIELDS(thread, block, warp, site)
    };
    Array array;
    std::uint64_t index = 0;
    std::array<Side, 2> sides;
    LAB_MESSAGE("race", array, index, sides)
  };

  // Each is sent when it first holds.
  struct State {
    bool line_has_code = false;
    bool lines_cut = false;
    LAB_MESSAGE("recording", line_has_code, lines_cut)
  };

  std::vector<Block> blocks;
  std::vector<Race> races;
  bool line_has_code = false;  // The watched line is part of a kernel that was launched.
  bool lines_cut = false;      // Later launches came without the counters of their lines.
};

}  // namespace lab::protocol
