// Changes an input between timed calls, so that no answer can be remembered.
#include "course/described_trial.hpp"

namespace lab::course {
namespace {

constexpr std::size_t variant_count_timed = 3;

}  // namespace

DescribedTrial::Variant DescribedTrial::make_variant(int steps, std::mt19937_64& random) {
  const auto& parameters = lesson_.parameters;
  const std::size_t output =
      std::ranges::find_if(parameters, &Parameter::is_checked) - parameters.begin();
  const std::size_t count = drawn_->operands()[output].count;
  const std::optional<std::size_t> free = drawn_->free_input();
  Variant variant{.parameter = free.value_or(SIZE_MAX), .at = 0, .element = {}, .spot = {}};
  std::size_t shown = random() % count;
  std::optional<Comparison> usual;
  if (free) {
    variant.at = random() % drawn_->operands()[*free].count;
    variant.element = drawn_->spike(*free, steps);
    for (const Reads::Element& read : drawn_->reads_for(output, shown).first)
      if (read.parameter == *free) variant.at = read.at;
    if (!lesson_.is_per_element && count > 1) usual.emplace(lesson_, drawn_->solve());
    drawn_->change(*free, variant.at, variant.element);
  }
  Comparison changed(lesson_, drawn_->solve());
  for (std::size_t at = 0; usual && at < count; ++at) {
    if (usual->expected(output, at)[0].value == changed.expected(output, at)[0].value) continue;
    shown = at;
    break;
  }
  const Layout& layout = parameters[output].layout;
  variant.spot.word = buffers_[output].part(shown * layout.bytes, layout.bytes);
  variant.spot.admits = [&layout,
                         expected = changed.expected(output, shown)](const Sample& sample) {
    return layout.bytes > sample.bytes.size() ||
           !wrong_field(layout, expected, reinterpret_cast<const std::byte*>(sample.bytes.data()));
  };
  if (free) drawn_->change(*free, variant.at, {});
  return variant;
}

// The reference may take a second at this size, so a few changes take turns.
Spot DescribedTrial::change_input(TimedCall* timed) {
  if (variants_.empty()) {
    const int sign = extreme_sought(lesson_) < 0 ? -1 : 1;
    for (int steps = 1; variants_.size() < variant_count_timed; ++steps)
      variants_.push_back(make_variant(sign * steps, random_));
  }
  variant_ = (variant_ + 1 + random_() % (variants_.size() - 1)) % variants_.size();
  const Variant& variant = variants_[variant_];
  if (!variant.element.empty()) change(variant.parameter, variant.at, variant.element, timed);
  return variant.spot;
}

}  // namespace lab::course
