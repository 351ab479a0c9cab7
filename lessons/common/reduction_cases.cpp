// The cases of every reduction lesson. A lesson lists the technique suite of its own rung and those
// before it, and budgets.toml has their budgets.
#include <fmt/format.h>

#include "common/reduction.hpp"
#include "course/budgets.hpp"
#include "course/checking.hpp"
#include "course/lesson.hpp"

namespace lab::course::reductions {
namespace {

const Size n{"n", 0, 1 << 30};

Description describe() {
  Series lengths;
  for (std::size_t length = 1024; length <= n.largest; length *= 2)
    lengths.shapes.push_back({length});
  auto reduce = lesson<void(const int*, std::size_t, int*, int*)>(
                    "reduce", input("in", n, {.sum_fits = true}), n, output("out", 1),
                    scratch("scratch", n / 16 + 4096))
                    .reference([](auto in, auto /*n*/, auto out) {
                      int sum = 0;
                      for (const int element : in) sum += element;
                      *out = sum;
                    })
                    .timed(reduction::full_size)
                    .titled("wrong sum")
                    .explain([](const Wrong& wrong, auto in, auto /*n*/) {
                      std::vector<int> input;
                      for (const int element : in) input.push_back(element);
                      return reduction::cause_of(input, int(wrong.found), wrong.call,
                                                 wrong.mix == Mix::plain);
                    })
                    .peer("cub::DeviceReduce")
                    .benchmarked(lengths);
  reduce.host_title = "summing on the host";
  return reduce;
}

const Description reduce = describe();

}  // namespace

TEST_SUITE("answers/reduction") {
  TEST_CASE("every sum is right") { reduce.check_answers(); }
}
TEST_SUITE("faults/reduction") {
  TEST_CASE("no call has a fault") { reduce.check_faults(); }
}
TEST_SUITE("technique/own-kernel") {
  TEST_CASE("neither a library nor the host does the adding") { reduce.check_own_kernel(); }
}
TEST_SUITE("technique/tree") {
  TEST_CASE("the threads add in pairs") { reduce.check_budgets(); }
}
TEST_SUITE("technique/packed-lanes") {
  TEST_CASE("the working lanes are packed together") { reduce.check_budgets(); }
}
TEST_SUITE("technique/no-bank-conflicts") {
  TEST_CASE("no two lanes queue at one bank") { reduce.check_budgets(); }
}
TEST_SUITE("technique/half-the-threads") {
  TEST_CASE("each thread loads at least two elements") { reduce.check_budgets(); }
}
TEST_SUITE("technique/last-warp") {
  TEST_CASE("the last warp uses no block barrier") { reduce.check_budgets(); }
}
TEST_SUITE("technique/unrolled") {
  TEST_CASE("the tree is not a loop") { reduce.check_budgets(); }
}
TEST_SUITE("technique/grid-fits-card") {
  TEST_CASE("the grid is sized to the card") { reduce.check_budgets(); }
}

TEST_SUITE("technique/one-pass") {
  TEST_CASE("one launch does all the adding") {
    std::vector<Site> readers;
    for (const Launch& launch : reduce.timed_call().launches)
      if (launch.counters.at("global_load_requests") > 0) readers.push_back(launch.site);
    if (readers.size() > 1)
      fail({"technique", "a second pass", "This launch reads sums that an earlier one wrote.",
            "A launch costs microseconds, which is most of the time on a short input. Zero *out "
            "with cudaMemsetAsync, and let each block add its sum to it with atomicAdd.",
            line_of(readers[1])});
  }

  TEST_CASE("a block makes one atomic addition") {
    const Call& call = reduce.timed_call();
    const double each = call.total("global_atomics") / double(largest_launch(call).blocks);
    // Two allow for a block that adds its sum, and then counts itself as finished.
    if (each > 2.5)
      fail({"technique", "too many atomics",
            fmt::format("Each block makes {:.0f} atomic additions; the budget is 2.", each),
            "Additions to one place take turns. Add up the warps' sums in shared memory first, and "
            "let one thread add the block's.",
            costliest_line(call, {"global_atomics"})});
  }

  TEST_CASE("the loads are wide") { reduce.check_budgets(); }
}

TEST_SUITE("time/reduction") {
  TEST_CASE("it is about as fast as the solution") { reduce.check_time(); }
}
TEST_SUITE("bench/reduction") {
  TEST_CASE("against CUB") { reduce.benchmark(); }
}

}  // namespace lab::course::reductions

namespace lab::reduction {

const Call& learner_profile() { return course::reductions::reduce.timed_call(); }
void start_solution_profile() { start_on_solution(workload_for(course::reductions::reduce)); }
double solution_figure(const std::string& name) {
  return solution_figures(workload_for(course::reductions::reduce)).at(name);
}
bool host_has_a_hand(std::size_t n) {
  return host_has_a_hand(course::Shape(course::reductions::reduce, {n}));
}

}  // namespace lab::reduction
