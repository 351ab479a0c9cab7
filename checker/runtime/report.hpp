// All that the judge knows of the runtime: what it reports, and how it is told what to do.
//
// The report is one JSON object a line, written as things happen, so that it survives a program
// that exits or crashes. Each has a single key:
//
//   finding      {kind, title, message, advice, sites}
//   diagnostic   {id, advice, arguments, sites, element?}
//   launch       {kernel, blocks, threads, sampled, estimated_us, simulation_seconds, counters,
//                 lines: [{site, counters}], site, library_site?}
//   unsupported  {what, site}; the process then exits with `unsupported_status`
//   limit        {what, advice, site}; likewise
//   range        {name, start_us, end_us, closed, site}, from NVTX
//   event        {kind, name, start_us, end_us, site}, on a timeline. A "call" has {error,
//                injected}; a "kernel" or other "work" has {stream, bytes, queued_us, awaited_us,
//                engine, pageable}
//   recorded     what recorder.hpp says
//   crash        {signal, stopped_for?, buffer?, null, site}; the process then dies
//
// A site is {label?, lines?: [[file, line]], addresses?: [offset in the program]}, innermost first.
#pragma once

namespace lab::runtime {

inline constexpr const char* report_variable = "KERNEL_LAB_REPORT_FD";
// Set for a whole program: {steps_without_progress, steps_in_a_launch, memory_bytes, record?}.
inline constexpr const char* program_variable = "KERNEL_LAB_PROGRAM";
inline constexpr int unsupported_status = 3;

// labControl takes a JSON request and returns the reply, which lasts until the next call.
//
//   {"name": NAME, "address": A}    names a buffer in findings; with element_bytes, or 0
//   {"forget": A}                   makes a buffer count as uninitialised again
//   {"sample": true}                from now on, a large grid runs only some of its blocks
//   {"fill": A, "word": W}          sets every word of a buffer, when sampling
//   {"repeat": A, "period": BYTES}  fills a buffer with its first bytes, or with zeros, likewise
//   {"begin": OPTIONS}              before the learner's function is called, with: inputs: [A],
//                                   lines, timeline, record?, contrary, overtaking, in_time_order,
//                                   hurried, magnify, scramble_host_reads,
//                                   injection: [call, error, later error], simulated_clock,
//                                   wall_clock_step_us, steps_without_progress, steps, operations,
//                                   host_seconds, memory_bytes, outputs?: [A] for a survey,
//                                   sampling?: {steps, cheap_steps, blocks, skips_shared,
//                                   largest_transfer}
//   {"end": true}                   waits for all work, and replies with: estimated_us, abandoned,
//                                   waited, failed,
//                                   host_read_bytes, host_read_site?, freed?: {name, site},
//                                   buffers: {NAME: USE} for the inputs, kept: [{bytes, site}],
//                                   reach: {NAME: REACH} and missed_results, from the survey
inline constexpr const char* control_symbol = "labControl";
using Control = const char*(const char* request);

// Reads the simulated wall clock, or the steady one. False if the real one is to be read.
inline constexpr const char* clock_symbol = "labClock";
using Clock = bool(bool wall, long long* nanoseconds);

}  // namespace lab::runtime
