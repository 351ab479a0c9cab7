// The runtime sees a memset's bytes, and only the source says what its elements are.
#pragma once

#include <string>

#include "protocol/diagnostic.hpp"

namespace lab::judge {

// True for a note on a memset, made at `line`, that the source does not bear out.
bool is_unfounded_memset_note(const protocol::Diagnostic& note, const std::string& source,
                              const std::string& line);

}  // namespace lab::judge
