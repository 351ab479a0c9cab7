#include "classroom/own_headers.hpp"

#include <fmt/format.h>

#include "classroom/names.hpp"
#include "config.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "toolchain/program.hpp"

namespace lab::classroom {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_source_bytes = std::size_t{8} << 20;  // Of one student.
constexpr std::size_t most_source_files = 2000;

}  // namespace

bool stays_in_course(const fs::path& from_answer) {
  return from_answer.is_relative() && std::ranges::count(from_answer, "..") <= 2;
}

std::map<std::string, std::string> headers_handed_out(const course::Lesson& lesson) {
  std::map<std::string, std::string> headers;
  const std::array<std::pair<std::string, fs::path>, 3> folders{
      {{"", lesson.folder},
       {"../common/", fs::path(config::root) / "lessons/common"},
       {"../common/", lesson.folder.parent_path() / "common"}}};
  for (const auto& [prefix, folder] : folders)
    for (const auto& [name, text] : course::code_in(folder))
      if (toolchain::is_header(name)) headers[prefix + name] = text;
  return headers;
}

bool OwnHeaders::may_be_included(const std::string& file) {
  constexpr std::array endings{"",     ".h",   ".hh",  ".hpp", ".hxx", ".cuh", ".cu",  ".c",  ".cc",
                               ".cpp", ".cxx", ".inc", ".inl", ".ipp", ".tpp", ".def", ".txt"};
  return std::ranges::count(endings, support::lower(fs::path(file).extension())) != 0;
}

void OwnHeaders::add(const std::string& name, std::optional<std::string> bytes, Pool& pool) {
  if (bytes && (bytes_ + bytes->size() > most_source_bytes || files_.size() >= most_source_files))
    bytes.reset();
  bytes_ += bytes ? bytes->size() : 0;
  files_[name] = bytes ? &*pool.insert(std::move(*bytes)).first : nullptr;
}

// A site keeps no folders, and adds to the name of a file that is sent again.
std::optional<std::string> OwnHeaders::sent_for(const fs::path& wanted) const {
  if (files_.contains(wanted)) return wanted;
  std::optional<std::string> found;
  for (const auto& [name, bytes] : files_) {
    if (!is_copy_of(fs::path(name).filename(), wanted.filename())) continue;
    if (found && files_.at(*found) != bytes)
      throw Refused(fmt::format("It includes {}. {} and {} differ, and either may be meant.",
                                wanted.filename().string(), *found, name));
    found = found.value_or(name);
  }
  return found;
}

std::map<std::string, OwnHeaders::Included> OwnHeaders::included_by(
    const support::SourceFile& answer, const course::Lesson& lesson) const {
  std::map<std::string, Included> included;
  std::optional<std::map<std::string, std::string>> handed_out;
  const auto find = [&](const fs::path& includer,
                        std::string_view name) -> std::optional<support::SourceFile> {
    const fs::path path = (includer.parent_path() / name).lexically_normal();
    if (!stays_in_course(path) || !path.has_filename()) return std::nullopt;
    if (!handed_out) handed_out = headers_handed_out(lesson);
    const auto given = handed_out->find(path);
    const auto sent = sent_for((answer.path.parent_path() / path).lexically_normal());
    if (sent == answer.path.string() || (!sent && given == handed_out->end())) return std::nullopt;
    if (!sent) return support::SourceFile{path, given->second};
    const std::string* bytes = files_.at(*sent);
    if (!bytes)
      throw Refused(fmt::format(
          "It includes {}, which is a link, is over 1 MiB, or is past 8 MiB of source.", *sent));
    if (given == handed_out->end() || given->second != *bytes) included[path] = {*sent, *bytes};
    return support::SourceFile{path, *bytes};
  };
  support::headers_of({lesson.file().filename(), answer.bytes}, find);
  return included;
}

}  // namespace lab::classroom
