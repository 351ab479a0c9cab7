// Mistakes of host code.
LAB_DIAGNOSTIC(leak, finding, "leak", "memory that is never freed",
  "The program ends without freeing {array}, of {bytes} bytes.",
  "Call {free} after its last use, on every path.")
LAB_DIAGNOSTIC(repeated_leak, finding, "leak", "memory that is never freed",
  "This line allocates {array} {times} times, {bytes} bytes in all, and none is freed.",
  "Call {free} after its last use, on every path.")
