// Files as people really save them, and files that hold no answer.
#include "support/files.hpp"
#include "support/text.hpp"
#include "tests/support.hpp"
#include "toolchain/compiler.hpp"

namespace lab::tests {
namespace {

const std::string signature = "void reduce(const int* in, std::size_t n, int* out, int* scratch)";

std::string solution() { return text_of(course::find_lesson("07").solution()); }
std::string starter() { return text_of(course::find_lesson("07").starter()); }

std::string in_utf16(const std::string& ascii) {
  std::string bytes = "\xFF\xFE";
  for (const char c : ascii) bytes += {c, '\0'};
  return bytes;
}

json without_file_names(json findings) {
  for (json& finding : findings)
    for (json& location : finding.at("locations")) location.erase("file");
  return findings;
}

json rejection(std::string_view text) {
  const Result result = check_text("04", text);
  INFO(result.text);
  REQUIRE(result.status == 1);
  CHECK(result.row("answers") == "failed");
  for (const char* row : {"faults", "technique", "time"}) CHECK(result.row(row) == "unchecked");
  CHECK(support::split_lines(result.text).size() < 30);
  CHECK_NEVER_SAYS(result.text, "_Z");
  CHECK_NEVER_SAYS(result.text, "[with ");
  return result.first_finding();
}

std::string message_of(const json& finding) { return finding.at("message"); }

}  // namespace

TEST_CASE("line ends, byte order marks and comments in any script change nothing") {
  const json clean = without_file_names(check_text("07", starter()).report.at("findings"));
  const std::vector<std::string (*)(const std::string&)> saves{
      [](const std::string& text) { return "\xEF\xBB\xBF" + replaced(text, "\n", "\r\n"); },
      [](const std::string& text) { return replaced(text, "\n", "\r"); },
      [](const std::string& text) {
        return replaced(text, "// Each", "// Größe, 合計, сумма 🙂. Each");
      },
      [](const std::string& text) { return replaced(text, "// Each", "// Gr\xF6\xDF. Each"); },
      [](const std::string& text) { return in_utf16(replaced(text, "\n", "\r\n")); },
      [](const std::string& text) { return text.substr(0, text.size() - 1); }};
  for (const auto& save : saves)
    CHECK(without_file_names(check_text("07", save(starter())).report.at("findings")) == clean);
  CHECK(check_text("07", saves[0](saves[2](solution()))).status == 0);
}

TEST_CASE("a file's name is only a name") {
  for (const std::string name : {"my answer (1).cu", "$(echo no) `x` 'q' \"é\".cu", "-o.cpp"}) {
    const Result result = check_text("07", starter(), name);
    INFO(result.text);
    CHECK(fs::path(result.first_finding().at("locations").at(0).at("file").get<std::string>())
              .filename() == name);
  }
  CHECK_SAYS(check_text("07", starter(), "it's.cu").text, "it'\\''s.cu'");
}

TEST_CASE("a change to an included header is noticed") {
  const TemporaryFolder folder;
  fs::create_directory(folder.path() / "my code");
  const fs::path file = folder.path() / "my code/answer.cu";
  support::write_file(file, "#include \"my kernel.cuh\"\n");
  support::write_file(folder.path() / "my code/my kernel.cuh", solution());
  CHECK(check("07", file).status == 0);
  support::write_file(folder.path() / "my code/my kernel.cuh", starter());
  CHECK_SAYS(check("07", file).text, "my kernel.cuh:13");
}

TEST_CASE("a file with a main() of its own passes") {
  CHECK(check_text("07", solution() + "int main() { return 1; }\n").status == 0);
}

TEST_CASE("a file without the function is told what to define") {
  CHECK(message_of(rejection("")) == "The file is empty.");
  CHECK_SAYS(rejection("int other;").at("advice").get<std::string>(), signature);
  CHECK_SAYS(message_of(rejection("namespace mine {" + signature + " {} }")),
             "does not define reduce()");
  CHECK_SAYS(message_of(rejection("void reduce(int*, int, int*, int*) {}")),
             "reduce(int*, int, int*, int*), whose parameters differ");
  CHECK_SAYS(message_of(rejection("__global__ " + signature + " {}")), "is a kernel here");
}

TEST_CASE("a compiler's error is shown briefly, at the learner's line") {
  const auto error_at = [](const std::string& text, unsigned line, const char* words) {
    const json finding = rejection(text);
    CHECK(finding.at("kind") == "compile-error");
    CHECK_SAYS(message_of(finding), words);
    if (line != 0) CHECK(finding.at("locations").at(0).at("line") == line);
  };
  error_at("\n__global__ void k(int* p) { *p = nothing; }\n", 2, "\"nothing\" is undefined");
  error_at("#include \"absent.h\"\n", 1, "absent.h");
  error_at("#error not yet\n", 1, "not yet");
  error_at("void helper();\n" + signature + " {\n  helper();\n}\n", 3,
           "undefined reference to `helper()'");
  error_at(
      "#include <algorithm>\n#include <list>\nvoid f(std::list<int>& l) {\n  std::sort(l.begin(), "
      "l.end());\n}\n",
      4, "no operator");
  error_at("__global__ void big(int* p) { __shared__ int a[99999]; a[*p] = 1; *p = a[3]; }", 0,
           "'big' uses too much shared data");
  error_at("__global__ void k() { asm(\"nonsense;\"); }", 0, "nonsense");
  error_at("int f() {\n", 1, "expected a \"}\"");
  CHECK_SAYS(rejection("__global__ void k(int* p) { cudaMemsetAsync(p, 0, 4); }")
                 .at("advice")
                 .get<std::string>(),
             "Call it from host code");
}

TEST_CASE("what is not source code is refused at once") {
  CHECK_SAYS(message_of(rejection(std::string(toolchain::largest_source + 1, ' '))),
             "the limit is 1,048,576");
  CHECK_SAYS(message_of(rejection(std::string("PK\3\4\0\0", 6))), "not a text file");
}

}  // namespace lab::tests
