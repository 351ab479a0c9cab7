// The types of a kernel's variables, and of expressions over them.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace lab::inspector {

// An expression is wrong, in words for whoever typed it.
struct Mistake : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// It is right, but has no value in this thread at this moment.
struct NoValue : Mistake {
  using Mistake::Mistake;
};

struct Type {
  enum Kind : std::uint8_t {
    nothing,
    boolean,
    character,
    integer,
    enumeration,
    real,
    pointer,
    reference,
    array,
    record,
    alias,  // A typedef, or a const or volatile type.
  };

  struct Member {
    std::string name;  // None for a base class or an anonymous union.
    const Type* type;
    std::size_t offset;
    unsigned bits = 0;   // Of a bit field,
    unsigned shift = 0;  // and how many lie below it.
  };

  Kind kind = nothing;
  std::string name;  // Of a qualified type, only the qualifier. Pointers and arrays have none.
  std::size_t size = 0;
  bool is_signed = false;
  const Type* target = nullptr;
  std::size_t count = 0;  // Of an array. 0 if its size is not known.
  bool is_qualifier = false;
  std::vector<Member> members = {};
  std::vector<std::pair<std::string, std::int64_t>> enumerators = {};
  std::size_t number = 0;

  const Type& plain() const { return kind == alias ? target->plain() : *this; }
  std::size_t bytes() const;
  bool is_whole() const { return kind >= boolean && kind <= enumeration; }
  bool is_scalar() const { return kind >= boolean && kind <= pointer; }
  std::string spelling(const std::string& declarator = {}) const;
  std::string definition() const;  // With its members.
};

// Types last as long as the process. One that is made before a fork has one number in both.
Type& add_type(Type type);
const Type& type_number(std::size_t number);
const Type* type_named(const std::string& name);
const Type& builtin(const std::string& name);
const Type& pointer_to(const Type& target);
const Type& array_of(const Type& element, std::size_t count);

}  // namespace lab::inspector
