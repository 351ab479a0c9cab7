// A fault is told its real cause, and only where the evidence fits.
#include "tests/support.hpp"

namespace lab::tests {
namespace {

json bad_index(const std::string& name) {
  const Result result = run_program(programs() / "indices.cu", {"--", name});
  REQUIRE_MESSAGE(result.status == 1, result.text);
  return result.report.at("findings").at(0);
}

std::string advice_on(const std::string& name) { return bad_index(name).at("advice"); }

Result check_misled(const std::string& lesson, const std::string& name) {
  const Result result = check(lesson, root() / "checker/tests/answers/causes" / name);
  CHECK(result.status == 1);
  return result;
}

}  // namespace

TEST_CASE("causes: a signed byte is known however the PTX widens it") {
  for (const std::string name : {"char", "second_of_four", "byte_of_word", "top_of_word", "by_prmt",
                                 "by_bfe", "through_unsigned"}) {
    CAPTURE(name);
    CHECK_SAYS(advice_on(name), "signed char, which is negative from 128 up: here it is -56");
  }
  CHECK_SAYS(advice_on("short"), "signed short, which is negative from 32768 up");
}

TEST_CASE("causes: a real subtraction is not blamed on a type") {
  for (const std::string name : {"zero_less_one", "short_less_one", "int_less_one"}) {
    CAPTURE(name);
    CHECK_SAYS(advice_on(name), "Check what is subtracted");
  }
}

TEST_CASE("causes: an index that overflows 32 bits is told its true value") {
  for (const std::string name : {"int_product", "int_from_size", "int_loop"}) {
    CAPTURE(name);
    CHECK_SAYS(advice_on(name), "overflowed 32 bits: 2500000000 is more than an int can hold");
  }
  CHECK_SAYS(advice_on("int_argument"), "probably overflowed 32 bits");
}

TEST_CASE("causes: an overrun of dynamic shared memory shows what the launch gave") {
  const json finding = bad_index("one_too_far");
  CHECK_SAYS(finding.at("message").get<std::string>(),
             "gave it 256 bytes, which is room for 64 elements of 4 bytes");
  CHECK_SAYS(finding.at("locations").at(1).at("text").get<std::string>(), "64 * sizeof(int)>>>");
  CHECK_NEVER_SAYS(finding.at("advice"), "counts bytes");
  CHECK_NEVER_SAYS(advice_on("much_too_far"), "counts bytes");
  CHECK_SAYS(advice_on("in_elements"), "counts bytes, not elements");
}

TEST_CASE("causes: an empty answer is called empty, even where its first byte is right by luck") {
  const Result result =
      check("00b", course::find_lesson("00b").starter(), {"--no-gpu", "--seed", "301"});
  CHECK(result.titles() == Words{"no kernel is launched"});
}

TEST_CASE("causes: students' answers are told what is really wrong") {
  CHECK_SAYS(check_misled("02", "02-peeks-at-the-error.cu").text, "blamed on the next good launch");
  CHECK_SAYS(check_misled("06", "06-shared-size-in-elements.cu").text, "counts bytes");
  const Result bytes = check_misled("18", "18-signed-bytes.cu");
  CHECK_SAYS(bytes.text, "comes from a signed char");
  CHECK_NEVER_SAYS(squeezed(bytes.text), "what is subtracted");
}

}  // namespace lab::tests
