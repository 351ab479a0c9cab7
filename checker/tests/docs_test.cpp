// The pages are true: their commands work, their links lead somewhere, the parts keep apart.
#include <regex>
#include <set>

#include "support/files.hpp"
#include "support/text.hpp"
#include "tests/classroom/school.hpp"

namespace lab::tests {
namespace {

std::vector<fs::path> all_pages() {
  std::vector<fs::path> pages = files_in("docs", ".md");
  pages.push_back(root() / "README.md");
  for (const course::Lesson& lesson : lessons())
    pages.insert(pages.end(),
                 {lesson.folder / "README.md", lesson.solution().parent_path() / "README.md"});
  return pages;
}

// The first group of every match.
Words captured(const std::string& text, const char* pattern) {
  const std::regex expression(pattern);
  Words found;
  for (std::sregex_iterator match(text.begin(), text.end(), expression), end; match != end; ++match)
    found.push_back(match->str(1));
  return found;
}

std::string anchor_of(const std::string& heading) {
  std::string anchor;
  for (const unsigned char letter : heading)
    if (std::isalnum(letter) || letter == '-' || letter == ' ')
      anchor += letter == ' ' ? '-' : static_cast<char>(std::tolower(letter));
  return anchor;
}

// A fresh course, and the files that the pages take for granted.
class PageReader {
 public:
  PageReader() {
    for (const char* part : {"lessons", "solutions", "docs", "checker", "lab", "meson.build",
                             "meson_options.txt", "environment.yml", "README.md"})
      fs::copy(root() / part, home_.path() / part, fs::copy_options::recursive);
    for (const course::Lesson& lesson : lessons())
      support::write_file(home_.path() / lesson.file().lexically_relative(root()),
                          text_of(lesson.starter()));
    // The launcher would set up a toolchain and a build of its own.
    support::write_file(home_.path() / "lab", "#!/bin/sh\nexec \"$BUILT_LAB\" \"$@\"\n");
    write_files(
        home_.path(),
        {{"hw.toml", captured(text_of(root() / "docs/classroom.md"), "```toml\n([^`]*)").at(0)},
         {"submissions.zip", zip_of({{"ann_7_1_lesson05.cu", solution_of("05")}})},
         {"export.csv",
          "Student,ID,SIS User ID,SIS Login ID,Section,Homework 2 (1)\nAnn,7,,ann,A,\n"},
         {"program.cu", "__global__ void idle() {}\nint main() { idle<<<1, 32>>>(); }\n"},
         {"include/empty.h", ""}});
  }

  Result type(const std::string& line) const {
    const support::Finished finished = support::run({{"/bin/sh", "-c", line},
                                                     home_.path(),
                                                     {{"BUILT_LAB", lab_program()},
                                                      {"KERNEL_LAB_COURSE", home_.path()},
                                                      {"CUDA_VISIBLE_DEVICES", ""}}},
                                                    {.seconds = 900});
    REQUIRE_MESSAGE(finished.ending.why == support::Ending::exited, finished.output);
    return {finished.ending.code, finished.output, {}};
  }

 private:
  TemporaryFolder home_;
};

}  // namespace

TEST_CASE_FIXTURE(PageReader, "the commands that the pages show work on a fresh course") {
  // Not typed here: the launcher's own commands, a job on Slurm and each starter's check, which
  // other tests run; and all but one of the benchmarks, which take a minute each.
  const std::regex left_out(
      R"(^\./lab (setup|test|shell|check \d\d[a-z]?$|bench (?!17))| --slurm )");
  std::set<std::string> typed;
  for (const fs::path& page : all_pages())
    for (const std::string& block : captured(text_of(page), "```sh(\n[^`]*)"))
      for (const std::string& line : captured(block, "\n(\\./lab [^#\n]*[^#\\s])")) {
        if (std::regex_search(line, left_out) || !typed.insert(line).second) continue;
        if (line.starts_with("./lab grade") && !can_grade()) continue;
        // A starter fails before it reaches a large size, and the ladder has a test of its own.
        const std::string options = !line.starts_with("./lab show")            ? ""
                                    : line.find("--size") == std::string::npos ? " --no-ladder"
                                                                               : " --solution";
        const Result result = type(line + options);
        INFO(page.string(), ": ", line, "\n", result.text);
        CHECK(result.status == 0);
      }
  CHECK(typed.size() > 10);
}

TEST_CASE_FIXTURE(PageReader, "a command that a page shows with its output gives that output") {
  int transcripts = 0;
  for (const fs::path& page : all_pages())
    for (const std::string& block :
         captured(text_of(page), "```\n\\$ ([^\n]*\n(?:(?!```).*\n)*)")) {
      const std::size_t end = block.find('\n');
      const Result result = type(block.substr(0, end));
      INFO(page.string());
      for (const std::string_view line : support::split_lines(std::string_view(block).substr(end)))
        CHECK_SAYS(result.text, squeezed(line));
      ++transcripts;
    }
  CHECK(transcripts > 0);
}

TEST_CASE("every link in the pages leads to a file, and to a heading if it names one") {
  for (const fs::path& page : all_pages())
    for (const std::string& link : captured(text_of(page), R"([^\[]\]\(([^): ]+)\))")) {
      INFO(page.string(), ": ", link);
      const std::size_t mark = link.find('#');
      const fs::path target = mark == 0 ? page : page.parent_path() / link.substr(0, mark);
      REQUIRE(fs::exists(target));
      if (mark == std::string::npos) continue;
      const Words headings = captured(text_of(target), "\n#+ (.*)");
      CHECK(std::ranges::count(headings, link.substr(mark + 1), anchor_of) == 1);
    }
}

TEST_CASE("each part includes only what the architecture's table allows") {
  const Words rows = captured(text_of(root() / "docs/architecture.md"), "\n\\| (`\\w+` .*) \\|");
  REQUIRE(rows.size() == 16);
  for (const std::string& row : rows) {
    const std::string part = captured(row, "`(\\w+)`").at(0);
    Words allowed = captured(row.substr(row.rfind('|')), "`([^`]+)`");
    allowed.push_back(part);
    for (const fs::path& file : fs::recursive_directory_iterator(root() / "checker" / part)) {
      if (!file.extension().string().ends_with("pp")) continue;
      for (const std::string& header : captured(text_of(file), "#include \"(\\w+/[^\"]+)\""))
        CHECK_MESSAGE(
            std::ranges::any_of(allowed,
                                [&](const std::string& name) { return header.starts_with(name); }),
            file.string(), " includes ", header);
    }
  }
}

}  // namespace lab::tests
