#include "report/terminal.hpp"

#include <fmt/color.h>
#include <fmt/format.h>

#include <filesystem>

#include "report/layout.hpp"
#include "report/summary.hpp"
#include "support/text.hpp"

namespace lab::report {
namespace {

using judge::Row;
using judge::Verdict;
using protocol::Finding;

constexpr std::array row_labels{"right answers", "no faults", "technique", "time"};
constexpr std::size_t detail_indent = 8;
constexpr std::size_t summary_indent = 24;
constexpr std::size_t most_findings = 3;
constexpr std::size_t most_output_lines = 12;
constexpr std::size_t longest_reason_in_heading = 16;

std::string paint(const std::string& text, fmt::text_style look, const Style& style) {
  return style.colour ? fmt::format(look, "{}", text) : text;
}

std::string detail(std::string_view text, const Style& style) {
  if (text.empty()) return "";
  return std::string(detail_indent, ' ') + wrap(printable(text), detail_indent, style.width) + "\n";
}

std::string heading(const Verdict& verdict, const Style& style) {
  const judge::Environment& environment = verdict.environment;
  const std::string name = fmt::format("lesson{}  {}", verdict.lesson, printable(verdict.title));
  const bool brief = environment.why_no_card.size() <= longest_reason_in_heading;
  std::string machine =
      environment.card.empty() ? "simulator" : "simulator and " + environment.card;
  if (environment.card.empty() && brief) machine += fmt::format(" ({})", environment.why_no_card);
  if (environment.on_ranks) machine = "MPI (no GPU needed)";
  const std::size_t gap =
      std::max<std::size_t>(84, name.size() + machine.size() + 2) - name.size() - machine.size();
  std::string text =
      paint(name, fmt::emphasis::bold, style) + std::string(gap, ' ') + machine + "\n";
  if (!brief)
    text += fmt::format("Only the simulator is used, because {}.\n",
                        printable(environment.why_no_card));
  return text + "\n";
}

std::string headline(const Finding& finding) {
  if (!finding.shape.empty()) return finding.title + ", first seen at " + finding.shape;
  return finding.size ? fmt::format("{}, first seen at n = {}", finding.title,
                                    support::grouped(*finding.size))
                      : finding.title;
}

std::string details(const Finding& finding, const Style& style) {
  std::string text;
  for (const protocol::Location& location : finding.locations) {
    const auto same_line = [&](const protocol::Location& other) {
      return other.file == location.file && other.line == location.line;
    };
    if (&*std::ranges::find_if(finding.locations, same_line) != &location) continue;
    const bool labelled =
        !location.label.empty() && !std::ranges::all_of(finding.locations, same_line);
    const std::filesystem::path file = location.file;
    const std::string place = fmt::format(
        "{}:{}", printable((style.whole_paths ? file : file.filename()).string()), location.line);
    text += fmt::format("{:{}}{}    {}{}\n", "", detail_indent,
                        paint(place, fmt::emphasis::bold, style), quote(location.text),
                        labelled ? fmt::format("    <- {}", printable(location.label)) : "");
  }
  if (finding.mismatch)
    text += detail(fmt::format("expected  {}\nfound     {}", finding.mismatch->expected,
                               finding.mismatch->found),
                   style);
  return text + detail(finding.message, style) + detail(finding.advice, style);
}

std::string mark(Row::Status status, const Style& style) {
  if (status == Row::passed) return paint("ok  ", fg(fmt::terminal_color::green), style);
  if (status == Row::failed)
    return paint("FAIL", fg(fmt::terminal_color::red) | fmt::emphasis::bold, style);
  return "--  ";
}

std::string note_mark(const Style& style) {
  return paint("note", fg(fmt::terminal_color::yellow), style);
}

std::string notes_text(const std::vector<Finding>& notes, const Style& style) {
  std::string text;
  for (const Finding& note : std::span(notes).first(std::min(notes.size(), most_findings)))
    text += fmt::format("\n  {}  {}\n\n{}", note_mark(style), printable(headline(note)),
                        details(note, style));
  return text;
}

std::string row_text(const Row& row, std::size_t index, const Style& style) {
  const bool has_own_summary = row.findings.empty() || (index == Row::time && !row.summary.empty());
  const std::string summary = has_own_summary ? row.summary : headline(row.findings[0]);
  std::string text = fmt::format("  {}  {:<16}{}\n", mark(row.status, style), row_labels[index],
                                 wrap(printable(summary), summary_indent, style.width));
  for (std::size_t i = 0; i < std::min(row.findings.size(), most_findings); ++i) {
    Finding finding = row.findings[i];
    const bool is_like_last = i > 0 && finding.title == row.findings[i - 1].title;
    if (is_like_last && finding.advice == row.findings[i - 1].advice) finding.advice.clear();
    text += "\n";
    if (i > 0 && !is_like_last) text += detail(fmt::format("Also {}:", headline(finding)), style);
    text += details(finding, style);
  }
  if (row.findings.size() > most_findings)
    text += "\n" + detail(fmt::format("And {} more, which these may explain.",
                                      row.findings.size() - most_findings),
                          style);
  return row.findings.empty() ? text : text + "\n";
}

std::string output_text(const Verdict& verdict) {
  const judge::Output& output = verdict.output;
  if (output.text.empty()) return "";
  // Behind a bar, so that no printed line can pass for one of the verdict's.
  std::string text =
      fmt::format("\nWith {}, your code printed:\n",
                  verdict.environment.on_ranks
                      ? fmt::format("{} rank{}", output.size, output.size == 1 ? "" : "s")
                      : "n = " + support::grouped(output.size));
  const std::vector<std::string_view> lines = support::split_lines(output.text);
  for (std::size_t i = 0; i < std::min(lines.size(), most_output_lines); ++i)
    text += fmt::format("  | {}\n", quote(lines[i]));
  return lines.size() > most_output_lines ? text + "  | ...\n" : text;
}

std::string next_step(const Verdict& verdict) {
  const std::string& lesson = verdict.lesson;
  const std::string file = printable(verdict.file);
  if (verdict.exit_status() == judge::not_judged) return "No verdict.\n";
  if (verdict.exit_status() == judge::passed) {
    if (verdict.subject == Verdict::solution)
      return fmt::format("The solution passes, so the lab is set up. Your turn: ./lab check {}\n",
                         lesson);
    const Row& time = verdict.rows[Row::time];
    const bool untimed = time.graded && time.status == Row::unchecked;
    const char* caveat = verdict.is_likely_slow() ? ", but see the note about a GPU" : "";
    return fmt::format("Passed{}.{}\n",
                       untimed ? ", but for the time, which was not checked" : caveat,
                       verdict.debrief.empty() ? "" : " The debrief is " + verdict.debrief);
  }
  std::string text;
  if (verdict.subject == Verdict::starter)
    text = fmt::format("This is the starter, and it is meant to fail. Read {}\n", verdict.page);
  if (verdict.subject == Verdict::blank)
    text = fmt::format("This is only the contract: its code is yours to write. Read {}\n",
                       verdict.page);
  std::string command = "./lab check " + lesson;
  if (verdict.subject == Verdict::solution) command += " --solution";
  if (verdict.subject == Verdict::other_file) command += " --file " + shell_word(file);
  const auto& wrong = verdict.rows[Row::answers].findings;
  if (!wrong.empty() && wrong[0].mismatch && wrong[0].size)
    text += fmt::format("Inputs are random; --seed {} gives these again.\n", verdict.seed);
  if (verdict.rows[Row::time].status == Row::failed && !verdict.launches.empty())
    text += fmt::format("To see where the time goes: ./lab profile{}\n",
                        command.substr(command.find(' ', 6)));
  text += fmt::format("Edit {}, then: {}\n", file, command);
  return verdict.offers_hints ? text + fmt::format("Stuck? ./lab hint {}\n", lesson) : text;
}

}  // namespace

std::string to_text(const Finding& finding, const Style& style) {
  if (finding.severity != protocol::Severity::finding) return notes_text({finding}, style);
  return fmt::format("\n  {}  {}\n\n{}", mark(Row::failed, style), printable(finding.title),
                     details(finding, style));
}

std::string closing_text(const judge::Run& run, const Style& style) {
  std::vector<Finding> obstacles =
      run.project ? run.project->other_obstacles : std::vector<Finding>{};
  if (run.obstacle) obstacles.insert(obstacles.begin(), *run.obstacle);
  std::string text;
  for (const Finding& obstacle : obstacles)
    text += fmt::format("\n  {}  {}\n\n{}", mark(Row::unchecked, style), obstacle.title,
                        details(obstacle, style));
  const std::vector<std::string> summary = summary_of(run);
  if (!summary.empty() && obstacles.size() + run.findings.size() + run.notes.size() != 0)
    text += "\n";
  for (const std::string& line : summary) text += fmt::format("lab: {}.\n", printable(line));
  return text;
}

std::string to_feedback(const Verdict& verdict, const Style& style) {
  std::string text = heading(verdict, style);
  for (std::size_t i = 0; i < verdict.rows.size(); ++i) text += row_text(verdict.rows[i], i, style);
  if (text.ends_with("\n\n")) text.pop_back();
  text += notes_text(verdict.notes, style);
  for (const std::string& remark : verdict.remarks) text += "\n" + detail(remark, style);
  if (verdict.obstacle) text += "\n" + details(*verdict.obstacle, style);
  return text + output_text(verdict);
}

std::string to_text(const Verdict& verdict, const Style& style) {
  return to_feedback(verdict, style) + "\n" + next_step(verdict);
}

}  // namespace lab::report
