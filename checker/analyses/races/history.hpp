// The accesses to each word of a region that a later one may yet race with.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "analyses/races/vector_clock.hpp"
#include "simulator/observer.hpp"

namespace lab::analyses {

// Lanes of one warp, at one instruction.
struct Record {
  Time time;
  std::uint32_t block;
  std::uint32_t pc : 26;
  std::uint32_t warp : 5;
  std::uint32_t same_value : 1;  // It stored what an unordered store had stored already.
  sim::Mask lanes;

  bool same_instruction(const Record& other) const {
    return same_warp(other) && time == other.time && pc == other.pc;
  }
  bool same_warp(const Record& other) const { return block == other.block && warp == other.warp; }
};

// Its records are in order of time. More than two move out to the page.
struct Cell {
  std::array<Record, 2> own;
  std::uint32_t classes;  // At least those of its records.
  std::uint16_t size;
  std::uint16_t spill;  // From 1.

  void start_over(const Record& record, std::uint32_t class_bit) {
    own[0] = record;
    classes = class_bit;
    size = 1;
  }
};

// A page keeps a cell for each word, or for each byte once something narrower has touched it.
// Most pages of global memory are used a whole warp at a time, each word by one thread or only for
// reading, and need only a list of that.
class Page {
 public:
  static constexpr std::size_t bytes = 4096;
  static constexpr std::size_t longest_list = 160;

  struct WarpAccess {
    Record record;
    std::uint16_t offset;
    std::uint8_t bytes_each;
    std::uint8_t count;  // Its record's lanes follow each other.
    bool writes;
    bool read_only;

    std::size_t end() const { return offset + std::size_t{bytes_each} * count; }
  };

  std::uint64_t launch = 0;
  unsigned cell_bits = 2;
  bool written = false;
  std::uint64_t listed_parts = 0;  // A bit for each 64th that the list touches.
  std::vector<WarpAccess> list;
  std::vector<Cell> cells;

  std::span<Record> records(Cell& cell) {
    return {cell.size <= cell.own.size() ? cell.own.data() : spills_[cell.spill - 1].data(),
            cell.size};
  }

  void keep_first(Cell& cell, std::size_t count) {
    if (count <= cell.own.size() && cell.size > cell.own.size())
      std::copy_n(records(cell).begin(), count, cell.own.begin());
    cell.size = std::uint16_t(count);
  }

  void add(Cell& cell, const Record& record) {
    if (cell.size < cell.own.size()) {
      cell.own[cell.size++] = record;
      return;
    }
    if (cell.spill == 0) {
      spills_.emplace_back();
      cell.spill = std::uint16_t(spills_.size());
    }
    std::vector<Record>& spill = spills_[cell.spill - 1];
    if (cell.size == cell.own.size()) spill.assign(cell.own.begin(), cell.own.end());
    spill.resize(cell.size++);
    spill.push_back(record);
  }

  void split_into_bytes() {
    std::vector<Cell> finer(cells.size() * 4);
    for (std::size_t i = 0; i < finer.size(); ++i) {
      finer[i].classes = cells[i / 4].classes;
      for (const Record& record : records(cells[i / 4])) add(finer[i], record);
    }
    cells = std::move(finer);
    cell_bits = 0;
  }

 private:
  std::vector<std::vector<Record>> spills_;
};

// Reads of shared memory since the last barrier. Mostly no write comes near them before the next,
// so they go into cells only when one does. The array is taken in 64 parts, a bit for each.
struct DeferredReads {
  static constexpr std::size_t most = 16'384;

  struct Read {
    Read() {}  // NOLINT(modernize-use-equals-default): that would clear it, which takes as long as
               // filling it.
    Record record;
    std::array<std::uint32_t, sim::warp_size> offsets;
  };

  std::uint64_t launch = 0;
  Time since = 0;
  std::uint64_t parts_read = 0;
  std::uint64_t parts_written = 0;
  std::vector<Read> reads;
};

class History {
 public:
  bool ignored = false;
  std::uint64_t judged_in = 0;  // The launch that the next is about.
  bool may_be_written = false;
  DeferredReads deferred;

  // The page for an offset, emptied if it was last used by an earlier launch.
  Page& page(std::size_t offset, std::uint64_t launch) {
    const std::size_t index = offset / Page::bytes;
    if (index / group_pages >= groups_.size()) groups_.resize(index / group_pages + 1);
    std::unique_ptr<Group>& group = groups_[index / group_pages];
    if (!group) group = std::make_unique<Group>();
    Page& page = (*group)[index % group_pages];
    if (page.launch != launch) (page = {}).launch = launch;
    return page;
  }

 private:
  static constexpr std::size_t group_pages = 64;
  using Group = std::array<Page, group_pages>;
  std::vector<std::unique_ptr<Group>> groups_;
};

}  // namespace lab::analyses
