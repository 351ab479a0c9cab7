#include <doctest/doctest.h>
#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "common/workload.hpp"

namespace lab::cases::lesson21 {
namespace {

const Function multiply{
    "multiply", "(float const*, float const*, float*, unsigned long, unsigned long, unsigned long)",
    "void multiply(const float* a, const float* b, float* c, std::size_t rows, std::size_t inner, "
    "std::size_t columns)"};

constexpr double unit_roundoff = 0x1p-24;
constexpr std::size_t most_terms_checked = 100'000'000;

struct Shape {
  std::size_t rows;
  std::size_t inner;
  std::size_t columns;
};

// One element, worked out in double.
struct Exact {
  double value = 0;
  double magnitude = 0;  // Of its terms, added up.
  std::size_t terms = 0;

  // In any order of adding, a term is rounded at most `terms` times, each by at most one part in
  // 2^24.
  double tolerance() const {
    const double worst = double(terms) * unit_roundoff;
    return worst / (1 - worst) * magnitude;
  }
  bool admits(Word found) const {
    return std::abs(std::bit_cast<float>(found) - value) <= tolerance();
  }
};

class Product : public Trial {
 public:
  Product(Worker& worker, Shape shape) : Trial(worker, shape.rows * shape.columns), shape_(shape) {
    // From 0.5 to 1 in size, with either sign: every bit is in use, and no term is too small to
    // miss.
    const auto draw = [](std::uint64_t bits) { return Word(bits & 0x807FFFFF) | 0x3F000000; };
    inputs_.emplace_back(worker, "a", shape.rows * shape.inner * sizeof(float), draw);
    inputs_.emplace_back(worker, "b", shape.inner * shape.columns * sizeof(float), draw);
    outputs_ = {worker.allocate("c", size_ * sizeof(float))};
  }

  Arguments arguments() const override {
    return {inputs_[0].buffer().address,
            inputs_[1].buffer().address,
            outputs_[0].address,
            shape_.rows,
            shape_.inner,
            shape_.columns};
  }

  // Many blocks read each input, so it is the stores and the arithmetic that are counted.
  bool is_believable(const Call& sampled) const override {
    return 8 * sampled.total("global_store_sectors") + sampled.total("global_atomics") >
               0.8 * double(size_) &&
           32 * sampled.total("warp_instructions") > 0.8 * double(size_ * shape_.inner);
  }

 private:
  template <class Words>
  Exact exact(const Words& a, const Words& b, std::size_t at, std::size_t terms) const {
    Exact sum{.terms = shape_.inner};
    for (std::size_t k = 0; k < terms; ++k) {
      const double term = double(std::bit_cast<float>(a[at / shape_.columns * shape_.inner + k])) *
                          std::bit_cast<float>(b[k * shape_.columns + at % shape_.columns]);
      sum.value += term;
      sum.magnitude += std::abs(term);
    }
    return sum;
  }

  // Of a large product, only some elements are worked out. All must have been written.
  std::optional<Finding> check(const Call& call) override {
    const std::vector<Word> a = inputs_[0].all();
    const std::vector<Word> b = inputs_[1].all();
    const std::vector<Word> c = worker_.download<Word>(outputs_[0]);
    const bool checks_all = size_ * shape_.inner <= most_terms_checked;
    const std::size_t step = checks_all ? 1 : (10 * size_ * shape_.inner / most_terms_checked) | 1;
    for (std::size_t at = 0; at < size_; ++at) {
      if (at % step != 0 && c[at] != Worker::poison_word) continue;
      const Exact sum = exact(a, b, at, shape_.inner);
      if (!sum.admits(c[at]) || c[at] == Worker::poison_word)
        return wrong("a wrong element", fmt::format("c[{}]", at),
                     {fmt::format("{:.9g}, give or take {:.2g}", sum.value, sum.tolerance()),
                      float_text(c[at])},
                     c[at], call, cause(a, b, at, c[at]));
    }
    return std::nullopt;
  }

  Cause cause(const std::vector<Word>& a, const std::vector<Word>& b, std::size_t at,
              Word found) const {
    const std::string place =
        fmt::format("Row {}, column {}", at / shape_.columns, at % shape_.columns);
    const Exact sum = exact(a, b, at, shape_.inner);
    if (std::abs(std::bit_cast<float>(found) - sum.value) < 0.01 * std::sqrt(sum.magnitude))
      return {fmt::format("{} is near, but further off than rounding can explain in a sum of {} "
                          "products of floats.",
                          place, shape_.inner),
              "Something on the way has fewer bits than a float."};
    for (std::size_t terms = shape_.inner;
         terms-- > shape_.inner - std::min<std::size_t>(shape_.inner, 128);)
      if (exact(a, b, at, terms).admits(found))
        return {terms == 0 ? place + " has none of its products."
                           : fmt::format("{} is the sum of only the first {} of its {} products.",
                                         place, terms, shape_.inner),
                "The last slice may be thinner than the others. It needs a turn too, with 0 in "
                "place of what is missing."};
    return {place + " is not that row of `a` times that column of `b`.",
            "A row of `a` is `inner` long, and a row of `b` or of `c` is `columns` long. Check "
            "each index, and that the sums start at 0."};
  }

  Spot note_change(std::size_t at) override {
    const std::size_t element = at / shape_.inner * shape_.columns + at % shape_.columns;
    return {outputs_[0].part(element * sizeof(float), sizeof(float)),
            [sum = exact(inputs_[0], inputs_[1], element, shape_.inner)](Word found) {
              return found != Worker::poison_word && sum.admits(found);
            }};
  }

  Shape shape_;
};

Problem product(std::size_t rows, std::size_t inner, std::size_t columns) {
  const bool is_square = rows == inner && inner == columns;
  return {rows * columns,
          is_square ? fmt::format("{0} × {0}", rows)
                    : fmt::format("{0} × {1} times {1} × {2}", rows, inner, columns),
          double(inner * (rows + columns) * sizeof(float)),
          double(rows * columns * sizeof(float)),
          [=](Worker& worker, const Program*) {
            return std::make_unique<Product>(worker, Shape{rows, inner, columns});
          },
          2 * double(rows * inner * columns)};
}

Problem square(std::size_t side) { return product(side, side, side); }

Workload workload() {
  return {multiply,
          square(2048),
          product(1001, 2003, 1499),
          square(256),
          {square(256), square(512), square(1024), square(2048), square(4096)},
          {{"cuBLAS", multiply}}};
}

constexpr double multiply_adds = 2 * 1024;  // Each is two flops.

}  // namespace

TEST_SUITE("answers/multiply") {
  TEST_CASE("every element is within rounding of the exact product") {
    std::mt19937_64 random = random_for(0, 0);
    const std::size_t rows = 130 + random() % 20;
    const std::size_t inner = 33 + random() % 20;
    try_problems(
        workload(),
        {square(16), square(1), square(2), product(2, 3, 4), product(4, 3, 2), product(1, 300, 1),
         product(300, 1, 2), product(2, 1, 300), square(33), product(128, 32, 128),
         product(132, 20, 68), product(rows, inner, 259), product(259, inner, rows)},
        {product(129, 17, 131)});
    grading().summarise("15 shapes, each element within k × 2^-24 × the size of its k products");
  }
}

TEST_SUITE("technique/multiply") {
  TEST_CASE("neither Thrust nor CUB does the work") { require_no_library(); }

  TEST_CASE("a block shares what it loads") {
    require_within(workload(),
                   {{"global_load_sectors"},
                    multiply_adds,
                    24,
                    "too much traffic to memory",
                    "sectors loaded per 1,024 multiply-adds",
                    "Each number is fetched again by every thread that needs it. Let a block load "
                    "a slice of `a` and of `b` into shared memory once, along their rows."});
  }

  TEST_CASE("a thread reuses what it reads") {
    require_within(
        workload(),
        {{"shared_passes"},
         multiply_adds,
         24,
         "too much traffic to shared memory",
         "passes through the banks per 1,024 multiply-adds",
         "A thread with one sum reads two numbers for each multiplication. Give it a patch of sums "
         "in registers: with 8 × 8, sixteen numbers serve 64. Bank conflicts count here too."});
  }
}

TEST_SUITE("time/multiply") {
  TEST_CASE("it is about as fast as the solution") {
    judge_time(workload(),
               "Nearly every instruction should be a multiply-add. Make the patch 8 × 8, read "
               "shared memory as float4, and index the sums only with constants, so that they stay "
               "in registers.");
  }
}

TEST_SUITE("bench/multiply") {
  TEST_CASE("against cuBLAS") { run_benchmark(workload()); }
}

}  // namespace lab::cases::lesson21
