// It has no device code, so no debug information names it.
#ifndef UNRECORDED_CUH
#define UNRECORDED_CUH

#define COUNT 8

#endif
