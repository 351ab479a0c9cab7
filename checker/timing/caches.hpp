// The L1 and L2 caches. The simulator runs one warp after another and a card runs them side by
// side, so a sample of the accesses is noted, put in the order of the warps' clocks, and replayed.
#pragma once

#include <span>
#include <unordered_set>
#include <vector>

#include "protocol/card_model.hpp"
#include "timing/lines.hpp"
#include "timing/traffic.hpp"

namespace lab::timing {

struct Touch {
  std::uint64_t time;  // The wave of blocks, and below it the warp's clock.
  std::uint64_t line;
  std::uint32_t op;
  std::uint32_t block;
  std::uint8_t warp;
  std::uint8_t sectors;
  std::uint8_t bytes;
  bool reads : 1;
  bool writes : 1;
  bool is_first : 1;  // Of its request.

  static std::uint64_t time_of(std::uint64_t wave, const sim::Warp& warp);
};

// Set-associative. The least recently used line of a set goes.
class Cache {
 public:
  static constexpr unsigned ways = 16;
  struct Line {
    static constexpr std::uint32_t no_block = UINT32_MAX;
    std::uint64_t tag = 0;
    std::uint64_t filled_at = 0;
    std::uint32_t writer = 0;
    std::uint32_t block = no_block;  // The last to use it.
    std::uint16_t bytes_written = 0;
    std::uint8_t valid = 0;
    std::uint8_t dirty = 0;
  };

  void reset(double lines, unsigned one_in = 1);  // It is given one line of each so many.
  std::size_t lines() const { return lines_.size(); }
  Line* peek(std::uint64_t tag);
  // A line that is not among its set's `depth` latest is fetched anew.
  Line& find(std::uint64_t tag, Line& evicted, unsigned depth = ways);

 private:
  std::size_t set_of(std::uint64_t tag) const;

  std::vector<Line> lines_;
  unsigned one_in_ = 1;
};

// Of one multiprocessor, for one launch.
class L1 {
 public:
  bool is_full() const { return touches_.size() > most_touches; }
  void note(const Touch& touch) { touches_.push_back(touch); }
  void replay(double bytes, std::span<Traffic> traffic);

  unsigned blocks = 0;  // That were noted.

 private:
  static constexpr std::size_t most_touches = 200'000;

  std::vector<Touch> touches_;
  Cache cache_;
};

// It follows one line in 32, and keeps them from one launch to the next.
class L2 {
 public:
  static constexpr unsigned one_in = 32;
  static bool follows(std::uint64_t line) {
    return (line ^ line / one_in * 0x9E3779B97F4A7C15 >> 59) % one_in == 0;
  }

  void reset(const protocol::CardModel& card);
  void start_launch() { ++launch_; }
  void note(const Touch& touch, std::span<Traffic> traffic);
  void replay(std::span<Traffic> traffic);
  void end_launch(std::span<Traffic> traffic);
  void transfer(const sim::Transfer& transfer);

 private:
  Cache::Line& find(const Touch& touch, std::span<Traffic> traffic);

  Cache cache_;
  unsigned scattered_depth_ = Cache::ways;
  std::vector<Touch> touches_;
  std::unordered_set<std::uint64_t> partly_written_;
  std::uint64_t launch_ = 0;
};

}  // namespace lab::timing
