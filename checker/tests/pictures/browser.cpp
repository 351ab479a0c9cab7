#include "tests/pictures/browser.hpp"

#include <unistd.h>

#include "support/files.hpp"
#include "support/process.hpp"
#include "toolchain/search_path.hpp"

namespace lab::tests {
namespace {

std::string between(const std::string& text, std::string_view start, std::string_view end) {
  const std::size_t from = text.find(start);
  REQUIRE_MESSAGE(from != std::string::npos, text.substr(0, 2000));
  return text.substr(from + start.size(), text.find(end, from) - from - start.size());
}

std::string decoded(const std::string& text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); i += text[i] == '%' ? 3 : 1)
    plain += text[i] == '%' ? char(std::stoi(text.substr(i + 1, 2), nullptr, 16)) : text[i];
  return plain;
}

}  // namespace

json data_in(const fs::path& page) {
  return json::parse(between(text_of(page), "id=\"data\">", "</script>"));
}

std::optional<json> visit(const fs::path& page) {
  auto chromium = toolchain::find_program("chromium");
  if (!chromium) chromium = toolchain::find_program("chromium-browser");
  if (!chromium) {
    skip("Chromium is not installed, so no page was opened");
    return std::nullopt;
  }
  const TemporaryFolder folder;
  const std::string script = text_of(root() / "checker/tests/pictures/visit.js");
  support::write_file(folder.path() / "page.html",
                      replaced(text_of(page), "</head>", "<script>" + script + "</script></head>"));
  Words command{*chromium,
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--user-data-dir=" + (folder.path() / "profile").string(),
                "--dump-dom",
                "file://" + (folder.path() / "page.html").string()};
  if (geteuid() == 0) command.emplace_back("--no-sandbox");  // It will not start as root otherwise.
  const std::string output = support::run({command}, {.seconds = 300}).output;
  json seen = json::parse(decoded(between(output, "<html lang=\"en\">report:", ":end")));
  CHECK(seen.at("failures") == json::array());
  CHECK(seen.at("broken_numbers") == false);
  return seen;
}

}  // namespace lab::tests
