// Compares an answer's elements with the reference's.
#pragma once

#include "course/inputs.hpp"

namespace lab::course {

// What one scalar of an output may hold.
struct Expected {
  Number value = 0;
  double tolerance = 0;
  bool is_free = false;  // It need not even be written.
};

// The first scalar of an output that is not as expected.
struct Difference {
  std::size_t parameter = 0;
  std::size_t at = 0;
  std::size_t field = 0;
  std::vector<Expected> expected = {};
  Element found = {};
  bool is_unwritten = false;
};

class Comparison {
 public:
  Comparison(const Description& lesson, Answer answer)
      : lesson_(&lesson), answer_(std::move(answer)) {}

  const std::vector<Expected>& expected(std::size_t parameter, std::size_t at);
  std::optional<Difference> compare(std::size_t parameter, std::size_t at, const std::byte* found);

 private:
  void ask(std::size_t parameter, std::size_t at);
  const std::vector<Expected>& with_tolerances(std::size_t parameter);

  const Description* lesson_;
  Answer answer_;
  std::vector<Owed> owed_;
  std::vector<Expected> expected_;
};

bool is_poison(const std::byte* bytes, std::size_t count);
std::optional<std::size_t> wrong_field(const Layout& layout, const std::vector<Expected>& expected,
                                       const std::byte* element);

}  // namespace lab::course
