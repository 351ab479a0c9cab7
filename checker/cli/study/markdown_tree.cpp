#include "cli/study/markdown_tree.hpp"

#include <cmark-gfm-extension_api.h>

#include <algorithm>

// Its own header includes a config.h that conda-forge does not ship.
extern "C" void cmark_gfm_core_extensions_ensure_registered();

namespace lab::cli {
namespace {

constexpr char hidden_underscore = '\1';

std::string with_underscores(std::string text) {
  std::ranges::replace(text, hidden_underscore, '_');
  return text;
}

}  // namespace

MarkdownTree parse_markdown(std::string text) {
  for (std::size_t at = 0; (at = text.find("__", at)) != std::string::npos;)
    text.replace(at, 2, 2, hidden_underscore);
  cmark_gfm_core_extensions_ensure_registered();
  const std::unique_ptr<cmark_parser, void (*)(cmark_parser*)> parser(
      cmark_parser_new(CMARK_OPT_DEFAULT), cmark_parser_free);
  cmark_parser_attach_syntax_extension(parser.get(), cmark_find_syntax_extension("table"));
  cmark_parser_feed(parser.get(), text.data(), text.size());
  return {cmark_parser_finish(parser.get()), cmark_node_free};
}

std::vector<cmark_node*> children_of(cmark_node* node) {
  std::vector<cmark_node*> children;
  for (cmark_node* child = cmark_node_first_child(node); child; child = cmark_node_next(child))
    children.push_back(child);
  return children;
}

std::string literal_of(cmark_node* node) { return with_underscores(cmark_node_get_literal(node)); }

std::string url_of(cmark_node* node) { return with_underscores(cmark_node_get_url(node)); }

bool is_html_comment(cmark_node* node) {
  const cmark_node_type type = cmark_node_get_type(node);
  return (type == CMARK_NODE_HTML_BLOCK || type == CMARK_NODE_HTML_INLINE) &&
         literal_of(node).starts_with("<!--");
}

}  // namespace lab::cli
