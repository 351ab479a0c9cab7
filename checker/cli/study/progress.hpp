// What the lab remembers of a learner. docs/learning.md describes the file.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "course/catalog/lesson.hpp"

namespace lab::cli {

enum class Standing : std::uint8_t { not_started, started, lapsed, passed };

// Names a file's text, whatever its line ends, and that of the headers that it includes in quotes.
// It is empty if the file cannot be read.
std::string fingerprint(const std::filesystem::path& file);

// Trouble with the file never stops a command: changes are then held in memory, and notice() says
// what happened.
class Progress {
 public:
  Progress() { reload(); }
  void reload();

  Standing standing(const course::Lesson& lesson) const;
  std::size_t hints_seen(const course::Lesson& lesson) const;
  const std::string& last_opened() const { return kept_.last_opened; }  // A number, or empty.
  const std::string& notice() const { return notice_; }
  void print_notice() const;

  // `checked` is the fingerprint that the learner's file had when the check began.
  void note_check(const course::Lesson& lesson, const std::string& checked,
                  judge::ExitStatus outcome);
  std::size_t note_hint(const course::Lesson& lesson, std::size_t which);  // 0 is the next one.
  void note_opened(const course::Lesson& lesson);
  void forget(const course::Lesson& lesson);

 private:
  struct Record {
    std::string passed;  // The fingerprint of the text that did.
    std::size_t hints = 0;
  };
  struct Kept {
    std::string last_opened;
    std::map<std::string, Record> lessons;
  };
  enum class State : std::uint8_t { usable, damaged, untouchable };

  static Kept parse(const std::string& text);
  std::string serialise() const;
  Record record(const course::Lesson& lesson) const;
  void change(const std::function<void()>& edit);

  Kept kept_;
  State state_ = State::usable;
  bool unsaved_ = false;
  std::string notice_;
};

}  // namespace lab::cli
