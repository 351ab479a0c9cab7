#include "course/shapes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "course/inputs.hpp"
#include "course/workload.hpp"
#include "support/text.hpp"

namespace lab::course {
namespace {

constexpr double most_bytes = 64e9;  // Of the simulated card's 80 GiB.

std::size_t choice_count(const Parameter& parameter) {
  return std::max({parameter.values.size(), parameter.side.choices.size(), std::size_t{1}});
}

std::size_t nearest_allowed(const Size& side, std::size_t wanted) {
  const std::size_t step = side.multiple_of;
  const std::size_t rounded =
      (std::clamp(wanted, side.least, side.largest) + step - 1) / step * step;
  return rounded > side.largest ? rounded - step : rounded;
}

}  // namespace

Shape::Shape(const Description& lesson, const Sides& sides, std::size_t variant)
    : lesson_(&lesson) {
  const std::size_t all = std::ranges::count(lesson.parameters, Parameter::size, &Parameter::role);
  if (sides.size() != all && sides.size() != side_count(lesson))
    throw support::CannotJudge(
        fmt::format("The lesson gives the shape ({}), and {}() has {} sizes.",
                    fmt::join(sides, ", "), lesson.name, side_count(lesson)));
  auto given = sides.begin();
  for (const Parameter& parameter : lesson.parameters) {
    choices_.push_back(variant % choice_count(parameter));
    variant /= choice_count(parameter);
    if (parameter.role != Parameter::size) continue;
    const bool is_given = parameter.is_side() || sides.size() == all;
    sizes_[parameter.name] = is_given ? *given++ : parameter.side.choices[choices_.back()];
    if (parameter.is_side()) sides_.push_back(sizes_[parameter.name]);
  }
}

Shape Shape::with(const Sides& sides) const {
  Shape other = *this;
  std::size_t i = 0;
  for (const Parameter& parameter : lesson_->parameters) {
    if (!parameter.is_side()) continue;
    other.sizes_[parameter.name] = other.sides_[i] =
        nearest_allowed(parameter.side, sides[i % sides.size()]);
    ++i;
  }
  return other;
}

Shape Shape::with_settings(bool largest) const {
  Shape other = *this;
  for (const Parameter& parameter : lesson_->parameters)
    if (const auto& choices = parameter.side.choices; !choices.empty())
      other.sizes_[parameter.name] =
          largest ? std::ranges::max(choices) : std::ranges::min(choices);
  return other;
}

Shape Shape::halved() const {
  Sides sides = sides_;
  if (sides.empty()) return *this;
  std::size_t& longest = *std::ranges::max_element(sides);
  longest = longest / 2 | (longest & 1);
  return with(sides);
}

bool Shape::is_allowed() const {
  for (const Parameter& parameter : lesson_->parameters) {
    const long double count = parameter.count(sizes_);
    if (!(count >= 0) || (parameter.adjust && count > longest_adjusted)) return false;
    if (!parameter.is_side()) continue;
    const std::size_t side = sizes_.at(parameter.name);
    if (side != nearest_allowed(parameter.side, side)) return false;
  }
  return bytes() <= most_bytes && std::ranges::all_of(lesson_->limits, [&](const Limit& limit) {
           return limit.count(sizes_) <= limit.most;
         });
}

std::size_t Shape::count(const Parameter& buffer) const {
  return std::size_t(buffer.count(sizes_));
}

double Shape::bytes(bool (Parameter::*counts)() const) const {
  double sum = 0;
  for (const Parameter& parameter : lesson_->parameters)
    if ((parameter.*counts)()) sum += double(parameter.count(sizes_) * parameter.layout.bytes);
  return sum;
}

double Shape::work() const {
  if (lesson_->work_count) return double((*lesson_->work_count)(sizes_));
  long double most = 0;
  for (const Parameter& parameter : lesson_->parameters)
    if (parameter.is_read() || parameter.is_checked())
      most = std::max(most, parameter.count(sizes_));
  return double(most);
}

std::size_t Shape::size() const {
  if (sides_.size() == 1) return sides_[0];
  if (!lesson_->is_arithmetic) return std::size_t(work());
  return count(*std::ranges::find_if(lesson_->parameters, &Parameter::is_checked));
}

std::string Shape::label() const {
  if (sides_.size() <= 1) return cases::size_label(size());
  const bool is_cube = sides_.size() == 3 && std::ranges::count(sides_, sides_[0]) == 3;
  // A product of square matrices goes by the size of one.
  return fmt::to_string(
      fmt::join(sides_.begin() + (is_cube && lesson_->is_arithmetic), sides_.end(), " × "));
}

std::string Shape::in_words() const {
  std::vector<std::string> lengths;
  std::ranges::transform(sides_, std::back_inserter(lengths), support::grouped);
  return fmt::format("{}{}", sides_.size() == 1 ? "n = " : "", fmt::join(lengths, " × "));
}

std::string Shape::spelt_out() const {
  if (sides_.size() <= 1) return "";
  std::vector<std::string> names;
  for (const Parameter& parameter : lesson_->parameters)
    if (parameter.is_side()) names.push_back(parameter.name);
  return fmt::format("{} ({})", in_words(), fmt::join(names, " × "));
}

std::string Shape::settings() const {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < choices_.size(); ++i) {
    const Parameter& parameter = lesson_->parameters[i];
    if (parameter.role == Parameter::value)
      parts.push_back(parameter.name + " = " +
                      element_text(parameter.layout, parameter.values[choices_[i]].data()));
    else if (parameter.role == Parameter::derived)
      parts.push_back(fmt::format("{} = {}", parameter.name, count(parameter)));
    else if (!parameter.side.choices.empty())
      parts.push_back(fmt::format("{} = {}", parameter.name, sizes_.at(parameter.name)));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

std::size_t side_count(const Description& lesson) {
  return std::ranges::count_if(lesson.parameters, &Parameter::is_side);
}

std::size_t variant_count(const Description& lesson) {
  std::size_t count = 1;
  for (const Parameter& parameter : lesson.parameters) count *= choice_count(parameter);
  return count;
}

bool is_fold(const Description& lesson) {
  return side_count(lesson) == 1 && Shape(lesson, {1000}).bytes(&Parameter::is_checked) ==
                                        Shape(lesson, {1'000'000}).bytes(&Parameter::is_checked);
}

}  // namespace lab::course
