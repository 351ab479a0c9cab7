// Its number, namespace, class and suites are all named as the stock lesson 17's are.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <bit>

#include "common/trial.hpp"
#include "common/workload.hpp"

namespace lab::cases::lesson17 {

const Function transpose{
    "transpose", "(float const*, float*, unsigned long, unsigned long)",
    "void transpose(const float* in, float* out, std::size_t rows, std::size_t columns)"};

Word negated(Word bits) { return bits ^ 0x80000000; }

class Transposing : public Trial {
 public:
  Transposing(Worker& worker, std::size_t rows, std::size_t columns)
      : Trial(worker, rows * columns), rows_(rows), columns_(columns) {
    inputs_.emplace_back(worker, "in", size_ * sizeof(float), [](std::uint64_t bits) {
      return std::bit_cast<Word>(float(1 + bits % 9999));
    });
    outputs_ = {worker.allocate("out", size_ * sizeof(float))};
  }

  Arguments arguments() const override {
    return {inputs_[0].buffer().address, outputs_[0].address, rows_, columns_};
  }

 private:
  std::optional<Finding> check(const Call& call) override {
    const std::vector<Word> in = inputs_[0].all();
    const std::vector<Word> out = worker_.download<Word>(outputs_[0]);
    for (std::size_t at = 0; at < size_; ++at) {
      const Word expected = negated(in[at % rows_ * columns_ + at / rows_]);
      if (out[at] != expected)
        return wrong("an element that is not negated", fmt::format("out[{}]", at),
                     {float_text(expected), float_text(out[at])}, out[at], call,
                     {"Each element changes its sign.", "Look at the store."});
    }
    return std::nullopt;
  }

  Spot note_change(std::size_t at) override {
    return Spot::of(outputs_[0], at % columns_ * rows_ + at / columns_, negated(inputs_[0][at]));
  }

  std::size_t rows_;
  std::size_t columns_;
};

Problem shape(std::size_t rows, std::size_t columns) {
  const auto bytes = double(rows * columns * sizeof(float));
  return {rows * columns, fmt::format("{} x {}", rows, columns), bytes, bytes,
          [=](Worker& worker, const Program*) {
            return std::make_unique<Transposing>(worker, rows, columns);
          }};
}

Workload workload() { return {transpose, shape(1024, 1024), shape(301, 499), shape(128, 64)}; }

TEST_SUITE("answers/transpose") {
  TEST_CASE("every shape is transposed") {
    try_problems(workload(), {shape(1, 1), shape(2, 3), shape(31, 33)}, {shape(29, 20)});
  }
}

TEST_SUITE("technique/transpose") {
  TEST_CASE("neither Thrust nor CUB does the work") { require_no_library(); }

  // The stock lesson would refuse the solution's scattered stores.
  TEST_CASE("loads are coalesced") {
    require_within(workload(), {{"global_load_sectors"},
                                32 * 2 * sizeof(float),
                                12,
                                "scattered loads",
                                "sectors loaded per 32 elements",
                                "Read along a row of `in`."});
  }
}

TEST_SUITE("time/transpose") {
  TEST_CASE("it is about as fast as the solution") { judge_time(workload(), "Launch once."); }
}

}  // namespace lab::cases::lesson17
