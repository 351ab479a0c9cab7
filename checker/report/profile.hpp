// A profile in words, for the terminal and the page.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "judge/profile.hpp"
#include "report/terminal.hpp"

namespace lab::report {

std::string to_text(const judge::CallProfile& profile, const Style& style);
std::vector<std::string> kernel_lines(const judge::CallProfile& profile);  // One for each kernel.
nlohmann::json profile_json(const judge::CallProfile& profile);

}  // namespace lab::report
