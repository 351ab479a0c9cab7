#include "classroom/gradebook/upload.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "classroom/pages/html.hpp"
#include "classroom/published.hpp"

namespace lab::classroom {

std::optional<Upload> Upload::open(Ledger& ledger, const Assignment& assignment) {
  std::optional<Gradebook> book = kept_gradebook(ledger, assignment);
  if (!book) return std::nullopt;
  return Upload(std::move(*book), ledger, assignment);
}

void Upload::enter(const Person& person, const Marks& marks) {
  const Student who{person.id, person.name};
  if (!person.enrolled) return book_.enter(who, marks.total());
  const std::string key = person.enrolled->key();
  const std::string before = book_.cell(key, book_.layout().marks);
  CellHistory& history = history_of(book_, ledger_)[key];
  book_.enter(who, marks.total(), key);
  if (const std::string status = book_.cell(key, book_.layout().status);
      assignment_.penalises() && person.sent && person.sent->ruling == Student::no_ruling &&
      is_unread_status(status))
    book_.remark(
        fmt::format("{0} ({1}) has the status \"{2}\", which the lab cannot read. If that is "
                    "late, add --late {1}=DAYS.",
                    person.name, person.id, status));
  if (is_excused(before)) return;
  const std::optional<double> total = marks.total();
  // An empty cell would take away the mark of an earlier upload.
  if (!total && !history.since_export.empty()) book_.set_mark(key, history.since_export.back());
  if (!total) return;
  if (std::ranges::any_of(history.since_export, [&](double mark) { return mark != *total; }))
    changed_.push_back(fmt::format("{} ({})", person.name, person.id));
  put_last(history.offered, *total);
  put_last(history.since_export, *total);
  add_comment(key, marks);
}

// After whatever a person wrote there. Moodle shows the cell as HTML.
void Upload::add_comment(const std::string& key, const Marks& marks) {
  const std::optional<std::size_t> column = book_.layout().comments;
  if (!column) return;
  std::vector<std::string> figures;
  std::vector<std::string> words{marks.notes};
  const std::vector<Column> columns = columns_of(assignment_);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Mark& mark = marks.parts[i];
    figures.push_back(
        fmt::format("{} {}", columns[i].heading, out_of(mark.points, columns[i].most)));
    words.push_back(columns[i].part == total_part || mark.comment.empty()
                        ? mark.comment
                        : fmt::format("On {}: {}", columns[i].heading, mark.comment));
  }
  const std::string own =
      html(sentences({fmt::format("Marks: {}.", fmt::join(figures, "; ")), sentences(words)}));
  std::vector<std::string>& earlier = history_of(book_, ledger_)[key].comments;
  if (std::ranges::count(earlier, own) == 0) earlier.push_back(own);
  std::ranges::stable_sort(earlier, std::greater{}, &std::string::size);
  std::string theirs = book_.cell(key, column);
  for (const std::string& text : earlier)
    if (const std::size_t at = theirs.find(text); at != std::string::npos)
      theirs.erase(at, text.size());
  book_.set(key, *column, sentences({theirs, own}));
}

std::vector<std::string> Upload::publish() {
  const bool is_worksheet = book_.layout().is_worksheet;
  if (is_worksheet && !changed_.empty())
    book_.remark(
        fmt::format("If you uploaded an earlier {}, Moodle will skip the rows whose marks have "
                    "changed since: {}. Give a fresh worksheet with --gradebook, or tick \"Allow "
                    "updating records that have been modified more recently in Moodle\".",
                    gradebook_name, fmt::join(changed_, ", ")));
  else if (is_worksheet)
    book_.remark(
        "Moodle will skip, without a word, any row that was graded there after you downloaded the "
        "worksheet.");
  else if (!changed_.empty())
    book_.remark(
        "If you have changed a mark on the site since the export, give a fresh one with "
        "--gradebook before you upload.");
  if (is_worksheet && !book_.layout().status && assignment_.penalises())
    book_.remark("It has no Status column that the lab knows, so it does not say who was late.");
  ledger_.save();
  if (const auto notice = Published(ledger_.folder(), gradebook_name).write(book_.bytes()))
    book_.remark(*notice);
  return book_.remarks();
}

}  // namespace lab::classroom
