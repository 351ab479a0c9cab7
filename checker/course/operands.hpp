// A call's arguments as a reference sees them, and the answer that it gives back.
#pragma once

#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <span>

#include "course/layout.hpp"
#include "course/real.hpp"

namespace lab::course {

// What a reference has read.
struct Reads {
  struct Element {
    std::size_t parameter;
    std::size_t at;
  };
  struct TooMany {};
  static constexpr std::size_t most_kept = 64;

  std::size_t most = SIZE_MAX;  // One more throws TooMany.
  std::size_t count = 0;
  std::vector<Element> first = {};

  void add(std::size_t parameter, std::size_t at);
};

// The value of one parameter. A long buffer repeats its first elements, but for one that is
// changed.
struct Operand {
  const std::string* name = nullptr;
  std::size_t parameter = 0;
  std::size_t count = 1;
  std::size_t element_bytes = 0;
  std::size_t stored = 0;
  std::vector<std::byte> bytes = {};
  std::size_t changed_at = SIZE_MAX;
  std::vector<std::byte> changed = {};
  mutable Reads* reads = nullptr;

  const std::byte* at(std::size_t i) const {
    if (i >= count) overrun(i);
    if (reads) reads->add(parameter, i);
    return i == changed_at ? changed.data() : &bytes[(i < stored ? i : i % stored) * element_bytes];
  }
  template <class T>
  T get(std::size_t i = 0) const {
    T value;
    std::memcpy(&value, at(i), sizeof value);
    return value;
  }
  [[noreturn]] void overrun(std::size_t i) const;
};
using Operands = std::vector<Operand>;

template <class T>
using Computed = std::conditional_t<IsReal<T>, Real, T>;

template <class T>
Computed<T> computed(const T& value) {
  if constexpr (IsReal<T>)
    return double(value);
  else
    return value;
}

// An input. Its floating-point elements come as Reals.
template <class T>
class Array {
 public:
  struct Iterator {
    const Array* array;
    std::size_t at;

    Computed<T> operator*() const { return (*array)[at]; }
    void operator++() { ++at; }
    bool operator==(const Iterator&) const = default;
  };

  explicit Array(const Operand& operand) : operand_(&operand) {}

  std::size_t size() const { return operand_->count; }
  Computed<T> operator[](std::size_t at) const { return computed(operand_->get<T>(at)); }
  Computed<T> operator*() const { return (*this)[0]; }
  Iterator begin() const { return {this, 0}; }
  Iterator end() const { return {this, size()}; }

 private:
  const Operand* operand_;
};

// One scalar of an output, as the reference has it.
struct Owed {
  enum Kind : std::uint8_t { plain, derived, anything };

  Kind kind = plain;
  Number value = 0;
  Real real = {};    // If it is derived.
  double doubt = 0;  // Real::take_doubt()
};

// Fills one Owed for each scalar of an element of an output.
using Answer = std::function<void(std::size_t parameter, std::size_t at, std::span<Owed>)>;

[[noreturn]] void wrong_scalar_count(std::size_t given, std::size_t wanted);

template <class T>
void owe(const T& element, std::span<Owed> fields, double doubt) {
  std::size_t given = 0;
  for_each_scalar(element, [&]<class Member>(const Member& member) {
    if (given++ >= fields.size()) return;
    if constexpr (std::is_same_v<Member, Real>)
      fields[given - 1] = {Owed::derived, double(member), member, doubt};
    else if constexpr (IsNarrow<Member>)
      fields[given - 1] = {.value = double(member)};
    else
      fields[given - 1] = {.value = Number(member)};
  });
  if (given != fields.size()) wrong_scalar_count(given, fields.size());
}

// An output, for a reference to fill. It begins as zeros, unless it is an input too.
template <class T>
class Results {
 public:
  explicit Results(const Operand& operand)
      : operand_(&operand),
        parameter_(operand.parameter),
        all_(std::make_shared<All>(All{std::vector<Cell>(operand.count), {}})) {
    for (std::size_t at = 0; operand.stored != 0 && at < size(); ++at)
      (*this)[at] = computed(operand.get<T>(at));
  }

  std::size_t parameter() const { return parameter_; }
  std::size_t size() const { return all_->cells.size(); }
  Computed<T>& operator[](std::size_t at) const {
    if (at >= size()) operand_->overrun(at);
    return all_->cells[at].value;
  }
  Computed<T>& operator*() const { return (*this)[0]; }
  // For a struct with computed members: a std::tuple, with a Real for each of those.
  template <class... Members>
  void set(std::size_t at, const std::tuple<Members...>& members) const {
    if (at >= size()) operand_->overrun(at);
    all_->stated[at] = [members](std::span<Owed> fields, double doubt) {
      owe(members, fields, doubt);
    };
  }
  // The contract lets these hold anything.
  void ignore(std::size_t first, std::size_t last) const {
    all_->ignored.resize(size());
    for (; first < std::min(last, size()); ++first) all_->ignored[first] = true;
  }
  void owed(std::size_t at, std::span<Owed> fields, double doubt) const {
    if (!all_->ignored.empty() && all_->ignored[at])
      std::ranges::fill(fields, Owed{.kind = Owed::anything});
    else if (const auto found = all_->stated.find(at); found != all_->stated.end())
      found->second(fields, doubt);
    else
      owe((*this)[at], fields, doubt);
  }

 private:
  struct Cell {
    Computed<T> value{};
  };
  struct All {
    std::vector<Cell> cells;
    std::vector<bool> ignored;
    std::map<std::size_t, std::function<void(std::span<Owed>, double)>> stated = {};
  };

  const Operand* operand_;
  std::size_t parameter_;
  std::shared_ptr<All> all_;
};

}  // namespace lab::course
