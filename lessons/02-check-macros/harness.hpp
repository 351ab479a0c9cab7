#pragma once

// One of the functions in uses.cuh, and what came of calling it.
struct LabUse {
  enum Which : unsigned char {
    alone,
    before_an_else,
    launch_before_an_else,
    beside_variables,
    after_a_launch
  };

  Which which;
  unsigned argument;
  bool returned;
  bool threw;
  int left_behind;  // The last error, afterwards.
  char text[512];   // Of the exception, or the name that was hidden.
};
