#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace lab::sim {

struct Unmap {
  std::size_t bytes;
  void operator()(std::byte* start) const;
};
using Pages = std::unique_ptr<std::byte, Unmap>;

// Zeroed memory that costs nothing until it is touched. Throws std::bad_alloc.
Pages map_pages(std::size_t bytes);

// memset, except that whole pages of zeros are given back, and cost nothing again.
void fill_pages(std::byte* start, std::size_t bytes, int value);

// Sets every whole word from the start of a page on. Like zeros, they cost little until written.
void repeat_word(std::byte* start, std::size_t bytes, std::uint32_t word);

}  // namespace lab::sim
