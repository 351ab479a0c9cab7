// `read`, `solution`, and suggestions.
#include "support/files.hpp"
#include "support/text.hpp"
#include "tests/study/learner.hpp"
#include "tests/study/terminal.hpp"

namespace lab::tests {
namespace {

constexpr const char* page = R"(# Apples

> "It is *wrong*,
> sometimes."

Mark it `__shared__`, as __shared__ is, so that a * b * c is **right** for x[i](0
and `2 * t`.
<!-- Not for learners. -->

![Lanes at work](picture.svg)

## Steps

1. Open [lesson01.cu](lesson01.cu).
2. See [the next](../02-bananas/README.md#top), and
   [a site](https://example.org/a_b_c).

```
 *a*   |_/
```

| Key | Does |
|---|--:|
| `a\|b` | Either |
)";

constexpr std::string_view rendered = R"(Apples
======

  | "It is wrong, sometimes."

Mark it `__shared__`, as __shared__ is, so that a * b * c is right for x[i](0 and `2 * t`.

[Picture: Lanes at work. Open lessons/01-apples/picture.svg in a browser.]

Steps
-----

1. Open lessons/01-apples/lesson01.cu.
2. See the next (./lab read 02), and a site (https://example.org/a_b_c).

   *a*   |_/

  Key    Does
  -----  ------
  `a|b`  Either
)";

}  // namespace

TEST_CASE_FIXTURE(Learner, "a page is set for a terminal, however it was saved") {
  for (const std::string& saved :
       {std::string(page), "\xEF\xBB\xBF" + replaced(page, "\n", "\r\n")}) {
    support::write_file(folder("01") / "README.md", saved);
    CHECK(lab({"read", "1"}).text == rendered);
  }
  fs::remove(folder("01") / "README.md");
  CHECK_SAYS(lab({"read", "1"}).text, "Cannot read lessons/01-apples/README.md");
}

TEST_CASE_FIXTURE(Learner, "a page's blocks nest, and an entity cannot steer the terminal") {
  support::write_file(folder("01") / "README.md",
                      "- A vector<int> &lt; &#27;[2J\n  - of [these][home]\n\n"
                      "> 3. First\n> 4. Then\n\n[home]: https://example.org/__x__\n");
  CHECK(lab({"read", "1"}).text ==
        "- A vector<int> < ?[2J\n  - of these (https://example.org/__x__)\n\n"
        "  | 3. First\n  | 4. Then\n");
}

TEST_CASE_FIXTURE(Learner, "a page fits a narrow terminal, and has colour only there") {
  std::string words;
  for (int i = 0; i < 40; ++i) words += "`größe` ";
  support::write_file(folder("01") / "README.md",
                      "- " + words + "\n\n| A | B |\n|---|---|\n| " + words + " | last |\n");
  Terminal terminal(command({lab_program(), "read"}));
  CHECK(terminal.finish().succeeded());
  CHECK_SAYS(terminal.written(), "\x1b[36mgröße");
  const std::string screen = replaced(terminal.screen(), "größe", "xxxxx");
  CHECK(std::ranges::count(screen, 'x') == 2 * 40 * 5);
  CHECK(screen.find('\n') == std::string("- ").size() + 13 * 6 - 1);
  for (const std::string_view row : support::split_lines(screen)) CHECK(row.size() < 80);
  CHECK_NEVER_SAYS(lab({"read"}).text, "\x1b");
}

TEST_CASE("no Markdown shows through in the course's own pages") {
  for (const course::Lesson& lesson : lessons()) {
    const Result result = run_lab({"read", lesson.number});
    CHECK_SAYS(result.text, lesson.number);
    for (const char* markup : {"```", "](", "![", "\n#", "\n|"})
      CHECK_NEVER_SAYS(result.text, markup);
  }
}

TEST_CASE_FIXTURE(Learner, "the solution is shown only to someone who has passed or insists") {
  for (const char* script : {"\"$0\" solution 1", "echo no | \"$0\" solution 1"}) {
    const Result refused = shell(script);
    CHECK(refused.status == 1);
    CHECK_SAYS(refused.text, "Show the solution anyway?");
    CHECK_NEVER_SAYS(refused.text, "Debrief");
  }
  CHECK_SAYS(shell("echo y | \"$0\" solution 1").text, "Debrief on apples");

  Terminal terminal(command({lab_program(), "solution", "1"}));
  terminal.await("anyway?");
  terminal.press("\x03");
  CHECK(terminal.finish().why == support::Ending::signalled);
}

TEST_CASE_FIXTURE(Learner, "the solution comes as a diff from the learner's file") {
  support::write_file(file("01"), replaced(starter() + "// \x1b[2J\n", "\n", "\r\n"));
  const std::string text = lab({"solution", "1", "--yes"}).text;
  CHECK(text.substr(text.find("@@")) == R"(@@ -1,6 +1,6 @@
 __global__ void sum(const int* in, size_t n, int* out) {
   int total = 0;
-  for (size_t i = threadIdx.x; i < n; i += blockDim.x) total -= in[i];
+  for (size_t i = threadIdx.x; i < n; i += blockDim.x) total += in[i];
   atomicAdd(out, total);
 }
 
@@ -8,4 +8,3 @@
   cudaMemset(out, 0, sizeof(int));
   sum<<<1, 256>>>(in, n, out);
 }
-// ?[2J
)");

  support::write_file(file("01"), answer());
  const std::string same = lab({"solution", "1", "--yes"}).text;
  CHECK_SAYS(same, "Your file is the same as the solution");
  CHECK_SAYS(same, "@@ -1,6 +1,6 @@");
}

TEST_CASE_FIXTURE(Learner, "a mistyped command, option or lesson gets a suggestion") {
  const std::vector<std::pair<Words, std::string>> cases{
      {{"chekc", "01"}, "Did you mean ./lab check?"},
      {{"Hint"}, "Did you mean ./lab hint?"},
      {{"sol"}, "Did you mean ./lab solution?"},
      {{"tets"}, "Did you mean ./lab test?"},
      {{"status"}, "Did you mean ./lab list?"},
      {{"2"}, "Did you mean ./lab watch 02 or ./lab check 02?"},
      {{"\x1b[2Jxyzzy-xyzzy"}, "no command \"?[2Jxyzzy-xyzzy\""},
      {{"xyzzy"}, "The commands are check,"},
      {{"check", "01", "--solutoin"}, "Did you mean --solution?"},
      {{"check", "bannanas"}, "Did you mean 02 (Counting bananas)?"},
      {{"read", "lessons/03-cherries/lesson03.cu"}, "Did you mean 03"},
      {{"reset", "O1"}, "Did you mean 01"},
      {{"hint", "counting"}, "one of these? 01 Counting apples 02"},
      {{"solution", "99"}, "./lab list"}};
  for (const auto& [arguments, words] : cases) {
    const Result result = lab(arguments);
    CHECK(result.status == 2);
    CHECK_SAYS(result.text, words);
  }
  CHECK_SAYS(lab({"help", "list"}).text, "--json");
}

}  // namespace lab::tests
