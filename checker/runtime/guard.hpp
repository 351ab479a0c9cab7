// Says where the program's host code was when it crashed, hung or ate all the memory.
#pragma once

#include <cstddef>

#include "simulator/memory.hpp"

namespace lab::runtime::guard {

// `excuse` is asked first about a bad address. It may open the page, and let the program go on.
using Excuse = bool (*)(sim::Address address, const sim::HostStack& where);
void catch_crashes(sim::Memory& memory, Excuse excuse);

// Stops the calling thread if it passes either limit. Time in the simulator does not count.
void watch(double host_seconds, std::size_t memory_bytes);
void stop_watching();
void set_reporting(bool reporting);  // Nor is the wait for the judge to read a report.
void set_simulating(bool simulating);

}  // namespace lab::runtime::guard
