#pragma once

#include <vector>

#include "ptx/module.hpp"

namespace lab::ptx {

// Joins modules that were compiled separately, as nvlink does. Local names stay apart, and of a
// shared one a single definition is kept. A variable that none defines is left out.
Module link(std::vector<Module> modules);

}  // namespace lab::ptx
