// For lessons that call reduce() in cases of their own. The stock cases are in reduction_cases.cpp.
#pragma once

#include <optional>
#include <vector>

#include "common/cases.hpp"
#include "course/description.hpp"

namespace lab::reduction {

using namespace cases;

inline const Function reduce{"reduce", "(int const*, unsigned long, int*, int*)",
                             "void reduce(const int* in, std::size_t n, int* out, int* scratch)"};

inline constexpr std::size_t longest_awkward = 1'000'003;
inline constexpr std::size_t full_size = std::size_t{1} << 26;

constexpr std::size_t scratch_ints(std::size_t n) { return n / 16 + 4096; }

// No value is 0, so each one shows in the sum; and no part of the sum can overflow.
std::vector<int> small_values(std::size_t n);  // Positive, and easy to add up by hand.
std::vector<int> large_values(std::size_t n, unsigned round);
int sum_of(const std::vector<int>& values);

// The three buffers for one length, each of exactly the promised size.
class Buffers {
 public:
  Buffers(Worker& worker, std::size_t n);

  Arguments arguments() const { return {in.address, n, out.address, scratch.address}; }
  Call call(CallOptions how);
  void poison_outputs();
  int result() { return worker.download<int>(out).at(0); }

  // Calls the learner's code on this input, and checks what it did.
  Attempt attempt(const std::vector<int>& input, CallOptions how = {});

  Worker& worker;
  std::size_t n;
  Buffer in;
  Buffer out;
  Buffer scratch;

 private:
  std::optional<int> last_answer_;
};

// Each of these says, as well as the evidence allows, what went wrong.
// Unless the values are plain, it is empty where only they can tell what is amiss.
std::optional<course::Cause> cause_of(const std::vector<int>& input, int found, const Call& call,
                                      bool is_plain);
Finding wrong_sum(const std::vector<int>& input, int found, const Call& call);
Finding remembered(const std::vector<int>& input, int found);
Finding changed_input(std::size_t n, const std::optional<Site>& where);

// Fails the answers row, at the shortest length above `good` that is found to go wrong too.
[[noreturn]] void fail_at_shortest(std::optional<std::size_t> good, const Attempt& attempt);
void find_shortest_fault(std::optional<std::size_t> good, const Call& call);

// A call at the size that time is judged at, with the counters of each line. Code too slow to
// be worth simulating there is profiled at 2^20 elements.
const Call& learner_profile();
double solution_figure(const std::string& name);  // "estimated_us", or a counter's total.
void start_solution_profile();

// Whether the result depends on what the host reads back from the device.
bool host_has_a_hand(std::size_t n);

}  // namespace lab::reduction
