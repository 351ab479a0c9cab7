#include "cli/study/markdown.hpp"

#include "cli/study/markdown_blocks.hpp"
#include "report/layout.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lab::cli {

std::string render_page(const std::filesystem::path& page,
                        [[maybe_unused]] const report::Style& style) {
  support::require_source(page);
  const std::string text =
      report::printable(support::normalise_source(support::read_file(page).value_or("")));
#ifdef LAB_HAS_CMARK
  return render_markdown(text, page.parent_path(), style);
#else
  return text +
         "\nThis is the page's Markdown, since the lab was built without cmark-gfm. Install it\n"
         "(Debian: libcmark-gfm-dev and libcmark-gfm-extensions-dev), then run: ./lab setup\n";
#endif
}

}  // namespace lab::cli
