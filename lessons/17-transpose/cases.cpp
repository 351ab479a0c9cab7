#include <doctest/doctest.h>
#include <fmt/format.h>

#include <bit>

#include "common/workload.hpp"

namespace lab::cases::lesson17 {
namespace {

const Function transpose{
    "transpose", "(float const*, float*, unsigned long, unsigned long)",
    "void transpose(const float* in, float* out, std::size_t rows, std::size_t columns)"};

class Transposing : public Trial {
 public:
  Transposing(Worker& worker, std::size_t rows, std::size_t columns)
      : Trial(worker, rows * columns), rows_(rows), columns_(columns) {
    // Whole numbers, which are short to print. A float holds each exactly, and a half would not.
    inputs_.emplace_back(worker, "in", size_ * sizeof(float), [](std::uint64_t bits) {
      return std::bit_cast<Word>(float(1 + bits % 9'999'999));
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
      const Word expected = in[at % rows_ * columns_ + at / rows_];
      if (out[at] != expected)
        return wrong("a wrong element", fmt::format("out[{}]", at),
                     {float_text(expected), float_text(out[at])}, out[at], call,
                     cause(in, at, out[at]));
    }
    return std::nullopt;
  }

  Cause cause(const std::vector<Word>& in, std::size_t at, Word found) const {
    const std::string wanted =
        fmt::format("This place is for row {}, column {} of `in`", at % rows_, at / rows_);
    const std::size_t from = std::ranges::find(in, found) - in.begin();
    if (from == size_)
      return {
          wanted + ", and holds a number that is nowhere in `in`.",
          "The test on the store must let through just the cells that the load filled. Check it, "
          "and the store's index, against the shape of `out`: `columns` rows, each `rows` long."};
    return {
        fmt::format("{}, and holds row {}, column {}.", wanted, from / columns_, from % columns_),
        "An element's index is its row times the length of a row, plus its column. The rows of "
        "`in` and of `out` differ in length."};
  }

  Spot note_change(std::size_t at) override {
    return Spot::of(outputs_[0], at % columns_ * rows_ + at / columns_, inputs_[0][at]);
  }

  std::size_t rows_;
  std::size_t columns_;
};

Problem shape(std::size_t rows, std::size_t columns) {
  const auto bytes = double(rows * columns * sizeof(float));
  return {rows * columns, fmt::format("{} × {}", rows, columns), bytes, bytes,
          [=](Worker& worker, const Program*) {
            return std::make_unique<Transposing>(worker, rows, columns);
          }};
}

Workload workload() {
  Workload all{transpose, shape(4096, 4096), shape(3001, 4999), shape(1024, 512)};
  all.peers = {{"a copy", {"copy", transpose.parameters, {}}, false}};
  for (std::size_t side = 256; side <= 16384; side *= 2)
    all.sweep.emplace_back(shape(side, side)).series = "squares";
  // Their rows begin in the middle of a sector.
  for (std::size_t side = 2048; side <= 8192; side *= 2)
    all.sweep.emplace_back(shape(side - 1, side + 1)).series = "odd sides";
  return all;
}

constexpr double warp_of_elements = 32 * 2 * sizeof(float);  // Read, and written.

}  // namespace

TEST_SUITE("answers/transpose") {
  TEST_CASE("every shape is transposed") {
    std::mt19937_64 random = random_for(0, 0);
    const std::size_t rows = 130 + random() % 100;
    const std::size_t columns = 260 + random() % 100;
    try_problems(workload(),
                 {shape(1, 1), shape(2, 2), shape(2, 3), shape(3, 2), shape(0, 0), shape(0, 5),
                  shape(5, 0), shape(1, 100), shape(100, 1), shape(32, 32), shape(31, 33),
                  shape(64, 64), shape(65, 63), shape(128, 64), shape(68, 132),
                  shape(rows, columns), shape(columns, rows), shape(10'001, 3), shape(2, 10'001)},
                 {shape(129, 200)});
  }
}

TEST_SUITE("technique/transpose") {
  TEST_CASE("neither Thrust nor CUB does the work") { require_no_library(); }

  TEST_CASE("loads and stores are coalesced") {
    require_within(workload(), {{"global_load_sectors"},
                                warp_of_elements,
                                12,
                                "scattered loads",
                                "sectors loaded per 32 elements",
                                "Memory comes in sectors of 32 bytes. The lanes of a warp should "
                                "read along a row of `in`."});
    require_within(workload(),
                   {{"global_store_sectors"},
                    warp_of_elements,
                    12,
                    "scattered stores",
                    "sectors stored per 32 elements",
                    "Memory goes in sectors of 32 bytes. The lanes of a warp should write along a "
                    "row of `out`, which a tile in shared memory allows."});
  }

  TEST_CASE("the tile has no bank conflicts") {
    require_within(workload(),
                   {{"shared_load_conflicts", "shared_store_conflicts"},
                    warp_of_elements,
                    4,
                    "bank conflicts",
                    "bank conflicts per 32 elements",
                    "Cells 32 apart share a bank. If a row of the tile is a multiple of 32 long, a "
                    "whole column lies in one bank. Make each row one cell longer."});
  }
}

TEST_SUITE("time/transpose") {
  TEST_CASE("it is about as fast as the solution") {
    judge_time(workload(),
               "Give each thread several elements, and start all its loads before using any. Look "
               "too for cudaMalloc, cudaFree and extra copies.");
  }
}

TEST_SUITE("bench/transpose") {
  TEST_CASE("against a copy") { run_benchmark(workload()); }
}

}  // namespace lab::cases::lesson17
