#pragma once

#include "debugger/session.hpp"
#include "report/terminal.hpp"

namespace lab::debugger {

// Takes commands from standard input until it ends. Returns the lab's exit status.
int debug_in_terminal(Subject subject, const report::Style& style);

}  // namespace lab::debugger
