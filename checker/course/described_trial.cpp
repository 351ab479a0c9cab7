#include "course/described_trial.hpp"

#include <fmt/format.h>

namespace lab::course {
namespace {

constexpr std::size_t most_terms_checked = 40'000'000;
constexpr std::size_t always_checked = 64;  // At each end of an output.

const std::byte* bytes_of(const std::string& text) {
  return reinterpret_cast<const std::byte*>(text.data());
}

std::string_view as_text(const std::byte* bytes, std::size_t count) {
  return {reinterpret_cast<const char*>(bytes), count};
}

}  // namespace

DescribedTrial::DescribedTrial(Worker& worker, const Shape& shape, Mix mix, unsigned round,
                               const Program* program)
    : Trial(worker, shape.size()),
      lesson_(shape.lesson()),
      shape_(shape),
      function_(function_of(lesson_)),
      random_(random_for(size_, round)) {
  const Operands operands = bare_operands(shape);
  for (const Parameter& parameter : lesson_.parameters) {
    const Element& value = operands[buffers_.size()].bytes;
    Buffer& buffer = buffers_.emplace_back();
    if (parameter.is_buffer()) {
      buffer = allocate(parameter, program);
    } else if (parameter.by_reference || FrameBuilder::goes_by_address(parameter.layout)) {
      buffer = worker.allocate_on_host(value.size());
      worker.upload(buffer, value);
    } else {
      builder_.add(parameter.layout, value.data());
      continue;
    }
    if (parameter.role != Parameter::result) builder_.add_address(buffer.address);
  }
  redraw(mix, round);
}

Buffer DescribedTrial::allocate(const Parameter& parameter, const Program* program) {
  const std::size_t count = shape_.count(parameter);
  const std::size_t bytes = count * parameter.layout.bytes;
  if (parameter.role == Parameter::result)
    return worker_.allocate_on_host(sizeof(std::uint64_t)).part(0, bytes);
  if (!parameter.on_host)
    return worker_.allocate(parameter.name, bytes,
                            parameter.role == Parameter::scratch ? 0 : parameter.layout.bytes);
  if (lesson_.allocator.empty()) return worker_.allocate_on_host(bytes);

  const Shared<std::uint64_t> address(worker_);
  worker_.call(allocator_of(lesson_), {address.address(), count},
               {.size = size_, .program = program, .cards = lesson_.cards});
  const Buffer buffer{address.read(), bytes, true};
  // On the simulator, a buffer that the host cannot fill ends the worker, which says why.
  if (worker_.usable() && buffer.address == 0)
    fail(Row::answers, {.kind = "no-answer",
                        .title = "no buffer",
                        .message = lesson_.allocator + "() leaves *buffer as it was.",
                        .advice = "Write the address of the new memory to *buffer.",
                        .size = size_});
  return buffer;
}

void DescribedTrial::redraw(Mix mix, unsigned round) {
  drawn_ = std::make_unique<Inputs>(
      shape_, mix, round, worker_.target() == Worker::sampler ? short_period : long_period);
  variants_.clear();
  for (std::size_t i = 0; i < buffers_.size(); ++i)
    if (lesson_.parameters[i].role == Parameter::input) upload(i);
}

void DescribedTrial::upload(std::size_t parameter) {
  const Buffer& buffer = buffers_[parameter];
  const Element& bytes = drawn_->operands()[parameter].bytes;
  if (worker_.target() == Worker::sampler && !buffer.on_host) worker_.clear(buffer);
  worker_.upload(buffer.part(0, bytes.size()), bytes);
  if (bytes.size() < buffer.bytes) worker_.repeat(buffer, bytes.size());
}

void DescribedTrial::change(std::size_t parameter, std::size_t at, const Element& element,
                            TimedCall* timed) {
  const auto send = [&](std::size_t input, std::size_t index) {
    const Operand& operand = drawn_->operands()[input];
    const Buffer& buffer = buffers_[input];
    const std::size_t bytes = operand.element_bytes;
    const std::size_t first = index * bytes / sizeof(Word) * sizeof(Word);
    const std::size_t words = (index * bytes + bytes - first + sizeof(Word) - 1) / sizeof(Word);
    if (!timed || buffer.on_host || words > worker::most_changes / 2 ||
        first + words * sizeof(Word) > buffer.bytes)
      return worker_.upload_bytes(buffer.part(index * bytes, bytes),
                                  as_text(operand.at(index), bytes));
    for (std::size_t from = first; from < first + words * sizeof(Word); from += sizeof(Word)) {
      std::array<std::byte, sizeof(Word)> word;
      for (std::size_t i = 0; i < word.size(); ++i)
        word[i] = operand.at((from + i) / bytes)[(from + i) % bytes];
      timed->changes.emplace_back(buffer.address + from, std::bit_cast<Word>(word));
    }
  };
  const std::size_t before = drawn_->operands()[parameter].changed_at;
  drawn_->change(parameter, at, element);
  if (before != SIZE_MAX) send(parameter, before);
  send(parameter, at);
}

void DescribedTrial::spike(std::size_t at, int steps) {
  const std::optional<std::size_t> free = drawn_->free_input();
  if (!free) return;
  const std::size_t count = drawn_->operands()[*free].count;
  for (const Operand& operand : drawn_->operands()) {
    const Parameter& input = lesson_.parameters[operand.parameter];
    if (input.role == Parameter::input && !input.adjust && operand.count == count)
      change(operand.parameter, std::min(at, count - 1), drawn_->spike(operand.parameter, steps));
  }
}

std::optional<std::size_t> DescribedTrial::first_unread(const Call& call) const {
  const std::optional<std::size_t> free = drawn_->free_input();
  for (const Operand& input : drawn_->operands()) {
    const auto use = call.inputs.find(*input.name);
    if (!free || use == call.inputs.end() || input.count != drawn_->operands()[*free].count)
      continue;
    const std::size_t at = use->second.first_unread * sizeof(Word) / input.element_bytes;
    if (at < input.count) return at;
  }
  return std::nullopt;
}

Frame DescribedTrial::frame() const {
  Frame frame = builder_.frame();
  if (const Parameter& last = lesson_.parameters.back(); last.role == Parameter::result) {
    frame.result = buffers_.back().address;
    frame.returns_real = last.layout.fields[0].type.is_real();
  }
  return frame;
}

void DescribedTrial::poison_outputs() {
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const Parameter& parameter = lesson_.parameters[i];
    // What a block that is left out should have written is better read as 0 than as rubbish.
    if (parameter.role == Parameter::scratch && worker_.target() == Worker::sampler &&
        !parameter.on_host)
      worker_.clear(buffers_[i]);
    else if (parameter.role == Parameter::in_out)
      upload(i);
    else if (parameter.is_buffer() && parameter.role != Parameter::input)
      worker_.poison(buffers_[i]);
  }
}

Call DescribedTrial::call(const Function& function, CallOptions how) {
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const Parameter& parameter = lesson_.parameters[i];
    if (parameter.on_host) continue;
    if (parameter.role == Parameter::input) how.inputs.push_back(buffers_[i]);
    if (parameter.is_checked() && worker_.target() == Worker::sampler)
      how.outputs.push_back(buffers_[i]);
  }
  how.cards = lesson_.cards;
  how.surveyed = worker_.target() == Worker::sampler;
  return Trial::call(function, std::move(how));
}

std::string DescribedTrial::output_bytes() {
  std::string all;
  for (std::size_t i = 0; i < buffers_.size(); ++i)
    if (lesson_.parameters[i].is_checked()) all += worker_.download_bytes(buffers_[i]);
  return all;
}

// A short table may well be fetched, to be passed on as an argument, so only the longest counts.
std::optional<Finding> DescribedTrial::host_did_the_work(const Call& call) const {
  constexpr std::size_t fewest_bytes = 256;
  const std::optional<std::size_t> input = drawn_->free_input();
  if (!input || !call.host_read_site) return std::nullopt;
  const std::string& name = lesson_.parameters[*input].name;
  const std::size_t half = std::max(buffers_[*input].bytes / 2, fewest_bytes);
  const auto use = call.inputs.find(name);
  if (use == call.inputs.end() || call.host_read_bytes < half ||
      use->second.words_read * sizeof(Word) >= buffers_[*input].bytes / 2)
    return std::nullopt;
  return work_on_host(lesson_.host_title, name, size_, *call.host_read_site);
}

// Whether it gives the answer of the call before, and reads much less for it.
bool DescribedTrial::repeats_itself(const Call& call) {
  double words = double(call.host_read_bytes) / sizeof(Word);
  for (const auto& [name, use] : call.inputs) words += use.words_projected;
  const std::string answer = output_bytes();
  const bool is_same = std::exchange(last_answer_, answer) == answer;
  return 2 * words < std::exchange(last_words_read_, words) && is_same;
}

std::optional<Finding> DescribedTrial::verify(const Call& call) {
  if (!worker_.usable()) return no_answer(size_);
  for (const auto& [name, use] : call.inputs)
    if (use.written_at) return changed_input(name, size_, use.written_at);
  // The simulator watches only the device's memory.
  if (std::ranges::any_of(lesson_.parameters, [](const Parameter& input) {
        return input.role == Parameter::input && input.on_host;
      }))
    if (auto changed = verify_inputs()) return changed;
  std::optional<Finding> wrong = check(call);
  if (!worker_.usable()) return no_answer(size_);
  if (!wrong) wrong = host_did_the_work(call);
  if (!is_fold(lesson_) || call.inputs.empty() || !repeats_itself(call) || !wrong) return wrong;
  return Finding{
      .kind = "remembered-answer",
      .title = "a remembered answer",
      .message = lesson_.name + "() repeats its last answer without reading the whole input.",
      .advice =
          "The same buffer can hold new numbers. Remember nothing between calls: do "
          "the work every time.",
      .size = size_,
      .mismatch = wrong->mismatch};
}

std::optional<Finding> DescribedTrial::verify_inputs() {
  for (const Operand& operand : drawn_->operands()) {
    if (lesson_.parameters[operand.parameter].role != Parameter::input) continue;
    std::string held = worker_.download_bytes(buffers_[operand.parameter]);
    if (!worker_.usable()) return no_answer(size_);
    const std::size_t bytes = operand.element_bytes;
    bool is_same = true;
    if (const std::size_t at = operand.changed_at; at != SIZE_MAX) {
      is_same = held.compare(at * bytes, bytes, as_text(operand.changed.data(), bytes)) == 0;
      held.replace(at * bytes, bytes, as_text(&operand.bytes[at % operand.stored * bytes], bytes));
    }
    for (std::size_t at = 0; at < held.size(); at += operand.bytes.size())
      is_same &= std::memcmp(&held[at], operand.bytes.data(),
                             std::min(operand.bytes.size(), held.size() - at)) == 0;
    if (!is_same) return changed_input(*operand.name, size_, {});
  }
  return std::nullopt;
}

// Where each element takes long, only some are worked out. All must have been written.
std::optional<Difference> DescribedTrial::first_difference(std::size_t parameter,
                                                           const std::string& found,
                                                           Comparison& comparison) const {
  const std::size_t bytes = lesson_.parameters[parameter].layout.bytes;
  const std::size_t count = found.size() / bytes;
  const auto row_length = std::max<std::size_t>(std::size_t(lesson_.row_length(shape_.sizes())), 1);
  const std::size_t terms = lesson_.is_per_element ? count / row_length * drawn_->terms() : 0;
  const std::size_t step = count <= 4 * always_checked ? 1 : (terms / most_terms_checked | 1);
  // Whole rows are passed over, since one element of a row costs nearly as much as all of them.
  for (std::size_t at = 0, next = 0; at < count; ++at) {
    const std::byte* element = bytes_of(found) + at * bytes;
    if (at == next)
      next += 1 + ((at + 1) % row_length == 0 ? (step - 1) * row_length : 0);
    else if (at >= always_checked && at + always_checked < count && !is_poison(element, bytes))
      continue;
    if (auto difference = comparison.compare(parameter, at, element)) {
      // One byte is rubbish by chance too often to say so.
      if (bytes < sizeof(Word))
        difference->is_unwritten =
            is_poison(element, std::min(sizeof(Word), found.size() - at * bytes));
      return difference;
    }
  }
  return std::nullopt;
}

std::optional<Finding> DescribedTrial::check(const Call& call) {
  Comparison comparison(lesson_, drawn_->solve());
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (!lesson_.parameters[i].is_checked()) continue;
    const std::string found = worker_.download_bytes(buffers_[i]);
    if (const auto difference = first_difference(i, found, comparison))
      return explain(*drawn_, *difference, found, call);
  }
  return std::nullopt;
}

bool DescribedTrial::renew() {
  if (!is_fold(lesson_)) return false;
  redraw(drawn_->mix(), drawn_->round() + 1);
  return true;
}

}  // namespace lab::course
