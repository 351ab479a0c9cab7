// Says where the program's host code was when it crashed, hung or ate all the memory.
#pragma once

#include <cstddef>
#include <string>

#include "simulator/memory.hpp"

namespace lab::runtime::guard {

// `handler` is asked first about a bad address. It may open the page, and let the program go on.
using FaultHandler = bool (*)(sim::Address address, const sim::HostStack& where);
void catch_crashes(sim::Memory& memory, FaultHandler handler);

// Stops the calling thread if it passes either limit.
void watch(double host_seconds, std::size_t memory_bytes);
void stop_watching();
// Between these, the time is the lab's own. They may be nested.
void stop_clock();
void restart_clock();

void set_last_words(std::string lines);  // Of the report, to be written only before a crash.

}  // namespace lab::runtime::guard
