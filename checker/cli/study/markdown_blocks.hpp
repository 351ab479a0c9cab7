#pragma once

#include <filesystem>
#include <string>

#include "report/terminal.hpp"

namespace lab::cli {

// Links start from `folder`.
std::string render_markdown(std::string text, const std::filesystem::path& folder,
                            const report::Style& style);

}  // namespace lab::cli
