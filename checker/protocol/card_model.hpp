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
  X(launch_us, 2.75)                                                                               \
  X(block_start, 156)               /* Between two blocks on a multiprocessor, */                  \
  X(block_turnaround, 299)          /* and from one's end until the next takes its place. */       \
  X(l1_latency, 40.6)                                                                              \
  X(l2_latency, 285)                                                                               \
  X(memory_latency, 687)                                                                           \
  X(latency_spread, 0.136)          /* The slowest of twice as many loads is this much later. */   \
  X(atomic_latency, 399)                                                                           \
  X(shared_latency, 23)                                                                            \
  X(constant_latency, 28.7)                                                                        \
  X(shuffle_latency, 24)                                                                           \
  X(special_latency, 17)                                                                           \
  X(barrier_latency, 12.6)                                                                         \
  X(barrier_per_warp, 2)                                                                           \
  X(fence_latency, 266)                                                                            \
  X(store_fence_latency, 393)                                                                      \
  X(flag_latency, 512)              /* From one block's write until another has read it. */        \
  X(lock_per_rival, 3.19)           /* Added to that by each thread that waits for a lock, */      \
  X(retry_per_rival, 0.529)         /* or that retries a compare-and-swap. */                      \
  X(memory_bytes_per_cycle, 1600)                                                                  \
  X(copy_bytes_per_cycle, 1540)     /* With as many writes as reads. */                            \
  X(memory_lines_per_cycle, 15.1)   /* That lie far apart. */                                      \
  X(memory_patches_per_cycle, 5.73) /* Such lines, of which a store writes part of a sector. */    \
  X(l2_bytes, 38.5e6)               /* That stay, of an array that is read in order, */            \
  X(l2_scattered_bytes, 29.6e6)     /* and of one that is read from everywhere. */                 \
  X(l2_read_sectors_per_cycle, 115)                                                                \
  X(l2_packets_per_cycle, 65.4)     /* A request is one, and so is each sector that it writes. */  \
  X(l2_local_packets_per_cycle, 54.4)                                                              \
  X(l2_atomic_sectors_per_cycle, 49.6)                                                             \
  X(port_read_sector, 0.646)        /* Between one multiprocessor and the L2 cache. */             \
  X(port_write_sector, 0.994)                                                                      \
  X(atomic_sector, 1.44)            /* At one slice of the L2 cache, */                            \
  X(float_atomic_sector, 3.45)      /* and at one sector. */                                       \
  X(l1_line, 0.321)                 /* From here on, for a warp on a multiprocessor. */            \
  X(shared_pass, 0.998)                                                                            \
  X(shared_retry, 2.99)             /* An atomic that is a loop, as a float's is. */               \
  X(shuffle, 0.997)                                                                                \
  X(constant_address, 1.99)                                                                        \
  X(constant_miss, 179)             /* In a table of over 2 KB: for each line read in order, */    \
  X(constant_scattered_miss, 25.3)  /* and for each lane that reads at random. */                  \
  X(fp32, 0.258)                                                                                   \
  X(register_conflict, 0.122)                                                                      \
  X(integer, 0.505)                                                                                \
  X(multiply, 0.5)                                                                                 \
  X(fp64, 0.501)                                                                                   \
  X(special, 1.99)                                                                                 \
  X(mma_products_per_cycle, 1229)   /* Of halves, */                                               \
  X(wgmma_products_per_cycle, 1861)                                                                \
  X(tf32_products_per_cycle, 462)                                                                  \
  X(fp64_products_per_cycle, 64.3)                                                                 \
  X(pinned_bytes_per_us, 50000)                                                                    \
  X(pageable_bytes_per_us, 10000)                                                                  \
  X(both_ways_slowdown, 1.4)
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
