// Finds a bubblewrap that this machine lets run.
#pragma once

#include <string>
#include <vector>

namespace lab::classroom {

// The program, and its options for new namespaces. Throws CannotJudge, with what each bwrap said
// and the cure, if none can start.
std::vector<std::string> working_bwrap();

}  // namespace lab::classroom
