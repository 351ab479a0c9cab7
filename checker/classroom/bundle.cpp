#include "classroom/bundle.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>
#include <set>

#include "classroom/names.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "toolchain/compiler.hpp"

namespace lab::classroom {
namespace {

constexpr std::size_t largest_inner_archive = std::size_t{64} << 20;
constexpr unsigned deepest_archive = 3;
constexpr std::size_t most_archives = 50;
constexpr std::size_t most_candidates = 50;
constexpr std::size_t most_unused = 12;
constexpr std::size_t most_names = 100;  // Of files that may yet turn out to be headers.

enum Doubt : std::uint8_t { loosely_named = 1, still_the_starter = 2 };

// A name added in a comment, or a TODO taken out, is no answer.
std::string code_alone(const std::string& source) {
  const std::string text = support::normalise_source(source);
  std::string code;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text.compare(at, 2, "//") == 0)
      at = std::min(text.find('\n', at), text.size());
    else if (text.compare(at, 2, "/*") == 0)
      at = std::min(text.find("*/", at + 2), text.size()) + 1;
    else if (!std::isspace(static_cast<unsigned char>(text[at])))
      code += text[at];
    // What follows a quote on its line may be a string, which can hold anything.
    if (at < text.size() && text[at] == '"') {
      const std::size_t end = std::min(text.find_first_of("\"\n", at + 1), text.size());
      code += text.substr(at + 1, end - at);
      at = end;
    }
  }
  return code;
}

std::optional<std::string> source_in(const Entry& entry) {
  return entry.kind == Entry::file ? entry.read(toolchain::largest_source) : std::nullopt;
}

}  // namespace

bool is_untouched(const std::string& source, const course::Lesson& lesson) {
  return code_alone(source) == code_alone(support::read_file(lesson.starter()).value_or(""));
}

void Bundle::add(const Entry& entry, bool late) {
  student_.late |= late;
  try {
    take(entry, "", 0);
  } catch (const Refused& refusal) {
    if (student_.notes.size() < most_unused) student_.notes.emplace_back(refusal.what());
  }
}

void Bundle::open_archive(const Entry& entry, const std::string& name, unsigned depth) {
  if (depth == deepest_archive || ++archives_opened_ > most_archives)
    throw Refused(name + " is refused: there are too many archives.");
  const auto bytes = entry.read(largest_inner_archive);
  if (!bytes) throw Refused(name + " is refused: it is over 64 MiB.");
  const Found before = found_;
  try {
    walk_archive_in(*bytes, name, [&](const Entry& inner) { take(inner, name + "/", depth + 1); });
  } catch (const Refused&) {
    found_ = before;  // Nothing is taken from it, wherever in it the trouble lies.
    throw;
  }
}

void Bundle::take(const Entry& entry, const std::string& within, unsigned depth) {
  if (entry.kind == Entry::folder || std::ranges::any_of(entry.path, is_litter) ||
      is_labs_own(entry.path))
    return;
  const std::string name = fmt::format("{}{}", within, fmt::join(entry.path, "/"));
  const std::string& file = entry.path.back();
  if (entry.kind == Entry::file && is_archive_name(file)) return open_archive(entry, name, depth);

  const std::optional<LessonName> named = lesson_named_by(file, assignment_.challenges);
  const auto part = std::ranges::find_if(assignment_.parts, [&](const Assignment::Part& which) {
    return named && named->number == which.lesson.number;
  });
  if (!named || part == assignment_.parts.end()) {
    if (found_.unused.size() < most_names && !assignment_.hand_part(fs::path(file).stem()))
      found_.unused.push_back(name);
    if (!named && may_be_an_answer(file) && found_.nameless_sources.size() < most_names)
      found_.nameless_sources.insert(name);
    if (OwnHeaders::may_be_included(file)) found_.sources.add(name, source_in(entry), pool_);
    return;
  }
  std::vector<Candidate>& candidates = found_.candidates[named->number];
  if (candidates.size() == most_candidates)
    throw Refused(name + " is refused: too many files have that lesson's name.");
  const auto bytes = source_in(entry);
  found_.sources.add(name, bytes, pool_);
  if (!bytes) {
    found_.refusals[named->number] = fmt::format(
        "{} is refused: it is {}.", name, entry.kind == Entry::file ? "over 1 MiB" : "a link");
    return;
  }
  candidates.push_back({name, keep_(student_, named->number, *bytes), &*pool_.insert(*bytes).first,
                        (named->exact ? 0 : loosely_named) +
                            (is_untouched(*bytes, part->lesson) ? still_the_starter : 0)});
}

std::vector<Bundle::Candidate> Bundle::candidates_for(const course::Lesson& lesson) const {
  if (!found_.candidates.contains(lesson.number)) return {};
  std::vector<Candidate> candidates = found_.candidates.at(lesson.number);
  for (Candidate& candidate : candidates) {
    candidate.headers = found_.sources.included_by({candidate.name, *candidate.bytes}, lesson);
    std::string text = support::normalise_source(*candidate.bytes);
    for (const auto& [path, header] : candidate.headers)
      text += support::normalise_source(header.bytes);
    candidate.text_digest = support::digest(text);
    if (!candidate.headers.empty()) candidate.doubt &= ~still_the_starter;
  }
  return candidates;
}

std::optional<Work> Bundle::work_for(const std::string& lesson, std::vector<Candidate> candidates,
                                     const std::set<std::string>& included) const {
  const auto trouble = [](std::string why) { return Work{{}, {}, std::move(why)}; };
  if (found_.refusals.contains(lesson)) return trouble(found_.refusals.at(lesson));
  if (std::ranges::all_of(
          candidates, [](const Candidate& which) { return which.doubt >= still_the_starter; })) {
    if (!student_.notes.empty()) return trouble("No answer to it could be read.");
    for (const std::string& name : found_.nameless_sources)
      if (!included.contains(name))
        return trouble(fmt::format("No answer is named lesson{}.cu, but {} may be meant for it.",
                                   lesson, name));
    if (candidates.empty()) return std::nullopt;
  }
  std::ranges::sort(candidates, {},
                    [](const Candidate& which) { return std::pair(which.doubt, which.name); });
  const Candidate& best = candidates[0];
  std::set<std::string> passed_over;
  for (const Candidate& other : candidates) {
    if (other.text_digest == best.text_digest || other.doubt >= still_the_starter) continue;
    if (other.doubt == best.doubt)
      return trouble(
          fmt::format("{} and {} differ, and either may be meant.", best.name, other.name));
    passed_over.insert(other.name);
  }
  Work work{best.sha256, best.name, {}};
  for (const auto& [path, header] : best.headers)
    work.headers[path] = keep_(student_, "", header.bytes);
  if (!passed_over.empty())
    work.note = fmt::format("{} was taken, and not {}.", best.name, fmt::join(passed_over, " or "));
  else if ((best.doubt & loosely_named) != 0)
    work.note = best.name + " was taken for it.";
  return work;
}

Student Bundle::settle() const {
  Student student = student_;
  std::map<std::string, std::vector<Candidate>> candidates;
  std::set<std::string> included;
  for (const Assignment::Part& part : assignment_.parts) try {
      for (const Candidate& one : candidates[part.lesson.number] = candidates_for(part.lesson))
        for (const auto& [path, header] : one.headers) included.insert(header.sent_as);
    } catch (const Refused& refusal) {
      student.work[part.lesson.number] = {{}, {}, refusal.what()};
    }
  for (const Assignment::Part& part : assignment_.parts) {
    const std::string& lesson = part.lesson.number;
    std::optional<Work> work = student.work.contains(lesson)
                                   ? student.work.at(lesson)
                                   : work_for(lesson, candidates[lesson], included);
    if (!work) continue;
    std::set<std::string> sent{work->note};
    if (found_.candidates.contains(lesson))
      for (const Candidate& candidate : found_.candidates.at(lesson)) sent.insert(candidate.sha256);
    work->offer = support::digest(fmt::format("{}", fmt::join(sent, " ")));
    for (const Candidate& candidate : candidates[lesson])
      if (!candidate.headers.empty()) work->offer += " " + candidate.text_digest;
    student.work[lesson] = *work;
  }
  for (const std::string& name : found_.unused)
    if (!included.contains(name) && student.unused.size() <= most_unused)
      student.unused.push_back(student.unused.size() < most_unused ? name : "and more");
  return student;
}

}  // namespace lab::classroom
