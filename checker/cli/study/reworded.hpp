// When git merges an update into a learner's file, it may change a comment that the lab wrote.
#pragma once

#include <string>

namespace lab::cli {

// The text, with each comment in lessons/reworded.json as it was before.
std::string as_first_worded(std::string text);

}  // namespace lab::cli
