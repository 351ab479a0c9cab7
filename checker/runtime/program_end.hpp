#pragma once

namespace lab::runtime {

// Runs the work that is left, and reports what only the end shows.
void end_program(int status);

}  // namespace lab::runtime
