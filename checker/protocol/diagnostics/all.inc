// The words of every diagnostic. Define the macros that are wanted, then include this.
//
//   LAB_DIAGNOSTIC(id, severity, kind, title, message, usual advice)
//   LAB_ADVICE(id, text)
//
// A `finding` fails the program and a `note` does not. A lesson shows a `clue` as a note, but only
// for a wrong answer. {name} stands for an argument. An id is part of the JSON: never change one.
#ifndef LAB_DIAGNOSTIC
#define LAB_DIAGNOSTIC(...)
#endif
#ifndef LAB_ADVICE
#define LAB_ADVICE(...)
#endif

#include "protocol/diagnostics/asynchrony.inc"
#include "protocol/diagnostics/devices.inc"
#include "protocol/diagnostics/graphs.inc"
#include "protocol/diagnostics/memory.inc"
#include "protocol/diagnostics/programs.inc"
#include "protocol/diagnostics/refusals.inc"
#include "protocol/diagnostics/runtime.inc"
#include "protocol/diagnostics/threads.inc"
#include "protocol/diagnostics/values.inc"

#undef LAB_DIAGNOSTIC
#undef LAB_ADVICE
