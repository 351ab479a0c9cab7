// What a sample of blocks shows of a described function. Nothing here may fail right code, so a
// doubt is never a finding: the caller settles it by simulating more.
#include <fmt/format.h>

#include "course/described_trial.hpp"
#include "support/text.hpp"

namespace lab::course {
namespace {

constexpr std::size_t shortest_surveyed = 4096;  // Elements.
constexpr std::size_t most_sampled_terms = 10'000'000;
constexpr std::size_t most_sampled_elements = 300'000;
constexpr std::size_t most_spans_fetched = 4096;
constexpr double most_bytes_solved = 300e6;  // By a reference for the whole output.
constexpr std::size_t most_folded = 40'000'000;
constexpr int spare_reads = 64;
constexpr double believable_share = 0.85;

using Spans = Reach::Spans;

// Nobody need touch a struct's padding, so a span that ends before some is taken to cover it.
Spans whole_elements(const Spans& bytes, const Layout& layout) {
  std::vector<bool> is_used(layout.bytes);
  for (const Field& field : layout.fields)
    std::fill_n(is_used.begin() + std::ptrdiff_t(field.offset), field.type.bytes, true);
  Spans joined;
  for (auto [first, last] : bytes) {
    while (!is_used[last % layout.bytes]) ++last;
    if (joined.empty() || joined.back().second < first) joined.emplace_back(first, last);
    joined.back().second = last;
  }
  Spans spans;
  for (const auto& [first, last] : joined)
    if (const std::size_t from = (first + layout.bytes - 1) / layout.bytes;
        from < last / layout.bytes)
      spans.emplace_back(from, last / layout.bytes);
  return spans;
}

std::size_t length_of(const Spans& spans) {
  std::size_t length = 0;
  for (const auto& [first, last] : spans) length += last - first;
  return length;
}

// About so many elements, spread over the spans, with both ends of each that is taken.
Spans thinned(const Spans& spans, std::size_t most) {
  const std::size_t wanted = std::clamp<std::size_t>(most / 16, 1, most_spans_fetched);
  const std::size_t step = (spans.size() / wanted) | 1;
  const std::size_t half =
      std::max<std::size_t>(most * step / std::max<std::size_t>(spans.size(), 1) / 2, 1);
  Spans chosen;
  for (std::size_t i = 0; i < spans.size(); ++i) {
    if (i % step != 0 && i + 1 != spans.size()) continue;
    const auto [first, last] = spans[i];
    if (last - first <= 2 * half)
      chosen.push_back(spans[i]);
    else
      chosen.insert(chosen.end(), {{first, first + half}, {last - half, last}});
  }
  return chosen;
}

// As if each element that is touched were touched whole. Nothing, if a copy had a part in it.
std::optional<Reach> reach_of(const Call& call, const Parameter& buffer) {
  const auto found = call.reach.find(buffer.name);
  if (found == call.reach.end() || found->second.copied) return std::nullopt;
  Reach reach = found->second;
  const std::size_t bytes = buffer.layout.bytes;
  reach.first = reach.first / bytes * bytes;
  reach.last = (reach.last + bytes - 1) / bytes * bytes;
  reach.projected_bytes = std::ceil(reach.projected_bytes / buffer.layout.share_in_use());
  return reach;
}

// Every block does an equal part, the parts reach just as far as they add up to, and that is not
// the end. So no block is left to do the rest.
bool tiles_too_little(const Reach& reach, std::size_t bytes) {
  return reach.blocks >= 8 && reach.blocks == reach.blocks_run && reach.first == 0 &&
         reach.last < bytes && std::abs(reach.projected_bytes - double(reach.last)) < 2;
}

// The limit of an int or an unsigned that the last element reached lies just under, if any.
std::optional<int> nearby_limit(std::size_t bytes_reached, const Layout& layout) {
  for (const std::size_t unit :
       {layout.bytes, std::size_t{layout.fields[0].type.bytes}, std::size_t{1}})
    for (const int bits : {31, 32})
      if (const double share = double(bytes_reached) / double(unit) / std::ldexp(1, bits);
          share > 0.97 && share < 1.001)
        return bits;
  return std::nullopt;
}

}  // namespace

// The outputs, and the inputs too if the outputs are too short to say how much work was done.
std::vector<std::size_t> DescribedTrial::long_buffers() const {
  const bool shrinks = 2 * shape_.bytes(&Parameter::is_checked) < shape_.bytes(&Parameter::is_read);
  std::vector<std::size_t> chosen;
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const Parameter& buffer = lesson_.parameters[i];
    if ((buffer.is_checked() ? !is_fold(lesson_) : shrinks && buffer.role == Parameter::input) &&
        shape_.count(buffer) >= shortest_surveyed)
      chosen.push_back(i);
  }
  return chosen;
}

bool DescribedTrial::has_sure_values(const Call& sampled) const {
  if (!lesson_.is_per_element &&
      std::max(shape_.bytes(&Parameter::is_read), 8 * shape_.bytes(&Parameter::is_checked)) >
          2 * most_bytes_solved)
    return false;
  return std::ranges::all_of(lesson_.parameters, [&](const Parameter& output) {
    const auto found = sampled.reach.find(output.name);
    return !output.is_checked() || (found != sampled.reach.end() && !found->second.spans.empty());
  });
}

std::optional<Finding> DescribedTrial::verify_sample(const Call& call) {
  for (const auto& [name, use] : call.inputs)
    if (use.written_at) return changed_input(name, size_, use.written_at);
  if (!call.is_sampled() && shape_.bytes() <= most_bytes_solved) return verify(call);
  if (is_fold(lesson_)) repeats_itself(call);
  if (!has_sure_values(call)) return std::nullopt;
  Comparison comparison(lesson_, drawn_->solve());
  const std::size_t terms = lesson_.is_per_element ? drawn_->terms() : 1;
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const Parameter& output = lesson_.parameters[i];
    if (!output.is_checked()) continue;
    const std::size_t bytes = output.layout.bytes;
    const Spans spans = thinned(whole_elements(call.reach.at(output.name).spans, output.layout),
                                std::min(most_sampled_terms / terms, most_sampled_elements));
    std::vector<Buffer> parts;
    for (const auto& [first, last] : spans)
      parts.push_back(buffers_[i].part(first * bytes, (last - first) * bytes));
    const std::string found = worker_.gather(parts);
    if (!worker_.usable()) return no_answer(size_);
    const auto* element = reinterpret_cast<const std::byte*>(found.data());
    for (const auto& [first, last] : spans)
      for (std::size_t at = first; at < last; ++at, element += bytes)
        if (const auto difference = comparison.compare(i, at, element))
          return explain(*drawn_, *difference, {}, call);
  }
  return std::nullopt;
}

bool DescribedTrial::is_believable(const Call& sampled) const {
  if (!sampled.is_sampled()) return true;
  for (const std::size_t i : long_buffers())
    if (const std::optional<Reach> reach = reach_of(sampled, lesson_.parameters[i]);
        reach && reach->projected_bytes < believable_share * double(buffers_[i].bytes))
      return false;
  return !is_fold(lesson_) || adds_up(sampled);
}

bool DescribedTrial::seems_short(const Call& sampled,
                                 const std::set<std::string>& used_whole) const {
  return std::ranges::any_of(long_buffers(), [&](std::size_t i) {
    if (!used_whole.contains(lesson_.parameters[i].name)) return false;
    const std::optional<Reach> reach = reach_of(sampled, lesson_.parameters[i]);
    const double most = 0.9 * double(buffers_[i].bytes);
    return reach && (tiles_too_little(*reach, buffers_[i].bytes) ||
                     double(reach->last) - double(reach->first) < most ||
                     (reach->blocks_run >= 8 && reach->projected_bytes < most));
  });
}

std::set<std::string> DescribedTrial::used_whole(const Call& call) const {
  std::set<std::string> names;
  Comparison comparison(lesson_, lesson_.is_per_element ? Answer() : drawn_->solve());
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const Parameter& buffer = lesson_.parameters[i];
    const auto use = call.inputs.find(buffer.name);
    // An element of an in-out buffer that keeps its value need not be written.
    bool is_whole =
        use != call.inputs.end()
            ? use->second.words_read * sizeof(Word) >= buffers_[i].bytes
            : buffer.role == Parameter::output || (buffer.is_checked() && lesson_.is_arithmetic);
    if (is_whole && buffer.is_checked() && !lesson_.is_per_element && shape_.count(buffer) > 0)
      for (std::size_t at = 0; at < shape_.count(buffer); at += 1 + at / 1024)
        is_whole &= !comparison.expected(i, shape_.count(buffer) - 1 - at)[0].is_free;
    if (is_whole) names.insert(buffer.name);
  }
  return names;
}

bool DescribedTrial::reaches_the_ends(const Call& sampled) const {
  return std::ranges::all_of(long_buffers(), [&](std::size_t i) {
    const std::optional<Reach> reach = reach_of(sampled, lesson_.parameters[i]);
    return reach && reach->first == 0 && reach->last == buffers_[i].bytes;
  });
}

std::optional<Finding> DescribedTrial::shortfall(const Call& sampled,
                                                 const std::set<std::string>& used_whole) const {
  for (const std::size_t i : long_buffers()) {
    const Parameter& buffer = lesson_.parameters[i];
    const std::optional<Reach> reach = reach_of(sampled, buffer);
    const bool is_input = !buffer.is_checked();
    if (!reach || !used_whole.contains(buffer.name)) continue;
    const auto bytes = double(buffers_[i].bytes);
    const std::optional<int> bits = nearby_limit(reach->last, buffer.layout);
    const bool stops_early = double(reach->last) < 0.9 * bytes;
    const bool starts_late = double(reach->first) > 0.1 * bytes && reach->blocks != 0;
    // A loop whose index wraps never ends, so this much can be told of a call that was cut short.
    const bool wraps =
        bits == 32 && stops_early && is_input && sampled.inputs.at(buffer.name).first_reread;
    // Blocks that take tickets all work at the start, and an oversized grid's mostly do nothing.
    const bool may_take_tickets =
        sampled.total("global_atomics") > 0 && double(reach->last - reach->first) < bytes / 8;
    const bool is_telling = !sampled.is_sampled() || 4 * reach->blocks >= reach->blocks_run;
    const bool misses_tail = tiles_too_little(*reach, buffers_[i].bytes);
    // An input counts as read whole if some of each word is.
    const double slack = is_input && buffer.layout.bytes < sizeof(Word) ? sizeof(Word) : 1;
    const bool falls_short =
        misses_tail ||
        (!sampled.is_sampled()
             ? reach->projected_bytes * slack < bytes || double(reach->last) + slack <= bytes
             : (reach->blocks_run >= 64 && reach->projected_bytes < 0.6 * bytes) ||
                   (stops_early && !may_take_tickets && (bits || reach->blocks >= 64)) ||
                   (starts_late && !may_take_tickets && reach->blocks >= 64));
    if (!wraps && !(sampled.finished && is_telling && falls_short)) continue;

    const char* verb = is_input ? "reads" : "writes";
    const std::size_t count = shape_.count(buffer);
    Finding finding{.kind = "wrong-answer",
                    .title = fmt::format("elements that no thread {}", verb),
                    .message = length_sentence(buffer.name, count) + " ",
                    .advice =
                        "Smaller sizes came out right. Look for a count or an index that overflows "
                        "its type, and for a grid that is capped without a loop to make up for it.",
                    .size = size_};
    if (double(reach->last) < bytes && (stops_early || misses_tail || !sampled.is_sampled()))
      finding.message += fmt::format(
          "{} {} none from {}[{}] on.",
          sampled.is_sampled() ? "A sample of blocks, from the first to the last," : "The code",
          verb, buffer.name, reach->last / buffer.layout.bytes);
    else if (starts_late)
      finding.message +=
          fmt::format("A sample of blocks, from the first to the last, {} none before {}[{}].",
                      verb, buffer.name, reach->first / buffer.layout.bytes);
    else
      finding.message +=
          fmt::format("Going by a sample of blocks, the grid {} only about {:.0f}% of them.", verb,
                      100 * reach->projected_bytes / bytes);
    if (misses_tail && !stops_early)
      finding.advice =
          "Smaller sizes came out right. Check who takes the last few elements, and count the "
          "blocks in "
          "whole numbers: a float holds only about seven digits.";
    if (bits && stops_early)
      finding.advice = fmt::format(
          "That is about where {} ends, at 2^{}. Work the index out in std::size_t from its first "
          "multiplication on, as in std::size_t{{blockIdx.x}} * blockDim.x.",
          bits == 31 ? "an int" : "an unsigned", *bits);
    const auto site = is_input ? sampled.inputs.at(buffer.name).read_at : final_write(sampled);
    if (site) finding.locations = line_of(*site);
    return finding;
  }
  return std::nullopt;
}

std::optional<Difference> DescribedTrial::fold_difference(const Operands& operands) const {
  Comparison comparison(lesson_, lesson_.solve(operands));
  for (std::size_t i = 0; i < buffers_.size(); ++i)
    if (lesson_.parameters[i].is_checked())
      if (auto difference = first_difference(i, worker_.download_bytes(buffers_[i]), comparison))
        return difference;
  return std::nullopt;
}

bool DescribedTrial::adds_up(const Call& sampled) const {
  const std::optional<std::size_t> longest = drawn_->free_input();
  const std::optional<Reach> reach =
      longest ? reach_of(sampled, lesson_.parameters[*longest]) : std::nullopt;
  if (!reach || drawn_->operands()[*longest].count != size_) return false;
  const Spans spans = whole_elements(reach->spans, lesson_.parameters[*longest].layout);
  const std::size_t read = length_of(spans);
  const Shape shorter = shape_.with({read});
  if (read > most_folded || shorter.size() != read) return false;

  Operands operands = bare_operands(shorter);
  for (Operand& operand : operands) {
    const Operand& drawn = drawn_->operands()[operand.parameter];
    if (!lesson_.parameters[operand.parameter].is_read()) continue;
    if (drawn.count != size_) {
      operand = drawn;
      continue;
    }
    operand.stored = read;
    for (const auto& [first, last] : spans)
      for (std::size_t at = first; at < last; ++at)
        operand.bytes.insert(operand.bytes.end(), drawn.at(at),
                             drawn.at(at) + operand.element_bytes);
  }
  const std::optional<Difference> difference = fold_difference(operands);
  if (!difference) return true;

  // The answer may be an index, which counts the elements in between too.
  const Layout& layout = lesson_.parameters[difference->parameter].layout;
  if (shape_.bytes(&Parameter::is_checked) != double(layout.fields[0].type.bytes)) return false;
  Number index = difference->expected[0].value;
  for (const auto& [first, last] : spans) {
    if (index < Number(last - first))
      return layout.fields[0].type.read(difference->found.data()) == Number(first) + index;
    index -= Number(last - first);
  }
  return false;
}

std::optional<Finding> DescribedTrial::miscount(const Call& sampled) const {
  const std::optional<std::size_t> longest = drawn_->free_input();
  if (!longest || drawn_->operands()[*longest].count != size_) return std::nullopt;
  const Parameter& input = lesson_.parameters[*longest];
  const std::optional<Reach> reach = reach_of(sampled, input);
  const std::size_t read = reach ? length_of(reach->spans) / input.layout.bytes : 0;
  if (read < shortest_surveyed || read > most_folded) return std::nullopt;
  const auto difference_for = [&](std::size_t count) {
    Operands operands = bare_operands(shape_.with({count}));
    for (Operand& operand : operands) {
      if (!lesson_.parameters[operand.parameter].is_read()) continue;
      operand.stored = drawn_->operands()[operand.parameter].stored;
      operand.bytes = drawn_->operands()[operand.parameter].bytes;
    }
    return fold_difference(operands);
  };
  const std::optional<Difference> difference = difference_for(read);
  if (!difference) return std::nullopt;
  const Parameter& output = lesson_.parameters[difference->parameter];
  const auto& [type, offset] = output.layout.fields[difference->field];
  const Number expected = difference->expected[difference->field].value;
  const Number found = type.read(&difference->found[offset]);
  // A clamped index reads a few elements that are not used.
  const Number slack = std::abs(expected) * spare_reads / Number(read);
  if (std::abs(found - expected) <= slack + difference->expected[difference->field].tolerance)
    return std::nullopt;
  const std::string element = element_name(output, shape_, difference->at);
  const std::optional<Site> site = final_write(sampled);
  return Finding{
      .kind = "wrong-answer",
      .title = lesson_.wrong_title,
      .message = fmt::format(
          "Every element is {} here. The lab runs only a few of the blocks, so it "
          "expects the answer for just the {} elements that they read.",
          element_text(input.layout, drawn_->operands()[*longest].at(0)), grouped(read)),
      .advice =
          "Smaller sizes came out right. Each thread and block has more to do at this one: look "
          "for an index or a counter that overflows its type, or a loop that stops early.",
      .locations = site ? line_of(*site) : std::vector<Location>{},
      .size = size_,
      .mismatch = Mismatch{fmt::format("{} = {}", element, type.text(expected)),
                           fmt::format("{} = {}", element, type.text(found))}};
}

}  // namespace lab::course
