#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

namespace lab::analyses {

// A set of indices. Only the chunks that are used take room, since a sample of a large grid touches
// a few places that lie far apart.
class Bitmap {
 public:
  // Adds [first, last), and returns how many of those were new.
  std::size_t insert(std::size_t first, std::size_t last) {
    std::size_t added = 0;
    for (; first < last; first += 64 - first % 64) {
      const std::uint64_t bits = bits_from(first, last);
      std::uint64_t& word = word_to_write(first / 64);
      added += std::popcount(bits & ~word);
      word |= bits;
    }
    return added;
  }

  bool insert(std::size_t index) {
    std::uint64_t& word = word_to_write(index / 64);
    const std::uint64_t bit = std::uint64_t{1} << index % 64;
    return (std::exchange(word, word | bit) & bit) == 0;
  }

  bool intersects(std::size_t first, std::size_t last) const {
    for (; first < last; first += 64 - first % 64)
      if (word(first / 64) & bits_from(first, last)) return true;
    return false;
  }

  bool contains(std::size_t index) const { return (word(index / 64) >> index % 64 & 1) != 0; }

  std::size_t first_missing() const {
    std::size_t at = 0;
    while (~word(at) == 0) ++at;
    return at * 64 + std::countr_one(word(at));
  }

 private:
  static constexpr std::size_t chunk_words = 64;
  using Chunk = std::array<std::uint64_t, chunk_words>;

  // Those of [first, last) that lie in the first one's word.
  static std::uint64_t bits_from(std::size_t first, std::size_t last) {
    return ~std::uint64_t{0} >> (64 - std::min(last - first, 64 - first % 64)) << first % 64;
  }

  std::uint64_t word(std::size_t at) const {
    const std::size_t chunk = at / chunk_words;
    return chunk < chunks_.size() && chunks_[chunk] ? (*chunks_[chunk])[at % chunk_words] : 0;
  }

  std::uint64_t& word_to_write(std::size_t at) {
    const std::size_t chunk = at / chunk_words;
    if (chunk >= chunks_.size() || !chunks_[chunk]) add_chunk(chunk);
    return (*chunks_[chunk])[at % chunk_words];
  }

  [[gnu::noinline]] void add_chunk(std::size_t chunk) {
    chunks_.resize(std::max(chunks_.size(), chunk + 1));
    chunks_[chunk] = std::make_unique<Chunk>();
  }

  std::vector<std::unique_ptr<Chunk>> chunks_;
};

}  // namespace lab::analyses
