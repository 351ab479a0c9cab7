#include "course/trial.hpp"

#include <fmt/format.h>

#include <bit>

namespace lab::cases {
namespace {

constexpr std::size_t period = 1'048'573;  // A prime, so that no slip in an index is hidden by it.
constexpr unsigned changes_at_once = 8;

}  // namespace

std::string float_text(Word bits) { return fmt::to_string(std::bit_cast<float>(bits)); }

Input::Input(Worker& worker, std::string name, const Buffer& buffer, Draw draw)
    : name_(std::move(name)),
      buffer_(buffer),
      draw_(std::move(draw)),
      random_(random_for(buffer.bytes, unsigned(name_.at(0)))),
      pattern_(std::min(words(), period)) {
  for (Word& word : pattern_) word = draw_(random_());
  const std::size_t bytes = std::min(buffer.bytes, period * sizeof(Word));
  worker.upload(buffer.part(0, bytes), pattern_);
  if (bytes < buffer.bytes) worker.repeat(buffer, bytes);
}

Word Input::operator[](std::size_t at) const {
  const auto found = changed_.find(at);
  return found != changed_.end() ? found->second : pattern_[at % period];
}

std::vector<Word> Input::all() const {
  std::vector<Word> whole(words());
  for (std::size_t at = 0; at < whole.size(); at += period)
    std::copy_n(pattern_.begin(), std::min(period, whole.size() - at), &whole[at]);
  for (const auto& [at, word] : changed_) whole[at] = word;
  return whole;
}

void Input::tally(const std::function<void(Word, std::size_t)>& visit) const {
  for (std::size_t at = 0; at < pattern_.size(); ++at)
    visit(pattern_[at], words() / period + (at < words() % period ? 1 : 0));
}

std::size_t Input::change() {
  const std::size_t at = random_() % (buffer_.bytes / sizeof(Word));
  replaced_ = (*this)[at];
  changed_[at] = draw_(random_());
  return at;
}

bool Trial::is_believable(const Call& sampled) const {
  const double share =
      sampled.inputs.at(inputs_[0].name()).words_projected / double(inputs_[0].words());
  return share > 0.85;  // A halo is read more than once.
}

void Trial::poison_outputs() {
  for (const Buffer& output : outputs_) worker_.poison(output);
}

Call Trial::call(const Function& function, CallOptions how) {
  poison_outputs();
  how.size = size_;
  how.frame = frame();
  how.lines = how.timeline = true;
  for (const Input& input : inputs_)
    if (!input.buffer().on_host) how.inputs.push_back(input.buffer());
  return worker_.call(function, arguments(), how);
}

Attempt Trial::attempt(const Function& function, CallOptions how) {
  const Call made = call(function, std::move(how));
  return {made, verify(made)};
}

std::optional<Finding> Trial::verify(const Call& call) {
  if (!worker_.usable()) return no_answer(size_);
  for (const Input& input : inputs_) {
    const auto use = call.inputs.find(input.name());
    if (use == call.inputs.end()) continue;
    if (use->second.written_at) return changed_input(input.name(), size_, use->second.written_at);
    if (call.host_read_site && call.host_read_bytes >= input.buffer().bytes &&
        use->second.words_read == 0 && input.words() > 0)
      return work_on_host("the work is done on the host", input.name(), size_,
                          *call.host_read_site);
  }
  return check(call);
}

std::optional<Finding> Trial::verify_inputs() {
  for (const Input& input : inputs_) {
    const Buffer whole_words =
        input.buffer().part(0, input.buffer().bytes / sizeof(Word) * sizeof(Word));
    const std::vector<Word> held = worker_.download<Word>(whole_words);
    if (worker_.usable() && !std::equal(held.begin(), held.end(), input.all().begin()))
      return changed_input(input.name(), size_, {});
  }
  return std::nullopt;
}

Spot Trial::change_input(TimedCall* timed) {
  Input& input = inputs_[0];
  Spot spot;
  for (unsigned i = 0; i < changes_at_once; ++i) {
    const std::size_t at = input.change();
    const Buffer word = input.buffer().part(at * sizeof(Word), sizeof(Word));
    if (timed && !word.on_host)
      timed->changes.emplace_back(word.address, input[at]);
    else
      worker_.upload(word, std::vector{input[at]});
    spot = note_change(at);
  }
  return spot;
}

Finding Trial::wrong(const std::string& title, const std::string& element, const Mismatch& values,
                     Word found, const Call& call, Cause cause) const {
  const bool is_poison = found == Worker::poison_word;
  if (!cause.is_certain && !call.faults.empty()) {
    cause = {"The fault below is the likely cause.", {}};
  } else if (!cause.is_certain && is_poison) {
    cause = {
        fmt::format("Nothing writes {}: it still holds the rubbish that it came with.", element),
        "Which block and thread should write it? Check the index, its test against the size, and "
        "that the number of blocks is rounded up."};
  }
  if (!cause.where && call.faults.empty()) cause.where = final_write(call);
  return {"wrong-answer",
          title,
          cause.what,
          cause.advice,
          cause.where ? line_of(*cause.where) : std::vector<Location>{},
          size_,
          Mismatch{fmt::format("{} = {}", element, values.expected),
                   is_poison ? "what was there before the call"
                             : fmt::format("{} = {}", element, values.found)}};
}

}  // namespace lab::cases
