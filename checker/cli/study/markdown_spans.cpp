#include "cli/study/markdown_spans.hpp"

#include <fmt/format.h>

#include <cctype>
#include <utility>

#include "course/catalog/lesson.hpp"
#include "report/layout.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lab::cli {
namespace {

namespace fs = std::filesystem;

class Spans {
 public:
  Spans(const fs::path& folder, const report::Style& style) : folder_(folder), style_(style) {}

  std::string render(std::string_view text, Look look) const {
    std::string done;
    std::string plain;
    while (!text.empty()) {
      const bool in_word =
          !plain.empty() &&
          (plain.back() == '_' || std::isalnum(static_cast<unsigned char>(plain.back())));
      std::string span;
      if (code(text, span) || link(text, look, span) || (!in_word && emphasis(text, span))) {
        done += words(std::exchange(plain, {}), look) + span;
        continue;
      }
      if (text.size() > 1 && text[0] == '\\' && std::ispunct(static_cast<unsigned char>(text[1])))
        text.remove_prefix(1);
      plain += text[0];
      text.remove_prefix(1);
    }
    return done + words(plain, look);
  }

 private:
  std::string words(std::string_view text, Look look) const {
    std::string painted;
    for (std::size_t space = 0; (space = text.find(' ')) != none; text.remove_prefix(space + 1))
      painted += paint(text.substr(0, space), look, style_) + ' ';
    return painted + paint(text, look, style_);
  }

  // Each of these takes its kind of span from the front of `text`, if one is there.
  bool code(std::string_view& text, std::string& span) const {
    const std::string_view ticks = text.substr(0, text.find_first_not_of('`'));
    const std::size_t end = ticks.empty() ? none : text.find(ticks, ticks.size());
    if (end == none) return false;
    const std::string_view inside = support::trim(text.substr(ticks.size(), end - ticks.size()));
    span = style_.colour ? words(inside, Look::cyan) : fmt::format("`{}`", inside);
    text.remove_prefix(end + ticks.size());
    return true;
  }

  bool emphasis(std::string_view& text, std::string& span) const {
    if (text[0] != '*' && text[0] != '_') return false;
    const std::string_view mark = text.substr(0, text.find_first_not_of(text[0]));
    const std::size_t end = text.find(mark, mark.size());
    // Not "a * b", and not a name such as __shared__.
    if (end == none || text[mark.size()] == ' ' || text[end - 1] == ' ' || mark.starts_with("__"))
      return false;
    span = render(text.substr(mark.size(), end - mark.size()),
                  mark.size() == 1 ? Look::italic : Look::bold);
    text.remove_prefix(end + mark.size());
    return true;
  }

  bool link(std::string_view& text, Look look, std::string& span) const {
    const bool is_image = text.starts_with("![");
    if (!is_image && text[0] != '[') return false;
    std::size_t middle = is_image;
    for (int depth = 0; middle < text.size(); ++middle) {
      depth += (text[middle] == '[') - (text[middle] == ']');
      if (depth == 0) break;
    }
    const std::size_t end = text.substr(middle).starts_with("](") ? text.find(')', middle) : none;
    if (end == none) return false;
    const std::string_view label = text.substr(1 + is_image, middle - 1 - is_image);
    std::string_view target = text.substr(middle + 2, end - middle - 2);
    target = target.substr(0, target.find(" \""));
    const std::string place = words(place_of(target), Look::cyan);
    if (is_image)
      span = fmt::format("[Picture{}{} Open {} in a browser.]", label.empty() ? "" : ": ",
                         render(label, look) + (label.ends_with('.') ? "" : "."), place);
    else if (place.empty())
      span = render(label, look);
    else
      span = target.ends_with(label) ? place : fmt::format("{} ({})", render(label, look), place);
    text.remove_prefix(end + 1);
    return true;
  }

  std::string place_of(std::string_view target) const {
    if (target.find("://") != none) return std::string(target);
    target = target.substr(0, target.find('#'));
    if (target.empty()) return "";
    const fs::path file = (folder_ / target).lexically_normal();
    for (const fs::path& lesson : course::lesson_folders())
      if (const std::string name = lesson.filename(); file == lesson / "README.md")
        return report::printable("./lab read " + name.substr(0, name.find('-')));
    return report::printable(support::shown_path(file));
  }

  const fs::path& folder_;
  const report::Style& style_;
};

}  // namespace

std::string render_spans(std::string_view text, Look look, const fs::path& folder,
                         const report::Style& style) {
  return Spans(folder, style).render(text, look);
}

}  // namespace lab::cli
