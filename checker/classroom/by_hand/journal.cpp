#include "classroom/by_hand/journal.hpp"

#include <fmt/format.h>

#include "classroom/deadline.hpp"
#include "classroom/stored.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace lab::classroom {

namespace fs = std::filesystem;

NLOHMANN_JSON_SERIALIZE_ENUM(HandEntry::Kind, {{HandEntry::mark, "mark"},
                                               {HandEntry::withdrawal, "withdrawal"},
                                               {HandEntry::comment, "comment"},
                                               {HandEntry::note, "note"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HandEntry, kind, key, part, points, text, is_final, work, at, by)

Journal::Journal(fs::path folder) : folder_(std::move(folder)) {
  std::map<unsigned long, fs::path> files;
  std::error_code none_yet;
  for (const fs::path& file : fs::directory_iterator(folder_, none_yet))
    if (file.extension() == ".json" &&
        file.stem().string().find_first_not_of("0123456789") == std::string::npos)
      files[std::stoul(file.stem())] = file;
  for (const auto& [number, file] : files) {
    last_file_ = number;
    try {
      const nlohmann::json stored = read_stored(file).value_or(nlohmann::json());
      for (const nlohmann::json& entry : stored.at("entries")) apply(entry);
    } catch (const nlohmann::json::exception&) {
      throw support::UsageError(fmt::format(
          "{} holds marks by hand, and is damaged. Restore it, or move it away and give "
          "those marks again.",
          support::shown_path(file)));
    }
  }
}

void Journal::apply(const HandEntry& entry) {
  if (entry.kind == HandEntry::mark || entry.kind == HandEntry::withdrawal)
    standing_.erase({entry.key,
                     entry.kind == HandEntry::mark ? HandEntry::withdrawal : HandEntry::mark,
                     entry.part});
  if (entry.kind >= HandEntry::comment && entry.text.empty())
    standing_.erase({entry.key, entry.kind, entry.part});
  else
    standing_[{entry.key, entry.kind, entry.part}] = entry;
}

const HandEntry* Journal::standing(HandEntry::Kind kind, const std::string& key,
                                   const std::string& part) const {
  const auto found = standing_.find({key, kind, part});
  return found == standing_.end() ? nullptr : &found->second;
}

bool Journal::has_marks_for(const std::string& key) const {
  const auto first = standing_.lower_bound({key, HandEntry::mark, ""});
  return first != standing_.end() && first->second.key == key &&
         first->second.kind == HandEntry::mark;
}

std::vector<HandEntry> Journal::all_standing() const {
  std::vector<HandEntry> all;
  all.reserve(standing_.size());
  for (const auto& [place, entry] : standing_)
    if (entry.kind != HandEntry::withdrawal) all.push_back(entry);
  return all;
}

void Journal::add(std::vector<HandEntry> entries) {
  std::erase_if(entries, [&](const HandEntry& entry) {
    const HandEntry* same = standing(entry.kind, entry.key, entry.part);
    return same && std::tie(same->points, same->text, same->is_final, same->work) ==
                       std::tie(entry.points, entry.text, entry.is_final, entry.work);
  });
  if (entries.empty()) return;
  for (HandEntry& entry : entries) {
    entry.at = utc_text(std::time(nullptr));
    entry.by = support::variable("USER");
  }
  write_stored(folder_ / fmt::format("{:06}.json", ++last_file_), {{"entries", entries}});
  for (const HandEntry& entry : entries) apply(entry);
}

}  // namespace lab::classroom
