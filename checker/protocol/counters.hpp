#pragma once

#include <array>
#include <string_view>

// docs/simulator.md says what each one counts.
#define LAB_COUNTERS(X)       \
  X(warp_instructions)        \
  X(machine_instructions)     \
  X(barriers)                 \
  X(repeated_barriers)        \
  X(shuffles)                 \
  X(load_rounds)              \
  X(global_load_requests)     \
  X(global_load_sectors)      \
  X(global_store_requests)    \
  X(global_store_sectors)     \
  X(global_lines)             \
  X(global_store_lines)       \
  X(global_atomic_lines)      \
  X(distinct_sectors)         \
  X(global_atomic_requests)   \
  X(global_atomics)           \
  X(shared_atomics)           \
  X(shared_passes)            \
  X(shared_load_conflicts)    \
  X(shared_store_conflicts)   \
  X(shared_atomic_conflicts)  \
  X(idle_lanes)               \
  X(lone_words)               \
  X(divergent_branches)       \
  X(constant_loads)           \
  X(constant_passes)          \
  X(local_loads)              \
  X(local_stores)             \
  X(shared_loads)             \
  X(shared_stores)            \
  X(shared_bytes)             \
  X(matrix_instructions)      \
  X(matrix_multiply_adds)     \
  X(overlapped_multiply_adds) \
  X(async_copy_bytes)         \
  X(bulk_copy_bytes)          \
  X(mbarrier_waits)

namespace lab::protocol {

#define LAB_NAME(name) std::string_view{#name},
inline constexpr std::array counter_names{LAB_COUNTERS(LAB_NAME)};
#undef LAB_NAME

struct Counts {
#define LAB_FIELD(name) double name = 0;
  LAB_COUNTERS(LAB_FIELD)
#undef LAB_FIELD

  struct Field {
    std::string_view name;
    double Counts::* value;
  };
#define LAB_FIELD(name) Field{#name, &Counts::name},
  static constexpr auto fields() { return std::array{LAB_COUNTERS(LAB_FIELD)}; }
#undef LAB_FIELD
};

}  // namespace lab::protocol
