#include "course/inputs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "course/findings.hpp"
#include "course/mixes.hpp"
#include "course/plan.hpp"

namespace lab::course {
namespace {

constexpr std::size_t most_probed_reads = 100'000;

struct Depth {
  std::size_t terms = 1;
  bool sums_reals = false;
};

Domain domain_of(const Shape& shape, const Parameter& input, const Field& field,
                 std::size_t sum_terms) {
  const bool is_narrow = std::ranges::any_of(shape.lesson().parameters, [](const Parameter& other) {
    return other.is_buffer() && other.layout.fields[0].type.is_real() &&
           other.layout.fields[0].type.bytes == 2;
  });
  return {field.type, input.range, shape.count(input), sum_terms, is_narrow};
}

// Every element is the first plain value.
Operands constant_operands(const Shape& shape) {
  Operands operands = bare_operands(shape);
  for (Operand& operand : operands) {
    const Parameter& input = shape.lesson().parameters[operand.parameter];
    if (!input.is_read()) continue;
    operand.stored = 1;
    operand.bytes.resize(input.layout.bytes);
    for (const Field& field : input.layout.fields) {
      const Domain domain = domain_of(shape, input, field, 0);
      field.type.write(&operand.bytes[field.offset],
                       std::clamp(Number(1), domain.least, domain.most));
    }
  }
  return operands;
}

// Asks the reference for an element in the middle of each output.
Depth probe(const Shape& shape) {
  const Description& lesson = shape.lesson();
  const Operands operands = constant_operands(shape);
  const Answer answer = lesson.solve(operands);
  Reads reads{.most = most_probed_reads};
  for (const Operand& operand : operands)
    if (lesson.parameters[operand.parameter].is_read()) operand.reads = &reads;
  Depth depth;
  for (const Operand& output : operands) {
    const Parameter& parameter = lesson.parameters[output.parameter];
    if (!parameter.is_checked() || output.count == 0) continue;
    std::vector<Owed> fields(parameter.layout.fields.size());
    answer(output.parameter, output.count * 4 / 7, fields);
    for (const Owed& field : fields) depth.sums_reals |= field.real.is_computed();
  }
  depth.terms = std::max<std::size_t>(reads.count, 1);
  return depth;
}

Depth depth_of(const Shape& shape) {
  const Description& lesson = shape.lesson();
  std::size_t longest = 1;
  for (const Parameter& input : lesson.parameters)
    if (input.is_read()) longest = std::max(longest, shape.count(input));
  const auto measure = [](const Shape& at) -> std::optional<Depth> {
    try {
      return probe(at);
    } catch (const Reads::TooMany&) {
      return std::nullopt;
    } catch (const support::CannotJudge&) {
      return std::nullopt;  // Constants are not valid here, as where an input holds indices.
    }
  };
  if (lesson.is_per_element) {
    if (const auto depth = measure(shape)) return *depth;
    const Parameter& output = *std::ranges::find_if(lesson.parameters, &Parameter::is_checked);
    longest = std::max(most_probed_reads,
                       std::size_t(shape.work()) / std::max<std::size_t>(shape.count(output), 1));
  }
  return {longest, measure(probe_shape(lesson)).value_or(Depth{}).sums_reals};
}

std::vector<Number> whole_answer(const Inputs& inputs) {
  const Answer answer = inputs.solve();
  std::vector<Number> all;
  for (const Operand& output : inputs.operands()) {
    const Parameter& parameter = inputs.shape().lesson().parameters[output.parameter];
    std::vector<Owed> fields(parameter.layout.fields.size());
    for (std::size_t at = 0; parameter.is_checked() && at < output.count; ++at) {
      answer(output.parameter, at, fields);
      for (const Owed& field : fields) all.push_back(field.value);
    }
  }
  return all;
}

}  // namespace

std::string element_text(const Layout& layout, const std::byte* element) {
  std::vector<std::string> parts;
  parts.reserve(layout.fields.size());
  for (const Field& field : layout.fields)
    parts.push_back(field.type.text(field.type.read(element + field.offset)));
  return parts.size() == 1 ? parts[0] : fmt::format("{{{}}}", fmt::join(parts, ", "));
}

Operands bare_operands(const Shape& shape) {
  Operands operands;
  for (const Parameter& parameter : shape.lesson().parameters) {
    Operand operand{.name = &parameter.name,
                    .parameter = operands.size(),
                    .count = parameter.is_buffer() ? shape.count(parameter) : 1,
                    .element_bytes = parameter.layout.bytes,
                    .stored = parameter.is_buffer() ? 0U : 1U};
    if (parameter.role == Parameter::value) {
      operand.bytes = parameter.values.at(shape.choice(operand.parameter));
    } else if (!parameter.is_buffer()) {
      const Scalar& type = parameter.layout.fields[0].type;
      const std::size_t value = parameter.role == Parameter::size ? shape.sizes().at(parameter.name)
                                                                  : shape.count(parameter);
      if (Number(value) > type.highest())
        throw support::CannotJudge(fmt::format(
            "The lesson lets `{}` be {}, which its type cannot hold.", parameter.name, value));
      operand.bytes.resize(type.bytes);
      type.write(operand.bytes.data(), Number(value));
    }
    operands.push_back(std::move(operand));
  }
  return operands;
}

Inputs::Inputs(const Shape& shape, Mix mix, unsigned round, std::size_t period)
    : shape_(shape), mix_(mix), round_(round), operands_(bare_operands(shape)) {
  const Depth depth = depth_of(shape);
  terms_ = depth.terms;
  for (Operand& operand : operands_) {
    const Parameter& input = shape.lesson().parameters[operand.parameter];
    if (!input.is_read()) continue;
    std::mt19937_64 random =
        cases::random_for(operand.count, round << 16 | unsigned(mix) << 8 | operand.parameter);
    operand.stored = input.adjust ? operand.count : std::min(operand.count, period);
    operand.bytes.resize(operand.stored * input.layout.bytes);
    if (operand.stored == 0) continue;
    for (const Field& field : input.layout.fields)
      draw(mix, domain_of(shape, input, field, depth.sums_reals ? terms_ : 0),
           &operand.bytes[field.offset], input.layout.bytes, operand.stored, random);
    if (input.adjust)
      input.adjust(operand.bytes.data(), operand.stored, random, {shape.sizes(), mix});
    const std::vector<Sides>& first = shape.lesson().first_shapes;
    if (!input.opening || mix != Mix::plain || first.empty() ||
        shape != Shape(shape.lesson(), first[0]))
      continue;
    for (std::size_t at = 0; at < operand.stored; ++at)
      for (const Field& field : input.layout.fields)
        field.type.write(&operand.bytes[at * input.layout.bytes + field.offset], input.opening(at));
  }
}

std::optional<std::size_t> Inputs::free_input() const {
  std::optional<std::size_t> longest;
  for (const Operand& operand : operands_) {
    const Parameter& input = shape_.lesson().parameters[operand.parameter];
    if (input.role == Parameter::input && !input.adjust &&
        operand.count > (longest ? operands_[*longest].count : 0))
      longest = operand.parameter;
  }
  return longest;
}

Element Inputs::spike(std::size_t parameter, int steps) const {
  const Parameter& input = shape_.lesson().parameters[parameter];
  const Operand& operand = operands_[parameter];
  Element element(input.layout.bytes);
  for (const Field& field : input.layout.fields) {
    const Number sign = steps < 0 ? -1 : 1;
    Number furthest = -INFINITY;
    for (std::size_t at = field.offset; at < operand.bytes.size(); at += input.layout.bytes)
      furthest = std::max(furthest, sign * field.type.read(&operand.bytes[at]));
    const Domain domain = domain_of(shape_, input, field, 0);
    field.type.write(
        &element[field.offset],
        std::clamp(sign * furthest + steps * domain.step, domain.least, domain.most) + 0);
  }
  return element;
}

void Inputs::change(std::size_t parameter, std::size_t at, Element element) {
  operands_[parameter].changed_at = element.empty() ? SIZE_MAX : at;
  operands_[parameter].changed = std::move(element);
}

Reads Inputs::reads_for(std::size_t output, std::size_t at) const {
  const Description& lesson = shape_.lesson();
  Reads reads;
  if (!lesson.is_per_element) return reads;
  const Answer answer = solve();
  std::vector<Owed> fields(lesson.parameters[output].layout.fields.size());
  for (const Operand& operand : operands_) operand.reads = &reads;
  answer(output, at, fields);
  for (const Operand& operand : operands_) operand.reads = nullptr;
  return reads;
}

int extreme_sought(const Description& lesson) {
  constexpr int trials = 12;
  Inputs inputs(probe_shape(lesson), Mix::plain, 0);
  const std::optional<std::size_t> free = inputs.free_input();
  if (!free) return 0;
  const Operand& input = inputs.operands()[*free];
  const std::vector<Number> usual = whole_answer(inputs);
  const auto times_it_matters = [&](int steps) {
    int times = 0;
    for (std::size_t trial = 0; trial < trials; ++trial) {
      const std::size_t at = trial * 37 % input.count;
      const std::byte* other = &input.bytes[(at + 1) % input.stored * input.element_bytes];
      inputs.change(
          *free, at,
          steps == 0 ? Element(other, other + input.element_bytes) : inputs.spike(*free, steps));
      times += whole_answer(inputs) != usual;
    }
    return times;
  };
  if (times_it_matters(0) > trials / 2) return 0;
  const int high = times_it_matters(1);
  const int low = times_it_matters(-1);
  return std::max(high, low) <= 2 * trials / 3 ? 0 : high >= low ? 1 : -1;
}

}  // namespace lab::course
