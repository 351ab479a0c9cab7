#pragma once

#include <filesystem>
#include <string>

#include "cli/study/markdown_tree.hpp"
#include "cli/study/typeset.hpp"

namespace lab::cli {

// What a paragraph holds: code, emphasis, links and images. Links start from `folder`.
// Each word is painted by itself, so the result may be broken at any space.
std::string render_inlines(cmark_node* parent, Look look, const std::filesystem::path& folder,
                           const report::Style& style);

}  // namespace lab::cli
