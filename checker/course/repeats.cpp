// Whether the same input gives the same bits, in whatever order a card runs blocks and warps.
#include <fmt/format.h>

#include "course/checking.hpp"
#include "course/plan.hpp"

namespace lab::course {
namespace {

constexpr unsigned repeat_rounds = 6;  // Two orders of adding often round alike.

struct Order {
  const char* words;
  CallOptions how;
};

Finding changed_bits(const Shape& shape, const Order& order, const std::string& usual,
                     const std::string& other, const Call& call) {
  std::size_t at = std::ranges::mismatch(usual, other).in1 - usual.begin();
  std::size_t start = 0;
  const auto holds_it = [&](const Parameter& output) {
    const std::size_t bytes = output.is_checked() ? shape.count(output) * output.layout.bytes : 0;
    if (at < start + bytes) return true;
    start += bytes;
    return false;
  };
  const Parameter& output = *std::ranges::find_if(shape.lesson().parameters, holds_it);
  at = (at - start) / output.layout.bytes;
  const auto shown = [&](const std::string& bytes) {
    const auto* element =
        reinterpret_cast<const std::byte*>(&bytes[start + at * output.layout.bytes]);
    return element_name(output, shape, at) + " = " + element_text(output.layout, element);
  };
  return {
      .kind = "wrong-answer",
      .title = "an answer that changes from run to run",
      .message = fmt::format("The same input gives {} when {}, and {} when they run in order. Both "
                             "are close enough, but they must be the same.",
                             shown(other), order.words, shown(usual)),
      .advice =
          "Each addition rounds, so their order matters. Look for an order that depends on who "
          "arrives first, as it does with atomicAdd. Give each part of the result a place of its "
          "own, and combine the parts by their places.",
      .locations = costliest_line(
          call, {order.how.warps_descend && call.total("shared_atomics") > 0 ? "shared_atomics"
                                                                             : "global_atomics"}),
      .size = shape.size()};
}

}  // namespace

void require_same_bits(const Description& lesson) {
  const std::array orders{Order{"the blocks run in another order", {.contrary = true}},
                          Order{"the blocks overtake each other", {.overtaking = true}},
                          Order{"a block's warps run in another order", {.warps_descend = true}}};
  Worker worker = grading().run_learner(Worker::simulator);
  for (const Shape& shape : reordered_shapes(lesson)) {
    DescribedTrial trial(worker, shape, Mix::every_bit);
    for (unsigned round = 0; round < repeat_rounds; ++round) {
      trial.redraw(Mix::every_bit, round);
      settle(problem_for(shape), trial.attempt());
      const std::string usual = trial.output_bytes();
      for (const Order& order : orders) {
        Attempt attempt = trial.attempt(order.how);
        settle(problem_for(shape), attempt);
        if (grading().has_faults()) return;
        if (const std::string other = trial.output_bytes(); other != usual)
          attempt.wrong = changed_bits(shape, order, usual, other, attempt.call);
        settle(problem_for(shape), attempt);
      }
    }
  }
}

}  // namespace lab::course
