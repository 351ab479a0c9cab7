// The parts of the card's model, each by itself.
#include <random>

#include "ptx/sass.hpp"
#include "simulator/sum_chains.hpp"
#include "tests/support.hpp"
#include "timing/estimate.hpp"
#include "timing/link.hpp"

namespace lab::tests {
namespace {

timing::Touch read_of(std::uint64_t line, std::uint8_t sectors = 15, std::uint64_t time = 1) {
  return {.time = time,
          .line = line,
          .op = 0,
          .block = 0,
          .warp = 0,
          .sectors = sectors,
          .bytes = 128,
          .reads = true,
          .writes = false,
          .is_first = true};
}

// Passes over an array of that many megabytes, and says how many of them came from memory.
double megabytes_fetched(timing::L2& cache, double megabytes, bool writes = false) {
  std::vector<timing::Traffic> traffic(1);
  cache.start_launch();
  for (std::uint64_t line = 1; double(line) < megabytes * 1e6 / 128; ++line) {
    timing::Touch touch = read_of(line);
    touch.reads = !writes;
    touch.writes = writes;
    if (timing::L2::follows(line)) cache.note(touch, traffic);
  }
  cache.end_launch(traffic);
  return traffic[0].l2.fetched_bytes / 1e6;
}

std::vector<std::uint32_t> results_after_merging(const std::string& code) {
  ptx::Function function;
  function.body = "{ .reg .f32 %f<9>; .reg .pred %p; " + code + " }";
  ptx::Body body = ptx::parse_body(function);
  sim::merge_sum_chains(body);
  std::vector<std::uint32_t> results;
  for (const ptx::Instruction& step : body.instructions)
    if (step.opcode == "fma") results.push_back(step.operands[0].index);
  return results;
}

}  // namespace

TEST_CASE("loops are found by the flow, not by the order of the code") {
  // 1 to 3 is a loop around 2. 5 lies out of line, and jumps back without making one.
  const auto nesting = timing::find_loops({{1, 5}, {2}, {2, 3}, {1, 4}, {}, {4}});
  std::vector<unsigned> depths(nesting.size());
  std::ranges::transform(nesting, depths.begin(), &timing::Nesting::depth);
  CHECK(depths == std::vector<unsigned>{0, 1, 2, 1, 0, 0});
  CHECK(nesting[3].header == 1);
}

TEST_CASE("the L2 cache keeps what fits from one launch to the next") {
  timing::L2 cache;
  cache.reset({});
  CHECK(megabytes_fetched(cache, 20) == doctest::Approx(20).epsilon(0.01));
  CHECK(megabytes_fetched(cache, 20) == 0);
  megabytes_fetched(cache, 100);
  CHECK(megabytes_fetched(cache, 100) == doctest::Approx(100).epsilon(0.01));
  CHECK(megabytes_fetched(cache, 10, true) == 0);
  CHECK(megabytes_fetched(cache, 10) == 0);
}

TEST_CASE("the halves of a line are two visits to memory, unless they are wanted together") {
  const auto visits = [](std::uint64_t cycles_apart) {
    timing::L2 cache;
    cache.reset({});
    std::vector<timing::Traffic> traffic(1);
    cache.start_launch();
    cache.note(read_of(1, 1), traffic);
    cache.note(read_of(1, 4, 1 + cycles_apart), traffic);
    cache.end_launch(traffic);
    return (traffic[0].l2.fetched_lines + traffic[0].l2.split_lines) / timing::L2::one_in;
  };
  CHECK(visits(10) == 1);
  CHECK(visits(2000) == 2);
}

TEST_CASE("a warp's burst of loads finds its lines, though all warps' lines do not fit the cache") {
  timing::L1 cache;
  for (std::uint32_t block = 0; block < 64; ++block)
    for (std::uint64_t load = 0; load < 3; ++load)
      for (std::uint64_t lane = 0; lane < 32; ++lane) {
        timing::Touch touch = read_of(1 + 32 * std::uint64_t{block} + lane, 1, 100 + 20 * load);
        touch.block = block;
        cache.note(touch);
      }
  std::vector<timing::Traffic> traffic(1);
  cache.replay(64 << 10, traffic);
  CHECK(traffic[0].l1.missed_lines == 64 * 32);
}

TEST_CASE("no estimate is under any of its limits, and more work never takes less time") {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed)
  const auto up_to = [&](double most) {
    return std::ceil(std::pow(most, double(random() % 1000) / 1000));
  };
  const protocol::CardModel card;
  for (int round = 0; round < 2000; ++round) {
    timing::Shape shape;
    shape.blocks = up_to(1e6);
    shape.warps = up_to(32);
    shape.resident = up_to(32);
    shape.barriers = double(random() % 2);
    timing::Usage total;
    for (double& cycles : total) cycles = random() % 2 == 0 ? 0 : shape.blocks * up_to(1e4);
    const timing::Estimate estimate = estimate_launch(shape, total, card);
    CHECK(estimate.us >= std::ranges::max(estimate.limits));
    total[random() % total.size()] += shape.blocks * up_to(1e4);
    CHECK(estimate_launch(shape, total, card).us >= 0.99 * estimate.us);
  }
}

TEST_CASE("one block more than the card holds costs a wave of its own") {
  const protocol::CardModel card;
  const auto us_for = [&](double blocks) {
    timing::Shape shape;
    shape.blocks = blocks;
    shape.warps = shape.resident = 1;
    timing::Usage total;
    total[timing::fp32_pipe] = 1e6 * blocks;
    return estimate_launch(shape, total, card).us;
  };
  CHECK(us_for(132) == doctest::Approx(us_for(1)));
  CHECK(us_for(133) == doctest::Approx(2 * us_for(132)).epsilon(0.01));
}

TEST_CASE("the link to the host is slower both ways at once, and only then") {
  using protocol::Event;
  const protocol::CardModel card;
  timing::Link link;
  CHECK(link.carry(Event::upload, 0, 100, card) == 100);
  CHECK(link.carry(Event::download, 100, 100, card) == 100);
  CHECK(link.carry(Event::compute, 110, 100, card) == 100);
  CHECK(link.carry(Event::upload, 110, 100, card) ==
        doctest::Approx(100 * card.both_ways_slowdown));
}

TEST_CASE("machine code is decoded as nvdisasm lists it") {
  const ptx::Sass back{0xfffffffc00bc1947, 0x000fea000383ffff};  // 0x340: @P1 BRA 0x240
  CHECK(timing::flow_of(back) == timing::Flow::branch);
  CHECK(back.jump() == -17);
  CHECK(back.has_condition());
  CHECK(back.stall() == 5);
  const ptx::Sass counts{0x0000000000ff7f8c, 0x0011e8000d80003f};  // ATOMS.POPC.INC.32
  CHECK(timing::unit_of(counts) == timing::Unit::shared);
  CHECK(timing::merges_lanes(counts));
  CHECK_FALSE(timing::merges_lanes({0x0000000300ff738c, 0x0001e20000000000}));  // ATOMS.ADD
  const ptx::Sass all_even{0x0000002a5e9e7223, 0x000fe20000000038};  // FFMA R158, R94, R42, R56
  CHECK(timing::register_conflicts(all_even, {}) == 2);
}

TEST_CASE("the steps of a sum share a register only if nothing else can see them") {
  const std::string first = "fma.rn.f32 %f1, %f0, %f0, %f0; ";
  const std::string second = "fma.rn.f32 %f2, %f0, %f0, %f1; ";
  const std::string third = "fma.rn.f32 %f3, %f0, %f0, %f2; ";
  const auto shares = [](const std::string& code) {
    const std::vector<std::uint32_t> results = results_after_merging(code);
    return results.at(0) == results.at(1);
  };
  CHECK(shares(first + second + third));
  CHECK_FALSE(shares(first + second + third + "mov.f32 %f4, %f1;"));
  CHECK_FALSE(shares(first + "again: " + second + third + "@%p bra again;"));
  CHECK_FALSE(shares(first + "@%p " + second + third));
}

}  // namespace lab::tests
