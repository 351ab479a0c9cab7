// The simulator's ways of filling a large buffer without touching it.
#include <doctest/doctest.h>

#include <algorithm>
#include <span>

#include "simulator/pages.hpp"

namespace lab::tests {

TEST_CASE("a repeated word reaches every place, and each can then be changed alone") {
  constexpr std::uint32_t word = 0x01020304;
  for (const std::size_t count : {1, 1 << 18, (3 << 18) + 5}) {
    CAPTURE(count);
    const std::size_t bytes = count * sizeof word;
    const sim::Pages pages = sim::map_pages(bytes + sizeof word);
    const std::span words(reinterpret_cast<std::uint32_t*>(pages.get()), count + 1);
    sim::repeat_word(pages.get(), bytes, word);
    CHECK(std::ranges::count(words, word) == count);
    CHECK(words.back() == 0);

    words[0] = 7;
    CHECK(std::ranges::count(words, word) == count - 1);
    sim::fill_pages(pages.get() + sizeof word, bytes - sizeof word, 0);
    CHECK(std::ranges::count(words, 0U) == count);
    CHECK(words[0] == 7);
  }
}

}  // namespace lab::tests
