#include "classroom/pages/feedback.hpp"

#include <fmt/format.h>

#include "classroom/pages/html.hpp"

namespace lab::classroom {
namespace {

std::string from_instructor(const Mark& mark) {
  return paragraph(mark.by_hand) +
         (mark.comment.empty() ? ""
                               : fmt::format("<blockquote>{}</blockquote>\n", html(mark.comment)));
}

std::string groups_table(const Credit& credit) {
  if (credit.groups.empty()) return "";
  std::string rows;
  std::string details;
  std::set<std::string> shown;
  for (const GroupMark& group : credit.groups) {
    rows += fmt::format("<tr><td>{}{}</td>{}<td>{}</td></tr>\n", html(group.name),
                        group.hidden ? " (hidden)" : "",
                        credit.starters ? number_cell(group.share) : "",
                        group.passed            ? "passes"
                        : group.mistake.empty() ? "fails"
                                                : "fails: " + html(group.mistake));
    if (!group.feedback.empty() && shown.insert(group.feedback).second)
      details +=
          fmt::format("<details><summary>Why \"{}\" fails</summary><pre>{}</pre></details>\n",
                      html(group.name), html(group.feedback));
  }
  return fmt::format("<table>\n<tr><th>Group of cases</th>{}<th>Result</th></tr>\n{}</table>\n{}{}",
                     credit.starters ? "<th class=\"number\">Share</th>" : "", rows, details,
                     paragraph(credit.rest));
}

std::string lesson_section(const Assignment& assignment, const Assignment::Part& part,
                           const Person& person, const Mark& mark) {
  const Credit& credit = mark.credit;
  std::string text = fmt::format("<h2>Lesson {}: {}</h2>\n{}", html(part.lesson.number),
                                 out_of(mark.points, part.points), from_instructor(mark));
  if (credit.points && !credit.feedback.empty())
    text += paragraph(breakdown(credit, assignment.points_for(part)));
  text += paragraph(credit.note) + groups_table(credit);
  if (credit.feedback.empty()) return text;
  if (!credit.groups.empty())
    text += paragraph("The lesson's own check, which stops at the first failure:");
  const Work& work = person.sent->work.at(part.lesson.number);
  std::string files = fmt::format("{}, with SHA-256 {}", work.sent_as, work.sha256);
  for (const auto& [name, sha256] : work.headers)
    files += fmt::format("; and {}, with {}", name, sha256);
  return text + fmt::format("<pre>{}</pre>\n<p><small>Graded from {}</small></p>\n",
                            html(credit.feedback), html(files));
}

}  // namespace

std::string feedback_page(const Assignment& assignment, const Person& person, const Marks& marks,
                          const std::string& alias) {
  std::string body =
      fmt::format("<p>Total: <strong>{}</strong></p>\n{}",
                  out_of(marks.total(), assignment.points()), from_instructor(marks.parts.back()));
  if (person.in_team() && person.sent)
    body += paragraph(fmt::format("This is the work of {}.", person.enrolled->group));
  if (!marks.lateness.note.empty() && assignment.deadline.due)
    body += paragraph(
        fmt::format("It was due on {}. {}", assignment.deadline.due_text, marks.lateness.note));
  else
    body += paragraph(marks.lateness.note);
  auto mark = marks.parts.begin();
  for (const Assignment::Part& part : assignment.parts)
    body += lesson_section(assignment, part, person, *mark++);
  for (const Assignment::HandPart& part : assignment.by_hand) {
    body += fmt::format("<h2>{}: {}</h2>\n{}{}", html(part.name), out_of(mark->points, part.points),
                        from_instructor(*mark), paragraph(mark->credit.note));
    ++mark;
  }
  if (person.sent)
    body += listing("Files that were refused", person.sent->notes) +
            listing("Files that were not used", person.sent->unused);
  if (std::ranges::any_of(marks.parts, [](const Mark& part) { return part.credit.us.has_value(); }))
    body += paragraph(fmt::format("On the class's leaderboard, you are {}.", alias));
  return whole_page(fmt::format("{}: {}", assignment.title, person.name), body);
}

}  // namespace lab::classroom
