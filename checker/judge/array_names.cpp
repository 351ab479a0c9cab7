#include "judge/array_names.hpp"

#include <regex>
#include <set>

namespace lab::judge {
namespace {

bool holds(const std::string& text, const std::string& pattern) {
  return std::regex_search(text, std::regex(pattern));
}

bool is_identifier(const std::string& text) {
  return text.size() < longest_line && holds(text, R"(^\w+$)");
}

std::string parameter_name(const std::string& source, const protocol::Argument& argument) {
  if (!is_identifier(argument.kernel) || argument.index > 64) return "";
  const std::regex heading(R"(__global__[^;{}]{0,100}\b)" + argument.kernel +
                           R"(\s{0,9}\(([^()<>;{}]{0,600})\)\s{0,9}\{)");
  const std::sregex_iterator definition(source.begin(), source.end(), heading);
  if (std::distance(definition, {}) != 1) return "";
  const std::string parameters = definition->str(1);
  std::smatch found;
  const std::regex pointer("^(?:[^,]*,){" + std::to_string(argument.index) +
                           R"(}[^,]*\*[\w\s]*\b(\w+)\s*(,|$))");
  return std::regex_search(parameters, found, pointer) ? found.str(1) : "";
}

}  // namespace

std::optional<std::string> buffer_allocated_by(const std::string& line) {
  static const std::regex allocation(
      R"(cuda(?:Malloc|HostAlloc)\w* ?\([^&,]{0,40}& ?([\w.>\[\]-]{1,40}) ?[,)]|device_vector<[^;=()]{1,60}> (\w{1,40}) ?[({=])");
  if (line.size() > longest_line) return std::nullopt;
  const std::sregex_iterator first(line.begin(), line.end(), allocation);
  if (std::distance(first, {}) != 1) return std::nullopt;
  return first->str(1) + first->str(2);
}

std::string buffer_name(const std::string& source, const std::string& allocating_line,
                        const protocol::Argument& argument) {
  std::string allocated = buffer_allocated_by(allocating_line).value_or("");
  // A function that allocates for others calls every buffer the same.
  const bool is_passed_on = is_identifier(allocated) && holds(source, "return " + allocated + ";");
  if (!allocated.empty() && !is_passed_on) return allocated;
  const std::string parameter = parameter_name(source, argument);
  return parameter.empty() ? allocated : parameter;
}

bool is_member_array(const std::string& source, const std::string& name) {
  return is_identifier(name) &&
         holds(source, R"((struct|class) \w{1,40}\s{0,9}\{[^{}()]{0,400}\b)" + name + R"(\[)");
}

std::string host_buffer_name(const std::string& allocating_line, const std::string& copying_line) {
  static const std::regex allocation(
      R"((\w{1,40}) ?= ?(?:new\b|[^;=,]{0,40}\b[mc]alloc ?\()|\bvector<[^;=()]{1,60}> ?(\w{1,40}) ?[({=])");
  if (allocating_line.size() > longest_line || copying_line.size() > longest_line) return "";
  // With two indices, or an index and a member, it would be one of the rows.
  const auto is_copied = [&](const std::string& name) {
    return holds(copying_line,
                 "[(,] ?(&" + name + R"(\[[^\]]*\]|)" + name + R"((\.data\(\))?) ?[,+])");
  };
  std::set<std::string> names;
  for (std::sregex_iterator at(allocating_line.begin(), allocating_line.end(), allocation), end;
       at != end; ++at)
    if (const std::string name = at->str(1) + at->str(2); is_copied(name)) names.insert(name);
  return names.size() == 1 ? *names.begin() : "";
}

std::string local_array_name(const std::string& source, const std::string& line) {
  static const std::regex indexed(R"((\w{1,40})\[)");
  if (line.size() > longest_line) return "";
  std::set<std::string> names;
  for (std::sregex_iterator at(line.begin(), line.end(), indexed), end; at != end; ++at) {
    const std::string name = at->str(1);
    if (!holds(source, R"((\* ?|__restrict__ ))" + name + R"(\s{0,9}[,;)=])") &&
        !holds(source, R"(__(shared|constant|device)__[^;(]{1,200}\b)" + name + R"(\[)"))
      names.insert(name);
  }
  return names.size() == 1 ? *names.begin() : "";
}

}  // namespace lab::judge
