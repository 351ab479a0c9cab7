#include "classroom/similarity/exports.hpp"

#include <fmt/format.h>

#include "classroom/ledger.hpp"
#include "classroom/table.hpp"
#include "support/files.hpp"

namespace lab::classroom::similarity {

void write_exports(const fs::path& folder, const std::string& lesson,
                   const std::vector<Exported>& answers, const std::string& starter) {
  // Each detector knows a language by its ending, and none knows .cu.
  const std::string name = fmt::format("lesson{}.cpp", lesson);
  std::map<fs::path, std::string> files{{fs::path("starter") / name, starter}};
  std::string info = "filename,full_name\n";
  for (const Exported& answer : answers) {
    const fs::path file = fs::path("students") / file_name_for(answer.id) / name;
    files[file] = answer.source;
    info += fmt::format("{},{}\n", csv_text(file), csv_text(answer.name));
  }
  files["info.csv"] = info;

  std::error_code none_yet;
  for (const fs::path& student : fs::directory_iterator(folder / "students", none_yet))
    if (!files.contains(student.lexically_relative(folder) / name)) {
      fs::remove(student / name, none_yet);
      fs::remove(student, none_yet);  // Only if nothing else was put there.
    }
  // Every run makes them anew from the records, so they need not wait for the disk.
  for (const auto& [file, bytes] : files) {
    if (support::read_file(folder / file) == bytes) continue;
    fs::create_directories((folder / file).parent_path());
    support::write_file(folder / file, bytes);
  }
}

}  // namespace lab::classroom::similarity
