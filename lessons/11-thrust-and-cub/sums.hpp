// Calling the two sums in turn, for the technique and time rows.
#pragma once

#include "course/findings.hpp"

namespace lab::cases::lesson11 {

inline constexpr std::size_t million = 1'000'000;

struct Way {
  std::string name;
  std::string library;  // As Program::library_called() says it.
  std::string function;
  Function entry;
};
inline const std::array ways{Way{"Thrust", "thrust", "sum_with_thrust", in_harness("lab_thrust")},
                             Way{"CUB", "cub", "sum_with_cub", in_harness("lab_cub")}};

// Quarters, few and small enough that a float holds every partial sum exactly.
float quarters(std::uint64_t random);

class Input {
 public:
  Input(Worker& worker, std::size_t n);

  Arguments arguments() const { return {in.address, values.size(), sum.address()}; }
  float expected() const;
  // Gives the input new values, and fails the answers row unless the sum is right.
  Call require_sum(const Way& way);

  Worker& worker;
  std::vector<float> values;
  Buffer in;
  Shared<float> sum;

 private:
  unsigned round_ = 0;
};

struct Profile {
  Call first;
  Call warm;
};
using Profiles = std::array<Profile, 2>;  // One for each way, at a million.
Profiles profile(Worker& worker);
const Profiles& learner_profiles();

}  // namespace lab::cases::lesson11
