// The answers of a description at sizes that are too large to simulate whole.
#pragma once

#include "course/checking.hpp"
#include "course/head_start.hpp"

namespace lab::course {

// Samples start early, on other cores. What they find reaches the verdict only in its turn, so the
// verdict is the same with any number of cores.
class LargeShapes {
 public:
  struct Outcome {
    std::vector<std::function<void()>> findings;
    bool has_faults = false;
    bool is_conclusive = true;
    double steps = 0;
  };

  LargeShapes(const Description& lesson, HeadStart& cores) : lesson_(lesson), cores_(cores) {}
  void start_on_awkward();
  void start_on_largest();  // Once the small shapes have been tried.
  // Each returns the largest shape that it could try.
  std::optional<Shape> try_awkward();
  std::optional<Shape> try_largest();
  void try_stated(const Shape& shape);

 private:
  HeadStart::Job<Outcome> start_on(const Shape& shape);
  bool settle_sample(const Shape& shape, HeadStart::Job<Outcome>& sample);  // If it is conclusive.
  Outcome report(HeadStart::Job<Outcome>& sample);

  const Description& lesson_;
  HeadStart::Job<Outcome> awkward_;
  std::vector<HeadStart::Job<Outcome>> largest_;
  HeadStart& cores_;
};

}  // namespace lab::course
