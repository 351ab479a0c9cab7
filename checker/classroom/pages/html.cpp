#include "classroom/pages/html.hpp"

#include <fmt/format.h>

#include "classroom/credit.hpp"
#include "report/layout.hpp"

namespace lab::classroom {
namespace {

constexpr const char* style = R"(
:root { color-scheme: light dark; }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word; }
h2 { margin-top: 2rem; }
table { border-collapse: collapse; }
th, td { padding: .2rem 1.2rem .2rem 0; text-align: left; vertical-align: top; border-bottom: 1px solid #8884; }
th, .number { white-space: nowrap; }
td:last-child { overflow-wrap: anywhere; }
.number { text-align: right; font-variant-numeric: tabular-nums; }
.bars th { font-weight: normal; }
.bars td:last-child { width: 24rem; }
.bars div { height: 1rem; margin-top: .25rem; background: #3b7dd8; print-color-adjust: exact; }
pre { font-size: 14px; padding: 1rem; overflow-x: auto; background: #8882; border-radius: 6px; }
blockquote { margin: 1rem 0; padding-left: 1rem; border-left: 3px solid #3b7dd8; white-space: pre-line; }
body:has(.pair) { max-width: 110rem; }
.pair { display: grid; grid-template-columns: 1fr 1fr; gap: 1rem; }
.pair > div { min-width: 0; }
.pair pre { font-size: 13px; margin: 0; white-space: pre-wrap; }
mark { background: #f5c54266; color: inherit; }
.given { opacity: .5; }
)";

}  // namespace

std::string html(std::string_view text) {
  std::string safe;
  for (const char c : report::printable(text))
    safe += std::string_view("&<>\"'").find(c) == std::string_view::npos
                ? std::string(1, c)
                : fmt::format("&#{};", int{c});
  return safe;
}

std::string address_of(const fs::path& file) {
  std::string address;
  for (const unsigned char c : file.string())
    address += std::isalnum(c) || c == '/' || c == '.' ? std::string(1, char(c))
                                                       : fmt::format("%{:02X}", c);
  return address;
}

std::string whole_page(const std::string& title, const std::string& body) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{0}</title>
<style>{1}</style>
<h1>{0}</h1>
{2}</html>
)",
                     html(title), style, body);
}

std::string number_cell(std::optional<double> points) {
  return fmt::format(R"(<td class="number">{}</td>)", points_text(points));
}

std::string out_of(std::optional<double> points, double most) {
  return points ? fmt::format("{} of {}", points_text(points), points_text(most))
                : points_text(points);
}

std::string paragraph(const std::string& text) {
  return text.empty() ? "" : fmt::format("<p>{}</p>\n", html(text));
}

std::string listing(const char* heading, const std::vector<std::string>& items) {
  std::string list;
  for (const std::string& item : items) list += fmt::format("<li>{}</li>\n", html(item));
  return items.empty() ? "" : fmt::format("<h2>{}</h2>\n<ul>\n{}</ul>\n", heading, list);
}

}  // namespace lab::classroom
