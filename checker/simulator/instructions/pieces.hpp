// The accesses of asynchronous work, which go in pieces of up to 16 bytes.
#pragma once

#include "simulator/instructions/addressing.hpp"

namespace lab::sim {

// Adds an op that stands for such accesses, at this address.
void add_async_access(Decoder& decoder, Op::Kind kind, ptx::Space space, Reg address,
                      unsigned bytes, bool async_proxy);

// A copy's op follows three of those.
struct CopyAccesses {
  static void add(Decoder& decoder, std::array<ptx::Space, 2> to_from, std::array<Reg, 2> addresses,
                  unsigned bytes, bool async_proxy, Op::Kind store);

  explicit CopyAccesses(const Op& copy)
      : load((&copy)[-3]), load_byte((&copy)[-2]), store((&copy)[-1]) {}

  const Op& load;
  const Op& load_byte;  // For a piece that is only partly there.
  const Op& store;
};

struct Location {
  Region* region = nullptr;  // None if the address is bad, which has then been reported.
  std::size_t offset = 0;

  Address address() const { return region->base + offset; }
};
Location locate(Warp& warp, const Op& access, unsigned lane, Address address);

void announce(Warp& warp, const Op& access, const Region& region, Mask lanes, const Lanes& offsets,
              const AsyncAccess& async, const std::byte* stored = nullptr);

// Ends the launch if there is none. `op` says which space the address is in.
Mbarrier& find_mbarrier(Warp& warp, const Op& op, unsigned lane, Address address);
Mbarrier& mbarrier_at(Warp& warp, const Op& op, unsigned lane, Location where);
void count_on(Mbarrier& barrier, Warp& warp, unsigned lane, const SharedWork& work);

// Ends the launch if mapa made this shared address, for a block that is not in the cluster.
void check_rank(Warp& warp, const Op& op, unsigned lane, Address address);

[[noreturn]] void stop_for(Warp& warp, const Misuse& misuse, Outcome outcome);

}  // namespace lab::sim
