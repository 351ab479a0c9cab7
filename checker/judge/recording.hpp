// Names the places and arrays of what the simulator recorded.
#pragma once

#include "judge/array_names.hpp"
#include "judge/verdict.hpp"
#include "protocol/recording.hpp"
#include "toolchain/program.hpp"

namespace lab::judge {

using protocol::Recording;
using protocol::RecordOptions;
using toolchain::Function;
using toolchain::Program;

RecordOptions staged(RecordOptions options);  // With the file's name as the compiler knew it.

// Throws std::out_of_range for a block that the simulator cannot have sent.
Recording::Block located(Recording::Block block, const Program& program);
Recording::Race located(Recording::Race race, const Program& program);

}  // namespace lab::judge
