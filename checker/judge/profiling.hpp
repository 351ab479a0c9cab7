#pragma once

#include "judge/profile.hpp"
#include "toolchain/program.hpp"

namespace lab::judge {

void add_launch(CallProfile& profile, const Launch& launch, const toolchain::Program& program);
CallProfile profile_from(const std::vector<Launch>& launches, const toolchain::Program& program);

}  // namespace lab::judge
