#pragma once

#include "report/scene.hpp"

namespace lab::cli {

// Gives each of the user's lines its PTX and, where the toolkit can show it, its SASS.
void add_code(report::Scene& scene);

}  // namespace lab::cli
