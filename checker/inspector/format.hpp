// Values as gdb writes them.
#pragma once

#include "inspector/view.hpp"

namespace lab::inspector {

inline constexpr const char* unset_text = "<unset>";

// `letter` is one of print's formats, or 0. Throws NoValue if not even its start can be read.
std::string format(const Value& value, const View& view, char letter = 0);

}  // namespace lab::inspector
