// Mistakes of host code.
LAB_DIAGNOSTIC(leak, finding, "leak", "memory that is never freed",
  "The program ends without freeing {array}, of {bytes} bytes.",
  "Call {free} after its last use, on every path.")
