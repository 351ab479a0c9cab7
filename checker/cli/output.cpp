#include "cli/output.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "support/files.hpp"

namespace lab::cli {

report::Style style_for(std::FILE* stream) {
  report::Style style;
  winsize window{};
  if (ioctl(fileno(stream), TIOCGWINSZ, &window) != 0) return style;  // Not a terminal.
  if (window.ws_col != 0) style.width = std::min<std::size_t>(style.width, window.ws_col - 1);
  const char* no_colour = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  style.colour = !(no_colour && *no_colour) && terminal && std::string_view(terminal) != "dumb";
  return style;
}

void require_report_path(const std::filesystem::path& report, const std::filesystem::path& source) {
  if (report == "-") return;
  std::error_code ignored;
  if (equivalent(report, source, ignored) || report.extension() == ".cu")
    throw support::UsageError(
        fmt::format("--json would overwrite source code: {}. Name a .json file.", report.string()));
  if (is_fifo(report, ignored)) return;  // Opening it now would end its reader's input.
  if (!std::ofstream(report, std::ios::app))
    throw support::UsageError(
        fmt::format("Cannot write {}: {}.", report.string(), std::strerror(errno)));
}

void write_report(const std::filesystem::path& report, const std::string& text) {
  if (report == "-")
    fmt::print("{}", text);
  else
    support::write_file(report, text);
}

}  // namespace lab::cli
