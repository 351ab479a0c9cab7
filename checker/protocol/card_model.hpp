// How fast a card is, in the terms of the estimate. timing/calibrate.cu measures each figure, and
// these are what it found on an H100 SXM. Unless a name says otherwise, times are in cycles.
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
  X(launch_us, 2.72)                                                                               \
  X(block_start, 157)             /* Between two blocks on a multiprocessor, */                    \
  X(block_turnaround, 286)        /* and from one's end until the next takes its place. */         \
  X(l1_latency, 35)                                                                                \
  X(l2_latency, 282)                                                                               \
  X(memory_latency, 660)                                                                           \
  X(latency_spread, 0.06)         /* The slowest of twice as many loads is this much later. */     \
  X(atomic_latency, 390)                                                                           \
  X(shared_latency, 24)                                                                            \
  X(constant_latency, 30)                                                                          \
  X(shuffle_latency, 25)                                                                           \
  X(special_latency, 17)                                                                           \
  X(barrier_latency, 13)                                                                           \
  X(barrier_per_warp, 2)                                                                           \
  X(fence_latency, 267)                                                                            \
  X(store_fence_latency, 597)                                                                      \
  X(flag_latency, 550)            /* From one block's write until another has read it. */          \
  X(lock_per_rival, 3.7)          /* Added to that by each thread that waits for a lock, */        \
  X(retry_per_rival, 0.5)         /* or that retries a compare-and-swap. */                        \
  X(memory_bytes_per_cycle, 2340)                                                                  \
  X(copy_bytes_per_cycle, 2186)   /* With as many writes as reads. */                              \
  X(memory_lines_per_cycle, 20)   /* That lie far apart. */                                        \
  X(memory_patches_per_cycle, 8.3) /* Such lines, of which a store writes part of a sector. */     \
  X(l2_bytes, 46e6)               /* That stay, of an array that is read in order, */              \
  X(l2_scattered_bytes, 32e6)     /* and of one that is read from everywhere. */                   \
  X(l2_read_sectors_per_cycle, 135)                                                                \
  X(l2_packets_per_cycle, 78)     /* A request is one, and so is each sector that it writes. */    \
  X(l2_local_packets_per_cycle, 60)                                                                \
  X(l2_atomic_sectors_per_cycle, 58)                                                               \
  X(port_read_sector, 0.52)       /* Between one multiprocessor and the L2 cache. */               \
  X(port_write_sector, 1)                                                                          \
  X(atomic_sector, 1.45)          /* At one slice of the L2 cache, */                              \
  X(float_atomic_sector, 3.48)    /* and at one sector. */                                         \
  X(l1_line, 0.33)                /* From here on, for a warp on a multiprocessor. */              \
  X(shared_pass, 1)                                                                                \
  X(shared_retry, 3.2)            /* An atomic that is a loop, as a float's is. */                 \
  X(shuffle, 1.3)                                                                                  \
  X(constant_address, 2)                                                                           \
  X(constant_miss, 150)           /* In a table of over 2 KB: for each line read in order, */      \
  X(constant_scattered_miss, 10)  /* and for each lane that reads at random. */                    \
  X(fp32, 0.26)                                                                                    \
  X(integer, 0.51)                                                                                 \
  X(multiply, 0.51)                                                                                \
  X(fp64, 0.51)                                                                                    \
  X(special, 2)                                                                                    \
  X(mma_products_per_cycle, 1192) /* Of halves, */                                                 \
  X(wgmma_products_per_cycle, 2000)                                                                \
  X(tf32_products_per_cycle, 429)                                                                  \
  X(fp64_products_per_cycle, 63)                                                                   \
  X(pinned_bytes_per_us, 50e3)                                                                     \
  X(pageable_bytes_per_us, 10e3)                                                                   \
  X(both_ways_slowdown, 1.55)
// clang-format on

namespace lab::protocol {

struct CardModel {
  std::string name = "H100";
#define LAB_FIGURE(figure, value) double figure = (value);
  LAB_CARD_FIGURES(LAB_FIGURE)
#undef LAB_FIGURE

#define LAB_FIGURE(figure, value) , figure
#define LAB_EXPANDED(...) LAB_FIELDS(__VA_ARGS__)
  LAB_EXPANDED(name LAB_CARD_FIGURES(LAB_FIGURE))
#undef LAB_EXPANDED
#undef LAB_FIGURE
};

}  // namespace lab::protocol
