#include "judge/memset_notes.hpp"

#include <regex>
#include <set>

#include "judge/array_names.hpp"
#include "support/text.hpp"

namespace lab::judge {
namespace {

// The last word of the type that the name points to, if all its declarations agree.
std::string pointee_of(const std::string& name, const std::string& source) {
  const std::regex declaration(
      R"((\w+)(?: const)?(?:[ *]+\w+(?:\[\w*\])?(?: ?= ?\w+)?,)* ?\* ?(?:const |__restrict__ )*)" +
      name + R"( ?[,;=)])");
  std::set<std::string> types;
  for (const std::string_view whole : support::split_lines(source)) {
    if (whole.size() > longest_line || whole.find(name) == std::string_view::npos) continue;
    const std::string line(whole);
    for (std::sregex_iterator at(line.begin(), line.end(), declaration), end; at != end; ++at)
      types.insert(at->str(1));
  }
  for (const char* keyword : {"return", "sizeof", "else"}) types.erase(keyword);
  return types.size() == 1 ? *types.begin() : "";
}

// By the pointer's declaration, or else by the sizeof in the call.
std::string element_type(const std::string& source, const std::string& line) {
  static const std::regex of_bytes(R"(sizeof ?\( ?(?:unsigned )?(char|bool|u?int8_t) ?\))");
  static const std::regex pointer(R"(cudaMemset\w* ?\( ?(?:\w+(?:\.|->))*(\w+) ?[,+])");
  static const std::regex of_any(R"(sizeof ?\( ?(?:unsigned )?(\w+) ?\))");
  std::smatch found;
  if (line.size() > longest_line) return "";
  if (std::regex_search(line, found, of_bytes)) return found[1];
  if (std::regex_search(line, found, pointer))
    if (std::string type = pointee_of(found[1], source); !type.empty() && type != "void")
      return type;
  return std::regex_search(line, found, of_any) ? found.str(1) : "";
}

}  // namespace

bool is_unfounded_memset_note(const protocol::Diagnostic& note, const std::string& source,
                              const std::string& line) {
  using protocol::Id;
  if (note.id != Id::memset_copied_to_host && note.id != Id::memset_read_as_elements) return false;
  static const std::regex bytes(R"(u?char[1-4]?|bool|u?int8_t|byte)");
  static const std::regex reals("float|double");
  static const std::regex words("float|double|int|unsigned|long|u?int(32|64)_t|size_t");
  const bool is_minus_one = note.arguments.at("value") == "-1";
  // 0xffffffff arrives as -1 too, and is a way to ask for NaNs.
  if (is_minus_one && line.find("-1") == std::string::npos) return true;
  const std::string type = element_type(source, line);
  if (note.id == Id::memset_read_as_elements) return std::regex_match(type, bytes);
  return !std::regex_match(type, is_minus_one ? reals : words);
}

}  // namespace lab::judge
