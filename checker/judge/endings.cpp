#include "judge/endings.hpp"

#include <fmt/format.h>

#include <csignal>
#include <cstring>

namespace lab::judge {
namespace {

Finding bad_address(const Crash& crash) {
  if (crash.buffer && crash.freed)
    return {"invalid-pointer", "use after free on the host",
            "Host code uses a buffer that has been freed.",
            "Free a buffer only after its last use."};
  if (crash.buffer)
    return {
        "invalid-pointer", "device memory used on the host",
        fmt::format("Host code reads or writes {}, which is in the GPU's memory.",
                    crash.buffer->empty() ? "a buffer" : "`" + *crash.buffer + "`"),
        "Only a kernel can follow a device pointer. From the host, use cudaMemcpy or cudaMemset."};
  if (crash.null)
    return {"crash", "a crash on the host", "Host code follows a null pointer.",
            "Check that the pointer was set before this line."};
  return {"crash", "a crash on the host",
          "Host code touches memory that is not its own (a segmentation fault).",
          "Look for an index past the end of a host array, a huge local array, or recursion that "
          "never ends."};
}

Finding signalled(int signal, const Crash& crash) {
  if (signal == SIGSEGV || signal == SIGBUS) return bad_address(crash);
  if (signal == SIGFPE)
    return {"crash", "a crash on the host", "Host code divides an integer by zero.",
            "Check the divisor, above all when the input is empty."};
  if (signal == SIGABRT)
    return {"crash", "the program aborted",
            "Host code aborts, as after a failed assert or an exception that nothing catches.",
            "What it printed may say why."};
  return {"crash", "a crash on the host",
          fmt::format("The program is ended by signal {} ({}).", signal, strsignal(signal)),
          "A function that should return a value, and does not, can cause this."};
}

Finding cause_of(const support::Ending& ending, const Crash& crash) {
  const bool growing = crash.stopped_for == "growth";
  if (ending.why == support::Ending::memory || crash.stopped_for == "memory" || growing)
    return {"memory", "too much memory",
            growing
                ? "The code is still taking more memory at the lab's limit on time, and is stopped."
                : "The program passes the lab's limit on memory, and is stopped.",
            "Look for a loop that allocates and never ends, or a size that is far too large."};
  if (ending.why == support::Ending::time || crash.stopped_for == "time")
    return {"timeout",
            crash.stopped_for.empty() ? "code that never ends" : "host code that never ends",
            "The code is still running at the lab's limit on time, and is stopped.",
            "Check that each turn of the loop brings it closer to its end."};
  if (ending.why == support::Ending::output)
    return {
        "output", "a flood of output",
        "The code prints many megabytes in one call, and is stopped.",
        "Look for a loop that prints and never ends. In a kernel, every thread runs printf: put "
        "it under `if (blockIdx.x == 0 && threadIdx.x == 0)`."};
  if (ending.why == support::Ending::disk ||
      (ending.why == support::Ending::signalled && ending.code == SIGXFSZ))
    return {"output", "too much written to files",
            "The code passes the lab's limit on files, and is stopped.",
            "An answer needs no files."};
  if (ending.why == support::Ending::signalled) return signalled(ending.code, crash);
  return {"crash", "the program exited",
          fmt::format("The code ends the whole program, with exit status {}, instead of returning.",
                      ending.code),
          "Look for a call to exit(), perhaps in a macro that checks for errors."};
}

}  // namespace

Finding interference() {
  return {"crash", "interference with the lab",
          "The code writes into the channel between the lab and its worker.",
          "Use no file descriptor that you did not open."};
}

Finding explain(const support::Ending& ending, const Crash& crash) {
  Finding finding = cause_of(ending, crash);
  finding.locations = crash.locations;
  return finding;
}

}  // namespace lab::judge
