// Work that goes on after its instruction, and what threads wait on for it. It ends as late as the
// manual allows: when a wait can succeed in no other way.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "simulator/memory.hpp"
#include "simulator/op.hpp"

namespace lab::sim {

struct Machine;
struct Mbarrier;

// An mbarrier, a cluster's barrier, or a warpgroup, whose phases are its wgmmas.
struct Phased {
  std::int64_t phase = 0;  // The one that is not yet complete.
  ShadowState shadow;
};

// One warp's cp.async, one thread's bulk copy to one block, or one warp's share of a wgmma.
struct AsyncWork {
  enum Kind : std::uint8_t { copy, bulk_copy, product };
  static constexpr unsigned piece_bytes = 16;

  struct Write {
    std::size_t offset;
    std::uint8_t bytes;
    std::uint8_t lane;
    std::array<std::byte, piece_bytes> data;
  };

  void write(Mask finishing);  // Puts these lanes' bytes in place.

  Kind kind;
  const Op* op;
  const Warp* warp;
  Mask unfinished;
  Mask reading = unfinished;                     // Lanes that may still read their source.
  std::array<std::uint32_t, warp_size> group{};  // How many each lane had committed before.
  Mbarrier* barrier = nullptr;                   // That counts it,
  std::int64_t issued_in = 0;                    // and its phase at the time.
  std::size_t bytes = 0;

  Region* to = nullptr;
  std::vector<Write> writes = {};
  Update update = Update::none;  // For a reduction,
  ptx::Type type = {};           // with its elements' type.
  ShadowState shadow = {};
};
using SharedWork = std::shared_ptr<AsyncWork>;

// What a warp has started, and must wait for by groups.
class AsyncGroups {
 public:
  void add(const SharedWork& work);
  void commit(Mask lanes);
  // Finishes all but each lane's newest groups; or with `only_reads`, their reading.
  void wait(Warp& warp, Mask lanes, unsigned newest, bool only_reads);
  const std::array<std::uint32_t, warp_size>& committed() const { return committed_; }
  const std::vector<SharedWork>& unfinished() const { return unfinished_; }

 private:
  std::array<std::uint32_t, warp_size> committed_{};
  std::vector<SharedWork> unfinished_;
};

struct Mbarrier : Phased {
  static constexpr std::int64_t most_count = (1 << 20) - 1;

  // What happens when some work ends: a bulk copy counts its bytes, and cp.async's lanes arrive.
  struct Due {
    std::vector<SharedWork> work;
    Mask lanes;
    unsigned arrivals;
    std::size_t bytes;
  };

  void settle(Machine& machine);  // Ends such work, if the phase lacks nothing else.
  void update();                  // Begins the next phase, if this one is complete.
  std::int64_t missing_arrivals() const;

  const Region* region = nullptr;
  std::size_t offset = 0;
  std::int64_t count = 0;
  std::int64_t pending = 0;
  std::int64_t awaited = -1;        // The last phase that some thread has seen complete.
  std::int64_t bytes_expected = 0;  // In this phase,
  std::int64_t bytes_brought = 0;
  std::int64_t bytes_before = 0;  // and in the last.
  std::deque<Due> due;

  // For explaining. These are the latest of each.
  const Op* initialized_by = nullptr;
  const Op* expected_by = nullptr;
  const Op* arrived_by = nullptr;
  const Op* brought_by = nullptr;
};

struct Warpgroup : Phased {
  static constexpr unsigned warps = 4;
  std::array<std::int64_t, warps> issued{};  // wgmmas, by each warp.
};

struct WarpAsync {
  std::array<AsyncGroups, 2> copies;        // By AsyncWork::Kind.
  std::deque<std::int64_t> product_groups;  // Of each that is committed: the wgmmas up to its end.
  bool has_product_fence = false;
  Mask at_cluster_barrier = 0;  // Arrived in its current phase.
  unsigned registers = 0;       // If setmaxnreg has changed them.
};

}  // namespace lab::sim
