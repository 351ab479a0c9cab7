#include "classroom/submission.hpp"

#include <fmt/format.h>

#include "classroom/bundle.hpp"
#include "classroom/names.hpp"
#include "classroom/stored.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "toolchain/compiler.hpp"

namespace lab::classroom {
namespace {

using Files = std::map<std::string, std::string>;

constexpr std::size_t largest_hand_part = std::size_t{32} << 20;

// The answer and its headers, by their paths from its folder.
Files files_of(const course::Lesson& lesson, const std::string& source, Packed& packed) {
  Files files{{lesson.file().filename(), source}};
  const auto find = [&](const fs::path& includer,
                        std::string_view name) -> std::optional<support::SourceFile> {
    const fs::path path = (includer.parent_path() / name).lexically_normal();
    const auto header = toolchain::header_beside(lesson.folder / includer, name);
    if (!header) return std::nullopt;
    const fs::path in_course = ("lessons" / lesson.folder.filename() / path).lexically_normal();
    if (stays_in_course(path) && OwnHeaders::may_be_included(path.filename()) &&
        !is_labs_own({in_course.begin(), in_course.end()}))
      return support::SourceFile{path, header->bytes};
    packed.warnings.push_back(
        fmt::format("{} includes {}, which cannot be handed in. Keep its code in a .cuh file "
                    "beside the lesson's.",
                    support::shown_path(lesson.file()), name));
    return std::nullopt;
  };
  for (const support::SourceFile& header :
       support::headers_of({lesson.file().filename(), source}, find))
    files[header.path] = header.bytes;
  return files;
}

// All in one folder if they can be, and otherwise each where it lies in the copy.
Files laid_out(const std::map<fs::path, Files>& by_folder) {
  Files flat;
  Files nested;
  bool can_be_flat = true;
  for (const auto& [folder, files] : by_folder)
    for (const auto& [name, bytes] : files) {
      can_be_flat &=
          !name.starts_with("..") && flat.try_emplace(name, bytes).first->second == bytes;
      nested[("lessons" / folder / name).lexically_normal()] = bytes;
    }
  return can_be_flat ? flat : nested;
}

void add_hand_part(const Assignment::HandPart& part, Files& files, Packed& packed) {
  const std::size_t before = files.size();
  for (const fs::directory_entry& file : fs::directory_iterator(course::course_folder())) {
    if (!file.is_regular_file() ||
        support::lower(file.path().stem()) != support::lower(part.name) ||
        file.path() == packed.place)
      continue;
    if (file.file_size() > largest_hand_part)
      throw support::UsageError(support::shown_path(file) +
                                " is over 32 MiB, which is too large to pack.");
    files[file.path().filename()] = support::read_file(file).value_or("");
  }
  if (files.size() == before)
    packed.warnings.push_back(
        fmt::format("A person marks your {0}, and no file such as {0}.pdf is in {1}. Put it there, "
                    "unless it is handed in another way.",
                    part.name, course::course_folder().string()));
}

}  // namespace

Packed pack_submission(const Assignment& assignment, fs::path zip) {
  Packed packed{std::move(zip), {}, {}};
  std::map<fs::path, Files> by_folder;
  for (const Assignment::Part& part : assignment.parts) {
    const std::string name = support::shown_path(part.lesson.file());
    const std::optional<std::string> source = support::read_file(part.lesson.file());
    if (!source) {
      packed.warnings.push_back(name + " is missing, and is left out.");
      continue;
    }
    const Files& own = by_folder[part.lesson.folder.filename()] =
        files_of(part.lesson, *source, packed);
    if (own.size() == 1 && is_untouched(*source, part.lesson))
      packed.warnings.push_back(name + " is still the starter, which earns nothing.");
  }
  if (by_folder.empty())
    throw support::UsageError(
        "There is nothing to hand in. ./lab reset NN brings a lesson's file back.");
  Files files = laid_out(by_folder);
  for (const Assignment::HandPart& part : assignment.by_hand) add_hand_part(part, files, packed);
  for (const auto& [name, bytes] : files) packed.names.push_back(name);
  if (has_archive_library()) {
    write_zip(packed.place, files);
    return packed;
  }
  packed.place.replace_extension();
  for (const auto& [name, bytes] : files) update_file(packed.place / name, bytes);
  return packed;
}

}  // namespace lab::classroom
