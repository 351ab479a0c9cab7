// What would help a launch. Each change that the evidence allows is made to its demand, and the
// model times it again.
#pragma once

#include <vector>

#include "timing/estimate.hpp"

namespace lab::timing {

// The best first.
std::vector<protocol::Remedy> find_remedies(const sim::Launch& launch, const Demand& demand,
                                            const protocol::CardModel& card);

// The part of a launch's time that goes on one instruction, and the limit that most of it is for.
class Blame {
 public:
  Blame(const Demand& demand, const Estimate& estimate);
  protocol::Limits of(const Cost& cost) const;

 private:
  Usage us_per_cycle_;
  double waits_us_ = 0;
  std::uint32_t waiting_op_;
};

// Collects the changes that are worth making.
class Trials {
 public:
  Trials(const sim::Launch& tried, const Demand& asked, const protocol::CardModel& model);

  void add(protocol::Remedy remedy, const Shape& shape, const Usage& total);
  protocol::Site site_of(std::uint32_t op) const;
  const sim::Op& op_of(const Cost& cost) const;

  const sim::Launch& launch;
  const Demand& demand;
  const protocol::CardModel& card;
  const Estimate estimate;
  std::vector<protocol::Remedy> found;
};

void try_other_shapes(Trials& trials);  // shape_remedies.cpp
void try_other_lines(Trials& trials);   // line_remedies.cpp

}  // namespace lab::timing
