// Copies are flagged, and what the starter gave is not.
#include <random>
#include <regex>

#include "classroom/similarity/pairs.hpp"
#include "classroom/tokens.hpp"
#include "tests/classroom/school.hpp"

namespace lab::tests {
namespace {

namespace similarity = classroom::similarity;

std::string starter_of(const std::string& lesson) {
  return text_of(course::find_lesson(lesson).starter());
}

// New names for the variables, a new layout, no comments, and the functions in another order.
std::string disguised(const std::string& source, std::mt19937& random) {
  const std::vector<classroom::Token> tokens = classroom::tokens_of(source);
  std::map<std::string_view, std::string> names;
  for (std::size_t i = 1; i + 1 < tokens.size(); ++i)
    if (tokens[i - 1].is_any({"int", "unsigned", "float", "size_t"}) &&
        tokens[i + 1].is_any({"=", "[", ","}) && tokens[i].kind == classroom::Token::word &&
        !tokens[i].is_any({"x", "y", "int", "long"}))
      names.emplace(tokens[i].text,
                    "v" + std::to_string(names.size()) + "_" + std::to_string(random() % 1000));
  Words functions(1);
  int depth = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const classroom::Token& token = tokens[i];
    functions.back() +=
        (names.contains(token.text) ? names.at(token.text) : std::string(token.text)) +
        (random() % 8 ? " " : "\n\t");
    depth += token.is("{") - token.is("}");
    if (token.is("}") && depth == 0 && i + 1 < tokens.size() && !tokens[i + 1].is(";"))
      functions.emplace_back();
  }
  std::shuffle(functions.begin() + 1, functions.end(), random);  // The first has the constants.
  std::string text;
  for (const std::string& function : functions) text += function;
  return text;
}

Words pairs_among(const std::string& lesson, const Words& sources) {
  std::vector<similarity::Answer> answers;
  for (const std::string& source : sources) answers.push_back({source});
  Words found;
  for (const similarity::Pair& pair :
       similar_pairs(answers, {starter_of(lesson)}, {solution_of(lesson)}))
    found.push_back(std::to_string(pair.first) + " " +
                    (pair.second ? std::to_string(*pair.second) : "stock"));
  std::ranges::sort(found);
  return found;
}

}  // namespace

TEST_CASE("the solution of every challenge is known through new names, layout and order") {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (const course::Lesson& lesson : lessons()) {
    CAPTURE(lesson.number);
    const std::string solution = solution_of(lesson.number);
    CHECK(pairs_among(lesson.number, {starter_of(lesson.number), solution}) == Words{"1 stock"});
    if (lesson.is_challenge())
      CHECK(pairs_among(lesson.number, {disguised(solution, random)}) == Words{"0 stock"});
  }
}

TEST_CASE("a copy is paired with its original, and other ways of answering with nothing") {
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed)
  Words sources;
  for (const char* name : {"last-block", "vector-loads", "cooperative-groups", "grid-sync",
                           "dynamic-shared-ping-pong"})
    sources.push_back(
        text_of(root() / "checker/tests/answers/right" / (std::string(name) + ".cu")));
  CHECK(pairs_among("05", sources).empty());
  sources.push_back(disguised(sources[0], random));
  CHECK(pairs_among("05", sources) == Words{"0 5"});
}

TEST_CASE("the order of operands does not matter, even beside a type") {
  CHECK(similarity::uses_in("int n = 1; f(n * sizeof(float), n + (int) m); g(n);") ==
        similarity::uses_in("int n = 1; f(sizeof(float) * n, m + (int) n); g(n);"));
}

TEST_CASE("those who make the same small repair are no pair") {
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed)
  const std::string mended = replaced(starter_of("05"), "t < blockDim.x / 2", "left < blockDim.x");
  CHECK(pairs_among("05", {mended, mended, disguised(mended, random), starter_of("05"), "", ""})
            .empty());
}

TEST_CASE("each of many who copy one answer is flagged, in few pairs") {
  std::mt19937 random(4);  // NOLINT(bugprone-random-generator-seed)
  Words ring;
  for (int i = 0; i < 60; ++i) ring.push_back(disguised(solution_of("10b"), random));
  CHECK(pairs_among("10b", ring).size() == ring.size());
  const Words pairs = pairs_among("06b", ring);
  CHECK(pairs.size() <= ring.size() * similarity::most_partners);
  CHECK(std::ranges::any_of(pairs, [](const std::string& pair) { return pair.ends_with(" 59"); }));
}

TEST_CASE("PTX is alike whatever its registers are called, and whichever operand comes first") {
  const auto features = similarity::dataflow_in;
  const std::string ptx =
      "{\nmov.u32 %r1, %tid.x;\nld.param.u32 %r2, [k_param_0];\nadd.s32 %r3, %r1, %r2;\n@%p1 "
      "st.shared.u32 [%r3+4], %r1;\n}\n";
  CHECK(features(ptx) ==
        features("{\nld.param.u32 %r8, [j_param_0];\nmov.u32 %r7, %tid.x;\nadd.s32 %r9, %r8, "
                 "%r7;\n@!%p2 st.shared.u32 [%r9+4], %r7;\n}\n"));
  CHECK(features(ptx) != features(replaced(ptx, "%tid.x", "%tid.y")));
}

TEST_CASE("any text can be compared") {
  std::mt19937 random(5);  // NOLINT(bugprone-random-generator-seed)
  const Words pieces{"{",  "}",  "(",  ")",  ";", "for", "int ", "*",   "a",
                     "\"", "/*", "//", "\n", "#", "@",   "%r1",  "R\"", "\xFF"};
  for (int round = 0; round < 3000; ++round) {
    std::string text;
    for (unsigned i = random() % 14; i > 0; --i) text += pieces[random() % pieces.size()];
    CAPTURE(text);
    CHECK(similarity::similar_pairs({{text, text}, {text, text}}, {text, text}, {}).empty());
  }
}

TEST_CASE("pairs are listed and shown as text, change no mark, and go to other detectors") {
  std::mt19937 random(6);  // NOLINT(bugprone-random-generator-seed)
  const School school;
  const std::string own = text_of(root() / "checker/tests/answers/right/last-block.cu");
  const std::string source = std::regex_replace(own, std::regex("wrong"), "bad");
  school.hand_in({{"=ann/lesson05.cu", source + "// </pre><script>\n"},
                  {"bob/lesson05.cu", "#include \"mine.cuh\"\n"},
                  {"bob/mine.cuh", disguised(source, random)}});
  CHECK_SAYS(school.pretend_to_grade().text, "similar.html, with 1 pair to look at");
  CHECK_SAYS(text_of(school / "out/similar.csv"), "lesson05,'=ann,'=ann,bob,bob,100,,");
  const std::string page = text_of(school / "out/similar.html");
  CHECK_SAYS(page, "<mark> __threadfence");
  CHECK_NEVER_SAYS(page, "<script");
  CHECK(school.grades()["bob"]["total"] == "10");
  const Files exported = contents_of(school / "out/similar/lesson05");
  CHECK(exported.at("starter/lesson05.cpp") == starter_of("05"));
  CHECK(exported.at("students/stock solution/lesson05.cpp") == solution_of("05"));
  CHECK_SAYS(exported.at("students/bob/lesson05.cpp"), "__threadfence");
  CHECK_SAYS(exported.at("info.csv"), "students/bob/lesson05.cpp,bob");
}

}  // namespace lab::tests
