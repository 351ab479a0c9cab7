#pragma once

#include <nlohmann/json_fwd.hpp>

#include "inspector/tracker.hpp"

namespace lab::inspector {

// An error for an unknown name also has "name" and "names".
nlohmann::json answer(const debug::Query& query, const Tracker& tracker);

}  // namespace lab::inspector
