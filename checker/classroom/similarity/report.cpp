#include "classroom/similarity/report.hpp"

#include <fmt/format.h>

#include "classroom/cells.hpp"
#include "classroom/pages/html.hpp"
#include "classroom/similarity/exports.hpp"
#include "classroom/similarity/pairs.hpp"
#include "classroom/stored.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lab::classroom::similarity {
namespace {

constexpr std::size_t most_shown_pairs = 200;  // Of each lesson.
constexpr const char* stock_name = "stock solution";

std::string source_in(const fs::path& file) {
  return support::normalise_source(support::read_file(file).value_or(""));
}

std::string percent(std::optional<double> share) {
  return share ? fmt::format("{:.0f}", 100 * *share) : "";
}

Features shapes_and_phrases(std::string_view source) {
  Features all = phrases_in(source);
  for (const Statement& statement : statements_in(source)) all.insert(statement.shape);
  return all;
}

std::string marked_up(std::string_view source, const Features& others, const Features& given) {
  const std::vector<Statement> statements = statements_in(source);
  auto first = statements.begin();
  std::string text;
  for (const std::string_view line : support::split_lines(source)) {
    const auto begin = std::size_t(line.data() - source.data());
    while (first != statements.end() && first->end <= begin) ++first;
    Features own = phrases_in(line);
    for (auto at = first; at != statements.end() && at->begin < begin + line.size(); ++at)
      own.insert(at->shape);
    std::erase_if(own, [&](Feature feature) { return given.contains(feature); });
    if (own.empty())
      text += "<span class=\"given\">" + html(line) + "</span>\n";
    else if (std::ranges::any_of(own, [&](Feature feature) { return others.contains(feature); }))
      text += "<mark>" + html(line) + "</mark>\n";
    else
      text += html(line) + "\n";
  }
  return text;
}

class LessonReport {
 public:
  LessonReport(const course::Lesson& lesson, const Ledger& ledger, const People& people)
      : lesson_(lesson) {
    for (const Job& job : ledger.jobs()) {
      if (job.lesson != lesson.number) continue;
      std::string source = source_in(ledger.source_of(job));
      for (const auto& [name, file] : ledger.headers_of(job)) source += "\n" + source_in(file);
      const Person sender = people.sender_of(*job.student);
      senders_.push_back({sender.id, sender.name, source});
      answers_.push_back({source, ledger.ptx_of(job).value_or("")});
    }
    const nlohmann::json known =
        read_stored(ledger.calibration_file(lesson.number, ledger.card().value_or("")))
            .value_or(nlohmann::json::object());
    // Without the starter's PTX, what it gave could not be left out.
    if (!known.contains("starter_ptx"))
      for (Answer& answer : answers_) answer.ptx.clear();
    starter_ = {source_in(lesson.starter()), known.value("starter_ptx", "")};
    stock_ = {stock_name, stock_name, source_in(lesson.solution())};
    pairs_ = similar_pairs(answers_, starter_, {stock_.source, known.value("solution_ptx", "")});
  }

  std::size_t count() const { return pairs_.size(); }

  std::string rows() const {
    std::string text;
    for (const Pair& pair : pairs_)
      text +=
          fmt::format("lesson{},{},{},{},{},{},{},{},{},{}\n", lesson_.number,
                      csv_text(senders_[pair.first].id), csv_text(senders_[pair.first].name),
                      csv_text(other(pair).id), csv_text(other(pair).name), percent(pair.source),
                      percent(pair.ptx), percent(pair.comments), pair.statements, pair.why);
    return text;
  }

  std::string section() const {
    std::string text = fmt::format("<h2>{} {}</h2>\n", html(lesson_.number), html(lesson_.title));
    text += paragraph(fmt::format(
        "Answers compared: {}. Pairs: {}.{}", answers_.size(), pairs_.size(),
        pairs_.size() > most_shown_pairs
            ? fmt::format(" The closest {} are here, and all are in similar.csv.", most_shown_pairs)
            : ""));
    const Features given = shapes_and_phrases(starter_.source);
    for (std::size_t i = 0; i < std::min(pairs_.size(), most_shown_pairs); ++i) {
      const Pair& pair = pairs_[i];
      const Exported& first = senders_[pair.first];
      text += fmt::format(
          "<details{}><summary>{} and {}: {}. Source {}%{}, comments {}%.</summary>\n<div "
          "class=\"pair\">{}{}</div></details>\n",
          i == 0 ? " open" : "", label(first), label(other(pair)), pair.why, percent(pair.source),
          pair.ptx ? ", PTX " + percent(pair.ptx) + "%" : "", percent(pair.comments),
          side(first, other(pair), given), side(other(pair), first, given));
    }
    return text;
  }

  void export_to(const fs::path& folder) const {
    std::vector<Exported> all = senders_;
    if (!stock_.source.empty()) all.push_back(stock_);
    write_exports(folder / ("lesson" + lesson_.number), lesson_.number, all, starter_.source);
  }

 private:
  const Exported& other(const Pair& pair) const {
    return pair.second ? senders_[*pair.second] : stock_;
  }

  static std::string label(const Exported& who) {
    return html(who.name == who.id ? who.id : fmt::format("{} ({})", who.name, who.id));
  }

  static std::string side(const Exported& who, const Exported& other, const Features& given) {
    const auto compared = [](const Exported& one) {
      return std::string_view(one.source).substr(0, most_compared_bytes);
    };
    return fmt::format("<div><h3>{}</h3><pre>{}</pre></div>", label(who),
                       marked_up(compared(who), shapes_and_phrases(compared(other)), given));
  }

  const course::Lesson& lesson_;
  std::vector<Exported> senders_;
  std::vector<Answer> answers_;
  Answer starter_;
  Exported stock_;
  std::vector<Pair> pairs_;
};

}  // namespace

std::size_t write_report(const Assignment& assignment, const Ledger& ledger) {
  const People people(ledger);
  std::string rows =
      "lesson,id,name,other_id,other_name,source_percent,ptx_percent,comments_percent,statements,"
      "why\n";
  std::string body =
      "<p>A pair is a reason to read two answers, and is no proof: students who never met can "
      "write a short kernel alike. No mark depends on this page.</p>\n"
      "<p>Lines with a comment that both have, or a statement but for its names, are "
      "<mark>marked</mark>. Those that add nothing to the starter are <span "
      "class=\"given\">faint</span>, and do not count.</p>\n";
  std::size_t count = 0;
  for (const Assignment::Part& part : assignment.parts) {
    const LessonReport report(part.lesson, ledger, people);
    rows += report.rows();
    body += report.section();
    count += report.count();
    report.export_to(ledger.folder() / "similar");
  }
  update_file(ledger.folder() / "similar.csv", rows);
  update_file(ledger.folder() / "similar.html",
              whole_page(assignment.title + ": similar answers", body));
  return count;
}

}  // namespace lab::classroom::similarity
