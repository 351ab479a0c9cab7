// A page as cmark-gfm parses it.
#pragma once

#include <cmark-gfm.h>

#include <memory>
#include <string>
#include <vector>

namespace lab::cli {

using MarkdownTree = std::unique_ptr<cmark_node, void (*)(cmark_node*)>;

// With tables. A name such as __shared__ is no emphasis. `text` has no control characters.
MarkdownTree parse_markdown(std::string text);

std::vector<cmark_node*> children_of(cmark_node* node);
std::string literal_of(cmark_node* node);
std::string url_of(cmark_node* node);
bool is_html_comment(cmark_node* node);

}  // namespace lab::cli
