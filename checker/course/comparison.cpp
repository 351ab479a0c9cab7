#include "course/comparison.hpp"

#include "judge/worker.hpp"

namespace lab::course {

bool is_poison(const std::byte* bytes, std::size_t count) {
  return std::all_of(bytes, bytes + count, [](std::byte value) {
    return value == std::byte(judge::Worker::poison_word & 0xFF);
  });
}

// Rubbish can lie within a tolerance, as when 0 is expected.
std::optional<std::size_t> wrong_field(const Layout& layout, const std::vector<Expected>& expected,
                                       const std::byte* element) {
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const auto& [type, offset] = layout.fields[i];
    const Number found = type.read(element + offset);
    if (expected[i].is_free || found == expected[i].value) continue;
    const double tolerance = expected[i].tolerance;
    const bool is_near = std::isinf(tolerance) || std::abs(found - expected[i].value) <= tolerance;
    if (!is_near || (type.bytes >= 4 && is_poison(element + offset, type.bytes))) return i;
  }
  return std::nullopt;
}

void Comparison::ask(std::size_t parameter, std::size_t at) {
  owed_.resize(lesson_->parameters[parameter].layout.fields.size());
  answer_(parameter, at, owed_);
}

const std::vector<Expected>& Comparison::expected(std::size_t parameter, std::size_t at) {
  ask(parameter, at);
  return with_tolerances(parameter);
}

const std::vector<Expected>& Comparison::with_tolerances(std::size_t parameter) {
  const std::vector<Field>& fields = lesson_->parameters[parameter].layout.fields;
  expected_.resize(fields.size());
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Scalar& type = fields[i].type;
    const Owed& owed = owed_[i];
    if (owed.kind == Owed::derived && type.is_real()) {
      const Scalar arithmetic = lesson_->precision.value_or(type.bytes == 8 ? type : Scalar{});
      const double tolerance = owed.real.tolerance(arithmetic, type) + owed.doubt;
      expected_[i] = {owed.value, std::isnan(tolerance) ? INFINITY : tolerance};
    } else {
      const bool is_unsure = std::isinf(owed.doubt) || std::isnan(owed.value);
      expected_[i] = {type.rounded(owed.value), is_unsure ? INFINITY : 0,
                      owed.kind == Owed::anything};
    }
  }
  return expected_;
}

std::optional<Difference> Comparison::compare(std::size_t parameter, std::size_t at,
                                              const std::byte* found) {
  const Layout& layout = lesson_->parameters[parameter].layout;
  ask(parameter, at);
  if (owed_.size() == 1 && layout.fields[0].type.read(found) == owed_[0].value) return std::nullopt;
  const auto field = wrong_field(layout, with_tolerances(parameter), found);
  if (!field) return std::nullopt;
  const auto& [type, offset] = layout.fields[*field];
  return Difference{.parameter = parameter,
                    .at = at,
                    .field = *field,
                    .expected = expected_,
                    .found = {found, found + layout.bytes},
                    .is_unwritten = type.bytes >= 4 && is_poison(found + offset, type.bytes)};
}

}  // namespace lab::course
