#include "tests/classroom/school.hpp"

#include <netinet/in.h>
#include <sys/socket.h>

#include "classroom/archive.hpp"
#include "classroom/sandbox.hpp"
#include "classroom/table.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "toolchain/search_path.hpp"

namespace lab::tests {
namespace {

// By Python's library, which Meson brings, and which is not the one that reads them.
std::string zip_by_python(const json& entries) {
  const TemporaryFolder folder;
  support::write_file(folder.path() / "entries", entries.dump());
  const support::Finished python =
      support::run({{toolchain::find_program("python3").value_or("python3"), "-c", R"(
import json, zipfile
with zipfile.ZipFile("out", "w") as out:
    for name, data, mode in json.load(open("entries", encoding="utf-8")):
        entry = zipfile.ZipInfo(name)
        entry.external_attr = mode << 16
        out.writestr(entry, data.encode("latin-1"), zipfile.ZIP_DEFLATED)
)"},
                    folder.path()});
  REQUIRE_MESSAGE(python.ending.succeeded(), python.output);
  return text_of(folder.path() / "out");
}

}  // namespace

School::School(const std::string& settings) {
  support::write_file(*this / "hw.toml", "title = \"Homework 2\"\n" + settings);
}

void School::hand_in(const Files& files) const { write_files(*this / "submissions", files); }

Words School::grade_command(const Words& options) const {
  Words words{"grade", *this / "hw.toml", *this / "submissions", "--out", *this / "out"};
  words.insert(words.end(), options.begin(), options.end());
  return words;
}

Result School::mark(Words arguments) const {
  arguments.insert(arguments.begin(), {"mark", *this / "out"});
  return run_lab(arguments);
}

Words School::with_gradebook(const std::string& bytes) const {
  support::write_file(*this / "export.csv", bytes);
  return {"--gradebook", *this / "export.csv"};
}

Grades grades_in(const fs::path& results) {
  const classroom::Table table(text_of(results / "grades.csv"));
  Grades grades;
  for (std::size_t row = 1; row < table.rows(); ++row)
    for (std::size_t column = 0; column < table.columns(0); ++column)
      grades[table.at(row, 0)][table.at(0, column)] = table.at(row, column);
  return grades;
}

std::vector<json> School::records(const std::string& id) const {
  std::vector<json> all;
  for (const fs::path& file : files_in(*this / ("out/records/" + id), ".json"))
    all.push_back(json::parse(text_of(file)));
  return all;
}

Listener::Listener() : socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  socklen_t size = sizeof address;
  REQUIRE(bind(socket.get(), reinterpret_cast<sockaddr*>(&address), size) == 0);
  REQUIRE(listen(socket.get(), 64) == 0);
  REQUIRE(getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &size) == 0);
  port = ntohs(address.sin_port);
}

void write_files(const fs::path& folder, const Files& files) {
  for (const auto& [name, bytes] : files) {
    fs::create_directories((folder / name).parent_path());
    support::write_file(folder / name, bytes);
  }
}

Files contents_of(const fs::path& folder_or_zip) {
  Files files;
  classroom::walk(
      folder_or_zip,
      [&](const classroom::Entry& entry) {
        fs::path name;
        for (const std::string& part : entry.path) name /= part;
        if (entry.kind == classroom::Entry::file) files[name] = entry.read(SIZE_MAX).value_or("");
      },
      [](const fs::path&) { return true; });
  return files;
}

std::string zip_of(const Files& files) {
  json entries = json::array();
  for (const auto& [name, bytes] : files)
    entries.push_back({name, support::convert(bytes, "LATIN1", "UTF-8").value_or(""), 0100644});
  return zip_by_python(entries);
}

std::string zip_with_link(const std::string& name, const std::string& target) {
  return zip_by_python(json::array({{name, target, 0120777}}));
}

std::string solution_of(const std::string& lesson) {
  return text_of(course::find_lesson(lesson).solution());
}

std::string standalone(const std::string& answer) {
  const fs::path answers = root() / "checker/tests/answers";
  const std::string include = "#include \"../parts.cuh\"";
  const std::string text = text_of(answers / answer);
  return text.find(include) == std::string::npos
             ? text
             : replaced(text, include, text_of(answers / "parts.cuh"));
}

bool can_grade() {
  try {
    classroom::require_sandbox({});
    if (!classroom::has_archive_library()) skip("grading a class, which needs libarchive");
    return classroom::has_archive_library();
  } catch (const support::CannotJudge& error) {
    skip(error.what());
    return false;
  }
}

}  // namespace lab::tests
