// A lesson's function at work on one problem: its buffers, its inputs, and the answer that it owes.
// DescribedTrial does it all from a description; Input is for a lesson that derives its own.
#pragma once

#include <unordered_map>

#include "course/findings.hpp"

namespace lab::cases {

using Word = std::uint32_t;

std::string float_text(Word bits);

// A buffer of random words. A long one repeats itself, so that gigabytes are quick to make.
class Input {
 public:
  using Draw = std::function<Word(std::uint64_t random_bits)>;

  Input(Worker& worker, const std::string& name, std::size_t bytes, Draw draw)
      : Input(worker, name, worker.allocate(name, bytes), std::move(draw)) {}
  Input(Worker& worker, std::string name, const Buffer& buffer, Draw draw);

  const std::string& name() const { return name_; }
  const Buffer& buffer() const { return buffer_; }
  std::size_t words() const { return (buffer_.bytes + sizeof(Word) - 1) / sizeof(Word); }
  Word operator[](std::size_t at) const;
  std::vector<Word> all() const;
  // Visits the words as they were made, each with how often it stands in the buffer.
  void tally(const std::function<void(Word, std::size_t times)>& visit) const;

  std::size_t change();  // One whole word, in this record alone. Returns its place.
  Word replaced() const { return replaced_; }

 private:
  std::string name_;
  Buffer buffer_;
  Draw draw_;
  std::mt19937_64 random_;
  std::vector<Word> pattern_;
  std::unordered_map<std::size_t, Word> changed_;
  Word replaced_ = 0;
};

// One word of the output, to check between two samples.
struct Spot {
  Buffer word;
  std::function<bool(Word)> is_right;
  std::function<bool(const Sample&)> admits = {};  // In its place, for an element of any size.

  static Spot of(const Buffer& output, std::size_t at, Word expected) {
    return {output.part(at * sizeof(Word), sizeof(Word)),
            [=](Word found) { return found == expected; }};
  }
};

class Trial {
 public:
  Trial(Worker& worker, std::size_t size) : worker_(worker), size_(size) {}
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  virtual ~Trial() = default;

  virtual Arguments arguments() const = 0;
  virtual Frame frame() const { return {}; }
  // Whether a call on the sampler looks as if its whole grid would do the work, and do it once.
  virtual bool is_believable(const Call& sampled) const;

  virtual std::optional<Finding> verify_sample(const Call& /*sampled*/) { return std::nullopt; }
  // Draws new inputs, if code that remembers its last answer needs them to show it.
  virtual bool renew() { return false; }

  virtual Call call(const Function& function, CallOptions how);
  Attempt attempt(const Function& function, CallOptions how);  // Calls it, and checks its answer.
  virtual std::optional<Finding> verify(const Call& call);
  virtual std::optional<Finding> verify_inputs();  // That the worker still holds them.
  virtual void poison_outputs();
  // Changes a few words of the first input. Those on the device go to `timed`, if there is one.
  virtual Spot change_input(TimedCall* timed = nullptr);

 protected:
  virtual std::optional<Finding> check(const Call& call) = 0;  // The whole output.
  virtual Spot note_change(std::size_t at) = 0;  // Names a word of the output that depends on it.

  // `cause` is used unless the simulator saw a better one. `element` is as in "out[3]".
  struct Cause {
    std::string what;
    std::string advice;
    std::optional<Site> where = {};  // If not the line that writes the result.
    bool is_certain = false;         // There is no better one.
  };
  Finding wrong(const std::string& title, const std::string& element, const Mismatch& values,
                Word found, const Call& call, Cause cause) const;

  Worker& worker_;
  std::size_t size_;
  std::vector<Input> inputs_;
  std::vector<Buffer> outputs_;  // With scratch space. They are poisoned before each call.
};

}  // namespace lab::cases
