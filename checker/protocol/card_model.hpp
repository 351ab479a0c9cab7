// How fast a card is, in the terms of the estimate. timing/calibration/ measures each figure, and
// docs/performance.md says where an H100's come from. Unless a name says otherwise, times are in
// cycles.
#pragma once

#include <string>

#include "protocol/card.hpp"
#include "protocol/fields.hpp"

// clang-format off
#define LAB_CARD_FIGURES(X)                                                                        \
  X(multiprocessors, card::multiprocessors)                                                        \
  X(clock_mhz, card::clock_khz / 1e3)                                                              \
  X(threads_per_multiprocessor, card::threads_per_multiprocessor)                                  \
  X(blocks_per_multiprocessor, card::blocks_per_multiprocessor)                                    \
  X(shared_per_multiprocessor, card::shared_per_multiprocessor)                                    \
  X(launch_us, 3.04)                                                                               \
  X(block_start, 157)               /* Between two blocks on a multiprocessor, */                  \
  X(block_turnaround, 301)          /* and from one's end until the next takes its place. */       \
  X(l1_latency, 40.6)                                                                              \
  X(l2_latency, 284)                                                                               \
  X(memory_latency, 687)                                                                           \
  X(latency_spread, 0.118)          /* The slowest of twice as many loads is this much later. */   \
  X(atomic_latency, 400)                                                                           \
  X(shared_latency, 23.1)                                                                          \
  X(constant_latency, 28.2)                                                                        \
  X(shuffle_latency, 24.1)                                                                         \
  X(special_latency, 17.1)                                                                         \
  X(barrier_latency, 12.7)                                                                         \
  X(barrier_per_warp, 2.01)                                                                        \
  X(fence_latency, 671)                                                                            \
  X(store_fence_latency, 674)                                                                      \
  X(flag_latency, 511)              /* From one block's write until another has read it. */        \
  X(lock_per_rival, 3.18)           /* Added to that by each thread that waits for a lock, */      \
  X(retry_per_rival, 0.543)         /* or that retries a compare-and-swap. */                      \
  X(memory_bytes_per_cycle, 1629)                                                                  \
  X(copy_bytes_per_cycle, 1550)     /* With as many writes as reads. */                            \
  X(memory_lines_per_cycle, 16.6)   /* That lie far apart. */                                      \
  X(memory_patches_per_cycle, 7.03) /* Such lines, of which a store writes part of a sector. */    \
  X(l2_bytes, 39.3e6)               /* That stay, of an array that is read in order, */            \
  X(l2_scattered_bytes, 26.9e6)     /* and of one that is read from everywhere. */                 \
  X(l2_read_sectors_per_cycle, 119)                                                                \
  X(l2_packets_per_cycle, 66.7)     /* A request is one, and so is each sector that it writes. */  \
  X(l2_local_packets_per_cycle, 55.4)                                                              \
  X(l2_atomic_sectors_per_cycle, 51.6)                                                             \
  X(port_read_sector, 0.644)        /* Between one multiprocessor and the L2 cache. */             \
  X(port_write_sector, 1)                                                                          \
  X(atomic_sector, 1.45)            /* At one slice of the L2 cache, */                            \
  X(float_atomic_sector, 3.48)      /* and at one sector. */                                       \
  X(l1_line, 0.318)                 /* From here on, for a warp on a multiprocessor. */            \
  X(shared_pass, 1)                                                                                \
  X(shared_retry, 3.01)             /* An atomic that is a loop, as a float's is. */               \
  X(shuffle, 1)                                                                                    \
  X(constant_address, 2)                                                                           \
  X(constant_miss, 184)             /* In a table of over 2 KB: for each line read in order, */    \
  X(constant_scattered_miss, 25.5)  /* and for each lane that reads at random. */                  \
  X(fp32, 0.26)                                                                                    \
  X(register_conflict, 0.122)                                                                      \
  X(integer, 0.508)                                                                                \
  X(multiply, 0.504)                                                                               \
  X(fp64, 0.504)                                                                                   \
  X(special, 2)                                                                                    \
  X(mma_products_per_cycle, 1233)   /* Of halves, */                                               \
  X(wgmma_products_per_cycle, 1851)                                                                \
  X(tf32_products_per_cycle, 461)                                                                  \
  X(fp64_products_per_cycle, 63.6)                                                                 \
  X(pinned_bytes_per_us, 47200)                                                                    \
  X(pageable_bytes_per_us, 7670)                                                                   \
  X(both_ways_slowdown, 1.62)
// clang-format on

namespace lab::protocol {

struct CardModel {
  std::string name = "H100";
#define LAB_FIGURE(figure, value) double figure = (value);
  LAB_CARD_FIGURES(LAB_FIGURE)
#undef LAB_FIGURE

#define LAB_FIGURE(figure, value) figure,
#define LAB_EXPANDED(...) LAB_FIELDS(__VA_ARGS__)
  LAB_EXPANDED(LAB_CARD_FIGURES(LAB_FIGURE) name)
#undef LAB_EXPANDED
#undef LAB_FIGURE
};

}  // namespace lab::protocol
