#include "simulator/pages.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <new>
#include <vector>

namespace lab::sim {
namespace {

constexpr std::size_t large_page = 1 << 16;  // A multiple of every page size.
constexpr int no_file = -1;

// Private, so a write stays in its own page. With a `place`, they replace what is there.
std::byte* map_private(std::byte* place, std::size_t bytes, int file) {
  const int flags =
      MAP_PRIVATE | MAP_NORESERVE | (place ? MAP_FIXED : 0) | (file == no_file ? MAP_ANONYMOUS : 0);
  void* start = mmap(place, bytes, PROT_READ | PROT_WRITE, flags, file, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  return static_cast<std::byte*>(start);
}

}  // namespace

void Unmap::operator()(std::byte* start) const { munmap(start, bytes); }

Pages map_pages(std::size_t bytes) {
  bytes = std::max<std::size_t>(bytes, 1);
  return {map_private(nullptr, bytes, no_file), Unmap{bytes}};
}

void fill_pages(std::byte* start, std::size_t bytes, int value) {
  if (value != 0 || bytes < 4 * large_page) {
    std::memset(start, value, bytes);
    return;
  }
  const std::size_t head = -reinterpret_cast<std::uintptr_t>(start) % large_page;
  const std::size_t tail = (bytes - head) % large_page;
  std::memset(start, 0, head);
  std::memset(start + bytes - tail, 0, tail);
  map_private(start + head, bytes - head - tail, no_file);
}

void repeat_word(std::byte* start, std::size_t bytes, std::uint32_t word) {
  constexpr std::size_t period = 16 * large_page;
  std::size_t done = 0;
  if (const int file = bytes < period ? no_file : memfd_create("words", MFD_CLOEXEC);
      file != no_file) {
    const std::vector words(period / sizeof word, word);
    if (write(file, words.data(), period) == ssize_t{period})
      for (; done + period <= bytes; done += period) map_private(start + done, period, file);
    close(file);
  }
  std::fill_n(reinterpret_cast<std::uint32_t*>(start + done), (bytes - done) / sizeof word, word);
}

}  // namespace lab::sim
