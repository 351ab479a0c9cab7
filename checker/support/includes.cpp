#include "support/includes.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace lab::support {
namespace {

void add_headers(const SourceFile& source, const FindHeader& find, std::vector<SourceFile>& all) {
  const std::string text = normalise_source(source.bytes);
  for (const std::string_view line : split_lines(text)) {
    const std::string_view name = quoted_include(line);
    const std::optional<SourceFile> header = name.empty() ? std::nullopt : find(source.path, name);
    if (!header || std::ranges::count(all, header->path, &SourceFile::path) != 0) continue;
    all.push_back(*header);
    add_headers(*header, find, all);
  }
}

}  // namespace

std::vector<SourceFile> headers_of(const SourceFile& source, const FindHeader& find) {
  std::vector<SourceFile> all;
  add_headers(source, find, all);
  return all;
}

}  // namespace lab::support
