#include "cli/study/markdown_inlines.hpp"

#include <fmt/format.h>

#include "course/catalog/lesson.hpp"
#include "report/layout.hpp"
#include "support/files.hpp"

namespace lab::cli {
namespace {

namespace fs = std::filesystem;

class Inlines {
 public:
  Inlines(const fs::path& folder, const report::Style& style) : folder_(folder), style_(style) {}

  std::string render(cmark_node* parent, Look look) const {
    std::string text;
    for (cmark_node* node : children_of(parent))
      if (!is_html_comment(node)) text += span(node, look);
    return text;
  }

 private:
  std::string span(cmark_node* node, Look look) const {
    switch (cmark_node_get_type(node)) {
      case CMARK_NODE_TEXT:
      case CMARK_NODE_HTML_INLINE: return words(literal_of(node), look);  // Such as vector<int>.
      case CMARK_NODE_SOFTBREAK:
      case CMARK_NODE_LINEBREAK: return " ";
      case CMARK_NODE_CODE:
        return style_.colour ? words(literal_of(node), Look::cyan)
                             : words("`" + literal_of(node) + "`", look);
      case CMARK_NODE_EMPH: return render(node, Look::italic);
      case CMARK_NODE_STRONG: return render(node, Look::bold);
      case CMARK_NODE_LINK: return link(node, look);
      case CMARK_NODE_IMAGE: return image(node, look);
      default: return render(node, look);
    }
  }

  // An entity such as &#27; can spell a control character.
  std::string words(std::string_view literal, Look look) const {
    const std::string safe = report::printable(literal);
    std::string_view text = safe;
    std::string painted;
    for (std::size_t space = 0; (space = text.find(' ')) != none; text.remove_prefix(space + 1))
      painted += paint(text.substr(0, space), look, style_) + ' ';
    return painted + paint(text, look, style_);
  }

  std::string unpainted(cmark_node* parent) const {
    report::Style plain = style_;
    plain.colour = false;
    return Inlines(folder_, plain).render(parent, Look::plain);
  }

  std::string link(cmark_node* node, Look look) const {
    const std::string place = words(place_of(url_of(node)), Look::cyan);
    if (place.empty()) return render(node, look);
    return url_of(node).ends_with(unpainted(node))
               ? place
               : fmt::format("{} ({})", render(node, look), place);
  }

  std::string image(cmark_node* node, Look look) const {
    const std::string label = unpainted(node);
    return fmt::format("[Picture{}{}{} Open {} in a browser.]", label.empty() ? "" : ": ",
                       render(node, look), label.ends_with('.') ? "" : ".",
                       words(place_of(url_of(node)), Look::cyan));
  }

  std::string place_of(std::string_view target) const {
    if (target.find("://") != none) return std::string(target);
    target = target.substr(0, target.find('#'));
    if (target.empty()) return "";
    const fs::path file = (folder_ / target).lexically_normal();
    for (const fs::path& lesson : course::lesson_folders())
      if (const std::string name = lesson.filename(); file == lesson / "README.md")
        return "./lab read " + name.substr(0, name.find('-'));
    return support::shown_path(file);
  }

  const fs::path& folder_;
  const report::Style& style_;
};

}  // namespace

std::string render_inlines(cmark_node* parent, Look look, const fs::path& folder,
                           const report::Style& style) {
  return Inlines(folder, style).render(parent, look);
}

}  // namespace lab::cli
