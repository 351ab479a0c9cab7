// For lessons that fill and compare their arrays themselves. course/lesson.hpp does that for you.
#pragma once

#include <fmt/format.h>

#include <bit>

#include "common/cases.hpp"

namespace lab::cases {

// Fails the answers row unless kernels, and not the host, read this input and left it as it was.
void require_read_by_kernels(const std::string& input, const Call& call);

// Tries each length on the simulator, and the last on the card too.
void try_lengths(const std::vector<std::size_t>& lengths,
                 const std::function<void(Worker&, std::size_t)>& attempt);

// Fails the answers row at the first element that differs. `explain` gives its message.
template <class T, class Explain>
void require_elements(const std::string& name, const std::vector<T>& expected,
                      const std::vector<T>& found, const Call& call, Explain explain) {
  const std::size_t at = std::ranges::mismatch(expected, found).in1 - expected.begin();
  if (at == expected.size()) return;
  const bool is_poison = std::bit_cast<std::uint32_t>(found[at]) == Worker::poison_word;
  Finding finding = is_poison ? unwritten(name, at, call) : explain(at);
  finding.size = call.size;
  finding.mismatch = {fmt::format("{}[{}] = {}", name, at, expected[at]),
                      is_poison ? "what was there before the call"
                                : fmt::format("{}[{}] = {}", name, at, found[at])};
  fail(finding);
}

}  // namespace lab::cases
