// How long warps would take if each had the card to itself, by the assembler's own schedule.
#pragma once

#include <span>
#include <vector>

#include "protocol/card_model.hpp"
#include "simulator/launch.hpp"
#include "timing/machine_code.hpp"

namespace lab::timing {

// What every load from beyond the multiprocessor costs on a warp's own clock.
inline constexpr double nominal_latency = 400;

struct Stall {
  std::uint32_t at;     // The instruction that waits,
  std::uint32_t cause;  // and the one whose result it waits for.
  double cycles;        // Of all warps together.
};

// By instruction: the cycles until the next may start, and until its result is there.
struct Schedule {
  std::vector<double> delays;
  std::vector<double> latencies;
};

// Before it is known what the accesses hit.
Schedule usual_schedule(const MachineCode& code, const protocol::CardModel& card, double warps);
// `counts` are by block.
std::vector<Stall> find_stalls(const MachineCode& code, std::span<const double> counts,
                               const Schedule& schedule);
// What each op adds to a warp's own clock, by that schedule.
const std::vector<sim::Cycles>& nominal_cycles(const sim::Program& program,
                                               const protocol::CardModel& card);

}  // namespace lab::timing
