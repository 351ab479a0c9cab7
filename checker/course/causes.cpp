// Says why an element is wrong, as far as the evidence goes.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "course/described_trial.hpp"
#include "course/mixes.hpp"
#include "support/text.hpp"

namespace lab::course {
namespace {

constexpr std::size_t most_shown_reads = 8;
constexpr std::size_t longest_search = 100'000;

class Inquiry {
 public:
  Inquiry(const Inputs& inputs, const Difference& difference, std::string_view output,
          const Call& call)
      : inputs_(inputs),
        lesson_(inputs.shape().lesson()),
        difference_(difference),
        buffer_(lesson_.parameters[difference.parameter]),
        field_(buffer_.layout.fields[difference.field]),
        output_(output),
        call_(call),
        expected_(difference.expected[difference.field]),
        found_(field_.type.read(&difference.found[field_.offset])),
        element_(element_name(buffer_, inputs.shape(), difference.at)) {}

  Finding finding() const {
    Cause cause = this->cause();
    // Of several results, the last line to write may not be this one's.
    const bool is_only_result =
        buffer_.layout.fields.size() == 1 &&
        std::ranges::count_if(lesson_.parameters, &Parameter::is_checked) == 1;
    if (!cause.where && call_.faults.empty() && is_only_result) cause.where = final_write(call_);
    return {.kind = "wrong-answer",
            .title = cause.title.empty() ? lesson_.wrong_title : cause.title,
            .message = cause.what,
            .advice = cause.advice,
            .locations = cause.where ? line_of(*cause.where) : std::vector<Location>{},
            .size = inputs_.shape().size(),
            .mismatch = cause.mismatch.value_or(mismatch())};
  }

 private:
  Cause cause() const {
    const std::optional<Cause> own = lessons_own();
    if (own && own->is_certain) return *own;
    if (!call_.faults.empty())
      return {.what = "The fault below is the likely cause.",
              .advice = {},
              .mismatch = own ? own->mismatch : std::nullopt};
    if (own) return *own;
    if (difference_.is_unwritten) return never_written();
    if (std::isnan(found_))
      return {"That is \"not a number\".",
              "It comes of 0 / 0, 0 times infinity, infinity less infinity, or the root or "
              "logarithm of "
              "a negative number. Look for a step that overflows, or that falls to 0."};
    for (const auto suspect : {&Inquiry::too_narrow, &Inquiry::never_read, &Inquiry::misplaced})
      if (const std::optional<Cause> cause = (this->*suspect)()) return *cause;
    return plainly_wrong();
  }

  std::optional<Cause> lessons_own() const {
    if (!lesson_.explanation) return std::nullopt;
    const auto found_at = [this](std::size_t at) -> double {
      if ((at + 1) * buffer_.layout.bytes > output_.size()) return NAN;
      return double(field_.type.read(&output_[at * buffer_.layout.bytes + field_.offset]));
    };
    return lesson_.explanation({.output = buffer_.name,
                                .at = difference_.at,
                                .expected = double(expected_.value),
                                .found = double(found_),
                                .tolerance = expected_.tolerance,
                                .is_unwritten = difference_.is_unwritten,
                                .mix = inputs_.mix(),
                                .call = call_,
                                .found_at = found_at},
                               inputs_.operands());
  }

  Cause never_written() const {
    const std::string what =
        fmt::format("Nothing writes {}: it still holds the rubbish that it came with.", element_);
    if (buffer_.on_host)
      return {what,
              "Check the offset and the size of each copy. Sizes are in bytes, and the last "
              "part may be shorter."};
    if (call_.launches.empty())
      return {what,
              "No kernel is launched at this size. Check the conditions around each launch: "
              "even an empty input has an answer."};
    if (is_fold(lesson_))
      return {what, fmt::format("The last step must put its result in `{}`, at every length.",
                                buffer_.name)};
    const Launch& last = call_.launches.back();
    if (inputs_.shape().sides().size() == 1 && last.blocks * last.threads == difference_.at) {
      const Finding grid = unwritten(buffer_.name, difference_.at, call_);
      return {.what = grid.message, .advice = grid.advice, .where = last.site, .title = grid.title};
    }
    return {what,
            "Which block and thread should write it? Check the index, its test against the "
            "size, and that the number of blocks is rounded up."};
  }

  std::optional<Cause> too_narrow() const {
    const Scalar& type = field_.type;
    const Number expected = expected_.value;
    if (!type.is_real()) {
      for (const unsigned bytes : {4U, 2U, 1U})
        for (const auto kind : {Scalar::signed_integer, Scalar::unsigned_integer})
          if (bytes < type.bytes && found_ != 0 &&
              type.rounded(Scalar{kind, bytes, 0}.rounded(expected)) == found_)
            return Cause{
                fmt::format("Only the low {} bits are right.", 8 * bytes),
                fmt::format("Some variable on the way is narrower than a {}.", type.name())};
      if (std::abs(expected) > 0x1p24 && std::abs(found_ / expected - 1) < 1e-6)
        return Cause{"It is right but for its last digits.",
                     "That looks like rounding: a float holds only about seven digits."};
      return std::nullopt;
    }
    // Far from 0, a narrow type has no room for a fraction anyway.
    if (found_ == std::trunc(expected) && std::abs(expected) < std::ldexp(1, type.digits - 4) &&
        (found_ != 0 || is_whole_throughout()))
      return Cause{
          .what = "That is the right number without its fraction.",
          .advice =
              "It passes through an integer on the way. Check the type of each variable, each "
              "shared array, and each starting value: `0` is an int.",
          .title = "a lost fraction"};
    // With plain values, a lost term is as small a part of a long sum.
    if (inputs_.mix() == Mix::every_bit && std::abs(found_ - expected) < std::abs(expected) / 256 &&
        inputs_.terms() < 256)
      return Cause{
          fmt::format("It is near, but further off than rounding in {} can explain.", type.name()),
          "Something on the way keeps fewer bits than that."};
    return std::nullopt;
  }

  bool is_whole_throughout() const {
    for (std::size_t at = field_.offset; at < output_.size(); at += buffer_.layout.bytes)
      if (const Number value = field_.type.read(&output_[at]); value != std::trunc(value))
        return false;
    return inputs_.terms() == 1 && output_.size() > 8 * buffer_.layout.bytes;
  }

  std::optional<Cause> never_read() const {
    const Reads reads = inputs_.reads_for(difference_.parameter, difference_.at);
    for (const Operand& input : inputs_.operands()) {
      const auto use = call_.inputs.find(*input.name);
      if (use == call_.inputs.end() || call_.is_sampled() || call_.host_read_bytes > 64 ||
          lesson_.parameters[input.parameter].layout.fields.size() > 1)
        continue;
      const std::size_t at = use->second.first_unread * sizeof(Word) / input.element_bytes;
      const bool is_needed =
          is_fold(lesson_) ? input.count == inputs_.shape().size()
          : reads.count > Reads::most_kept
              ? reads.first[0].parameter == input.parameter && at >= reads.first[0].at &&
                    at < reads.first[0].at + reads.count &&
                    reads.first.back().at == reads.first[0].at + Reads::most_kept - 1
              : std::ranges::any_of(
                    reads.first,
                    [&](const Reads::Element& read) {
                      return read.parameter == input.parameter && read.at == at;
                    });
      if (at < input.count && is_needed)
        return Cause{fmt::format("No thread reads {}[{}], which it depends on.", *input.name, at),
                     "Which block and thread should read it? Check the index, its test against the "
                     "size, each loop's end, and that the number of blocks is rounded up.",
                     use->second.read_at};
    }
    return std::nullopt;
  }

  // Only if no other element has that value, and values are many enough for it to be no accident.
  std::optional<Cause> misplaced() const {
    const std::size_t count = inputs_.operands()[difference_.parameter].count;
    if (count > longest_search / inputs_.terms() || field_.type.bytes < 4 || found_ == 0 ||
        is_fold(lesson_) ||
        (inputs_.mix() != Mix::every_bit && (inputs_.mix() != Mix::plain || count > 64)))
      return std::nullopt;
    Comparison comparison(lesson_, inputs_.solve());
    std::vector<std::size_t> homes;
    for (std::size_t at = 0; at < count; ++at)
      if (!comparison.compare(difference_.parameter, at, difference_.found.data()))
        homes.push_back(at);
    if (homes.size() != 1) return std::nullopt;
    return Cause{
        fmt::format("That value belongs at {}[{}].", buffer_.name, homes[0]),
        "So an index is wrong, on the way in or on the way out. Follow one thread on paper."};
  }

  Cause plainly_wrong() const {
    Cause cause;
    const Reads reads = inputs_.reads_for(difference_.parameter, difference_.at);
    std::vector<std::string> sources;
    const auto show = [&](std::size_t parameter, std::size_t at) {
      const Operand& input = inputs_.operands()[parameter];
      const std::string source =
          fmt::format("{}[{}] = {}", *input.name, at,
                      element_text(lesson_.parameters[parameter].layout, input.at(at)));
      if (std::ranges::count(sources, source) == 0) sources.push_back(source);
    };
    for (const Reads::Element& read : reads.first)
      if (lesson_.parameters[read.parameter].is_read()) show(read.parameter, read.at);
    for (const Operand& input : inputs_.operands())
      if (!lesson_.is_per_element && lesson_.parameters[input.parameter].is_read())
        for (std::size_t at = 0; at < std::min(input.count, most_shown_reads + 1); ++at)
          show(input.parameter, at);
    if (!sources.empty() && sources.size() <= most_shown_reads && reads.count <= Reads::most_kept)
      cause.what = fmt::format("It comes from {}.", fmt::join(sources, ", "));
    else if (difference_.at > 0 && !output_.empty())
      cause.what = fmt::format("No earlier element of `{}` was found to be wrong.", buffer_.name);
    else
      cause.what = "The call has no fault, so it is the arithmetic or an index that is wrong.";
    if (field_.type.is_real() && expected_.tolerance == 0 && inputs_.terms() > 2 &&
        std::abs(found_ - expected_.value) < std::abs(expected_.value) / 100)
      cause.what += " It is not rounding: with these inputs, every step is exact.";
    cause.advice = lesson_.wrong_advice;
    const Operand& longest = *std::ranges::max_element(inputs_.operands(), {}, &Operand::count);
    if (output_.empty())
      cause.advice =
          "Smaller sizes came out right. Look for an index or a count that overflows its "
          "type, and for code that only a large input reaches." +
          (longest.count > INT32_MAX ? " " + length_sentence(*longest.name, longest.count) : "");
    else if (const auto [values, advice] = account_of(inputs_.mix()); !values.empty())
      cause = {fmt::format("{} The inputs here {}.", cause.what, values), advice};
    return cause;
  }

  Mismatch mismatch() const {
    Element expected(buffer_.layout.bytes);
    for (std::size_t i = 0; i < difference_.expected.size(); ++i) {
      const auto& [type, offset] = buffer_.layout.fields[i];
      type.write(&expected[offset], difference_.expected[i].value);
    }
    const double tolerance = expected_.tolerance;
    // The tolerance is measured from the value before it is rounded to 16 bits.
    const bool is_coarse = tolerance > 0 && buffer_.layout.bytes == 2;
    return {fmt::format("{} = {}{}", element_,
                        is_coarse ? field_.type.text(expected_.value)
                                  : element_text(buffer_.layout, expected.data()),
                        tolerance > 0 && std::isfinite(tolerance)
                            ? fmt::format(", give or take {:.2g}", tolerance)
                            : ""),
            difference_.is_unwritten
                ? "what was there before the call"
                : fmt::format("{} = {}", element_,
                              element_text(buffer_.layout, difference_.found.data()))};
  }

  const Inputs& inputs_;
  const Description& lesson_;
  const Difference& difference_;
  const Parameter& buffer_;
  const Field& field_;
  std::string_view output_;
  const Call& call_;
  Expected expected_;
  Number found_;
  std::string element_;
};

}  // namespace

std::string element_name(const Parameter& buffer, const Shape& shape, std::size_t at) {
  if (buffer.role == Parameter::result) return buffer.name;
  const bool is_single = shape.count(buffer) == 1 && shape.with({1000}).count(buffer) == 1 &&
                         shape.with_settings(true).count(buffer) == 1;
  return is_single ? "*" + buffer.name : fmt::format("{}[{}]", buffer.name, at);
}

std::string length_sentence(std::string_view name, std::size_t count) {
  const char* outgrown = count > UINT32_MAX ? ", which is more than an int or an unsigned can count"
                         : count > INT32_MAX ? ", which is more than an int can count"
                                             : "";
  return fmt::format("`{}` has {} elements here{}.", name, grouped(count), outgrown);
}

Finding explain(const Inputs& inputs, const Difference& difference, std::string_view output,
                const Call& call) {
  return Inquiry(inputs, difference, output, call).finding();
}

}  // namespace lab::course
