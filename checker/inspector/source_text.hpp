// What nvcc leaves out of its debug information, and the source says plainly.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lab::inspector {

struct Word {
  std::string text;
  unsigned line = 0;
  std::size_t start = 0;

  bool is_name() const;
};

std::vector<Word> words_of(std::string_view text);  // C's tokens, without comments.

class SourceText {
 public:
  struct Assignment {
    std::string name;
    unsigned declared_on = 0;  // The line, if this declares it as a bool or with auto.
  };

  explicit SourceText(std::string_view text) : words_(words_of(text)) {}

  const std::vector<Word>& words() const { return words_; }
  // Members are left out. The flag says that the name is not only assigned to.
  std::vector<std::pair<std::string, bool>> names_on(unsigned line) const;
  std::optional<Assignment> assignment_on(unsigned line) const;       // If it has just one.
  std::vector<std::string> template_parameters(unsigned line) const;  // Of the function there.

 private:
  std::vector<Word> words_;
};

// "k<float,3>" gives "float" and "3".
std::vector<std::string> template_arguments(const std::string& instance);

}  // namespace lab::inspector
