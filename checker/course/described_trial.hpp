// A described function at work on one shape: its buffers in a worker, and the answer that it owes.
#pragma once

#include "course/comparison.hpp"
#include "course/frame.hpp"
#include "course/trial.hpp"

namespace lab::course {

using namespace cases;

class DescribedTrial : public Trial {
 public:
  // The program is the one that allocates any buffers on the host; null is the worker's own.
  DescribedTrial(Worker& worker, const Shape& shape, Mix mix, unsigned round = 0,
                 const Program* program = nullptr);

  const Inputs& inputs() const { return *drawn_; }
  void redraw(Mix mix, unsigned round);  // New values, in the same buffers.
  void change(std::size_t parameter, std::size_t at, const Element& element,
              TimedCall* timed = nullptr);
  // Makes this element stand out, or else the last. So do its partners in inputs of the same
  // length, since a product with 0 would hide it.
  void spike(std::size_t at, int steps);
  std::optional<std::size_t> first_unread(const Call& call) const;  // In any of those inputs.
  Attempt attempt(CallOptions how = {}) { return Trial::attempt(function_, std::move(how)); }
  Call call(CallOptions how) { return call(function_, std::move(how)); }
  std::string output_bytes();
  // The inputs that this call read whole, and the outputs whose every element is owed.
  std::set<std::string> used_whole(const Call& call) const;

  Arguments arguments() const override { return builder_.arguments(); }
  Frame frame() const override;
  Call call(const Function& function, CallOptions how) override;
  std::optional<Finding> verify(const Call& call) override;
  std::optional<Finding> verify_inputs() override;
  void poison_outputs() override;
  Spot change_input(TimedCall* timed) override;
  bool renew() override;

  // samples.cpp
  std::optional<Finding> verify_sample(const Call& call) override;
  bool is_believable(const Call& sampled) const override;
  bool has_sure_values(const Call& sampled) const;  // Which verify_sample() can check.
  // Enough to be worth a denser sample.
  bool seems_short(const Call& sampled, const std::set<std::string>& used_whole) const;
  bool reaches_the_ends(const Call& sampled) const;
  // Whether the whole grid would leave much of a buffer out. Only those in `used_whole` count.
  std::optional<Finding> shortfall(const Call& sampled,
                                   const std::set<std::string>& used_whole) const;
  // Of a fold: whether its answer is the reference's for just the elements that the sample read.
  bool adds_up(const Call& sampled) const;
  // The same for equal elements, with room for a few that are read and not used.
  std::optional<Finding> miscount(const Call& sampled) const;

 private:
  // A change to an input, and an element of the answer that shows it.
  struct Variant {
    std::size_t parameter;
    std::size_t at;
    Element element;
    Spot spot;
  };

  std::optional<Finding> check(const Call& call) override;
  Spot note_change(std::size_t /*at*/) override { return change_input(nullptr); }
  Buffer allocate(const Parameter& parameter, const Program* program);
  bool repeats_itself(const Call& call);
  void upload(std::size_t parameter);
  Variant make_variant(int steps, std::mt19937_64& random);
  std::optional<Finding> host_did_the_work(const Call& call) const;
  std::optional<Difference> first_difference(std::size_t parameter, const std::string& found,
                                             Comparison& comparison) const;
  std::optional<Difference> fold_difference(const Operands& operands) const;
  std::vector<std::size_t> long_buffers() const;

  const Description& lesson_;
  Shape shape_;
  Function function_;
  std::unique_ptr<Inputs> drawn_;
  std::vector<Buffer> buffers_;  // One for each parameter.
  FrameBuilder builder_;
  std::vector<Variant> variants_;
  std::size_t variant_ = 0;
  std::mt19937_64 random_;
  std::string last_answer_;  // Of a fold.
  double last_words_read_ = 0;
};

std::string element_name(const Parameter& buffer, const Shape& shape, std::size_t at);  // "out[3]"
// How long a buffer is, and which 32-bit types cannot count that far.
std::string length_sentence(std::string_view name, std::size_t count);
// causes.cpp. `output` is all that the buffer holds, or nothing after a sample of blocks.
Finding explain(const Inputs& inputs, const Difference& difference, std::string_view output,
                const Call& call);

}  // namespace lab::course
