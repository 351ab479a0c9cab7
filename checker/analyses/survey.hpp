#pragma once

#include <map>
#include <vector>

#include "simulator/observer.hpp"

namespace lab::analyses {

// Records where a sample of blocks reads its inputs and writes its outputs, and whether the blocks
// that it leaves out could have changed what it wrote.
class Survey : public sim::Observer {
 public:
  using Spans = std::vector<std::pair<std::size_t, std::size_t>>;  // [first, last), in bytes.

  // Of the loads of an input, or the stores and atomics of an output.
  struct Reach {
    bool is_input = false;
    std::size_t first = SIZE_MAX;
    std::size_t last = 0;
    double projected_bytes = 0;    // By the whole of each grid. Repeats count.
    std::uint64_t blocks = 0;      // That came here,
    std::uint64_t blocks_run = 0;  // out of this many in the same launches.
    bool copied = false;           // A copy or a memset had a part in it.
    Spans spans;                   // An output's are only those that are sure to be final.
    std::size_t launch_bytes = 0;
    std::uint64_t last_block = 0;
  };

  void watch(const sim::Region& region, bool is_input) { reaches_[&region].is_input = is_input; }
  std::map<const sim::Region*, Reach> finish();  // With the spans in order, and merged.
  // Whether anything read memory that a block left out may have been meant to write.
  bool missed_results() const { return missed_results_; }

  void on_launch(const sim::Launch& launch) override;
  void on_launch_end(const sim::Launch& launch) override;
  void on_block_start(const sim::Block& /*block*/) override { ++block_; }
  void on_access(const sim::Access& access) override;
  void on_transfer(const sim::Transfer& transfer) override;

 private:
  std::map<const sim::Region*, Reach> reaches_;
  std::uint64_t block_ = 0;
  std::uint64_t blocks_before_ = 0;
  bool left_out_blocks_ = false;
  bool missed_results_ = false;
  bool blocks_talk_ = false;  // Those of this launch, by atomics or volatile memory.
};

}  // namespace lab::analyses
