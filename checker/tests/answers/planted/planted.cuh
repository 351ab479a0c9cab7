// Each file here is a right answer, written unlike the solution, until LAB_MISTAKE names one of its
// mistakes. A comment "NAME: TITLE" on the line says what the lab must then find. Choosing at run
// time spares a compilation for each. A first line "Right, but too slow" says that it fails on
// time.
#pragma once

#include <cstdlib>
#include <string_view>

inline bool planted(std::string_view mistake) {
  const char* chosen = std::getenv("LAB_MISTAKE");
  return chosen && chosen == mistake;
}
