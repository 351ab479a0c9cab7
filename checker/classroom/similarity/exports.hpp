// One lesson's answers, laid out as JPlag, Dolos and MOSS read them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace lab::classroom::similarity {

struct Exported {
  std::string id;
  std::string name;
  std::string source;  // With its headers.
};

void write_exports(const std::filesystem::path& folder, const std::string& lesson,
                   const std::vector<Exported>& answers, const std::string& starter);

}  // namespace lab::classroom::similarity
