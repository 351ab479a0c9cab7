#include "classroom/download.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>
#include <set>

#include "classroom/names.hpp"

namespace lab::classroom {
namespace {

using Walk = std::function<void(const Visit&)>;

constexpr std::size_t deepest_wrapping = 3;

// What the names at one depth look like.
struct Level {
  std::set<std::string> folders;
  std::size_t labelled = 0;  // Files that a site named.
  std::size_t unlabelled =
      0;  // Answers and archives that are in a folder, or could be a student's own.
  bool is_lab = false;
  std::map<std::string, std::set<std::string>> holders;  // Of each lesson, and of archives.

  bool from_site() const { return labelled != 0 && labelled >= unlabelled; }
  bool lists_students() const {
    return from_site() || (!is_lab && std::ranges::any_of(holders, [](const auto& held) {
             return held.second.size() > 1;
           }));
  }
};

std::optional<Label> site_label(const Entry& entry, std::size_t depth) {
  return label_from_site(entry.path[depth],
                         depth + 1 == entry.path.size() && entry.kind != Entry::folder);
}

// How many folders are wrapped round the whole class, and whether a site named what they hold.
std::pair<std::size_t, bool> find_students(const Walk& each, const Assignment& assignment) {
  std::array<Level, deepest_wrapping + 1> levels;
  each([&](const Entry& entry) {
    if (std::ranges::any_of(entry.path, is_litter)) return;
    const auto lesson = lesson_named_by(entry.path.back(), assignment.challenges);
    const bool is_own = !is_labs_own(entry.path);
    for (std::size_t depth = 0; depth < std::min(levels.size(), entry.path.size()); ++depth) {
      Level& level = levels[depth];
      const std::string& name = entry.path[depth];
      if (depth + 1 < entry.path.size() && level.folders.size() < 2) level.folders.insert(name);
      const bool is_labelled = site_label(entry, depth).has_value();
      level.labelled += is_labelled;
      level.is_lab |= name == "lessons";
      if (!is_own || !(lesson ? depth + 1 < entry.path.size() : is_archive_name(entry.path.back())))
        continue;
      level.unlabelled += !is_labelled;
      if (auto& holders = level.holders[lesson ? lesson->number : ""]; holders.size() < 2)
        holders.insert(name);
    }
  });
  for (std::size_t depth = 0; depth < levels.size(); ++depth) {
    if (levels[depth].lists_students()) return {depth, levels[depth].from_site()};
    if (levels[depth].folders.size() != 1) break;
  }
  return {0, false};
}

std::optional<Label> label_of(const Entry& entry, std::size_t depth, bool from_site) {
  if (from_site) return site_label(entry, depth);
  const std::string& name = entry.path[depth];
  if (name.starts_with('.')) return std::nullopt;
  if (depth + 1 < entry.path.size() || entry.kind == Entry::folder) return Label{{name, name}, {}};
  if (entry.kind == Entry::link || !is_archive_name(name)) return std::nullopt;
  fs::path stem = fs::path(name).stem();
  if (stem.extension() == ".tar") stem = stem.stem();
  return Label{{stem, stem}, name};
}

}  // namespace

Download read_download(const fs::path& download, const fs::path& results,
                       const Assignment& assignment, const Keep& keep) {
  const auto enters = [&](const fs::path& folder) {
    std::error_code ignored;
    return !is_litter(folder.filename()) && !equivalent(folder, results, ignored);
  };
  const Walk each = [&](const Visit& visit) { walk(download, visit, enters); };
  const std::pair layout = find_students(each, assignment);
  const std::size_t depth = layout.first;

  Download sorted;
  OwnHeaders::Pool pool;
  std::map<std::string, Bundle> bundles;
  each([&](const Entry& entry) {
    if (std::ranges::any_of(entry.path | std::views::take(depth + 1), is_litter)) return;
    const std::optional<Label> label =
        depth < entry.path.size() ? label_of(entry, depth, layout.second) : std::nullopt;
    if (!label) {
      if (entry.kind != Entry::folder)
        sorted.unmatched.push_back(fmt::format("{}", fmt::join(entry.path, "/")));
      return;
    }
    Bundle& bundle = bundles.try_emplace(label->student.id, label->student, assignment, keep, pool)
                         .first->second;
    Entry own = entry;
    own.path.erase(own.path.begin(), own.path.begin() + std::ptrdiff_t(depth) + 1);
    if (!label->rest.empty()) own.path.insert(own.path.begin(), label->rest);
    if (!own.path.empty()) bundle.add(own, label->student.late);
  });
  for (const auto& [id, bundle] : bundles) sorted.students.push_back(bundle.settle());
  std::ranges::sort(sorted.unmatched);
  return sorted;
}

Student read_submission(const fs::path& folder, const Assignment& assignment, const Keep& keep) {
  OwnHeaders::Pool pool;
  Bundle bundle({"student", "student"}, assignment, keep, pool);
  walk(
      folder, [&](const Entry& entry) { bundle.add(entry, false); },
      [](const fs::path&) { return true; });
  return bundle.settle();
}

}  // namespace lab::classroom
