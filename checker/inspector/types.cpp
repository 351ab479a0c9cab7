#include "inspector/types.hpp"

#include <fmt/format.h>

#include <deque>
#include <map>

namespace lab::inspector {
namespace {

struct Registry {
  std::deque<Type> all;
  std::map<std::string, const Type*> named;
  std::map<const Type*, const Type*> pointers;
  std::map<std::pair<const Type*, std::size_t>, const Type*> arrays;

  Type& add(Type type) {
    type.number = all.size();
    Type& added = all.emplace_back(std::move(type));
    if (!added.name.empty() && !added.is_qualifier) named.emplace(added.name, &added);
    return added;
  }

  Registry() {
    add({Type::nothing, "void"});
    add({Type::boolean, "bool", 1});
    add({Type::character, "char", 1, true});
    add({Type::character, "unsigned char", 1});
    for (const auto& [name, size] : std::map<std::string, std::size_t>{
             {"short", 2}, {"int", 4}, {"long", 8}, {"long long", 8}}) {
      add({Type::integer, name, size, true});
      add({Type::integer, "unsigned " + name, size});
    }
    add({Type::real, "float", 4, true});
    add({Type::real, "double", 8, true});
    const auto alias = [&](const std::string& name, const std::string& target) {
      add({.kind = Type::alias, .name = name, .target = named.at(target)});
    };
    alias("size_t", "unsigned long");
    for (const std::string name : {"char", "short", "int", "long"}) {
      const std::size_t bits = 8 * named.at(name)->size;
      alias(fmt::format("int{}_t", bits), name);
      alias(fmt::format("uint{}_t", bits), "unsigned " + name);
    }
    const Type* side = named.at("unsigned int");
    for (const char* name : {"uint3", "dim3"})
      add({Type::record, name, 12}).members = {{"x", side, 0}, {"y", side, 4}, {"z", side, 8}};
  }
};

Registry& registry() {
  static Registry types;
  return types;
}

}  // namespace

std::size_t Type::bytes() const {
  const Type& self = plain();
  return self.kind == array ? self.count * self.target->bytes() : self.size;
}

std::string Type::spelling(const std::string& declarator) const {
  const std::string rest = declarator.empty() ? "" : " " + declarator;
  if (kind == pointer || kind == reference) {
    const std::string inner = (kind == pointer ? "*" : "&") + declarator;
    return target->spelling(target->kind == array ? "(" + inner + ")" : inner);
  }
  if (kind == array)
    return target->spelling(declarator + (count != 0 ? fmt::format("[{}]", count) : "[]"));
  if (!is_qualifier) return (name.empty() ? "{...}" : name) + rest;
  return target->kind == pointer ? target->spelling(" " + name + rest)
                                 : name + " " + target->spelling(declarator);
}

std::string Type::definition() const {
  const Type& self = plain();
  if (self.kind != record && self.kind != enumeration) return self.spelling();
  std::string text = self.spelling() + " {\n";
  for (const Member& member : self.members)
    text += fmt::format("    {}{};\n", member.type->spelling(member.name),
                        member.bits != 0 ? fmt::format(" : {}", member.bits) : "");
  for (const auto& [enumerator, value] : self.enumerators)
    text += fmt::format("    {} = {},\n", enumerator, value);
  return text + "}";
}

Type& add_type(Type type) { return registry().add(std::move(type)); }

const Type& type_number(std::size_t number) {
  return registry().all[number < registry().all.size() ? number : 0];
}

const Type* type_named(const std::string& name) {
  const auto found = registry().named.find(name);
  return found == registry().named.end() ? nullptr : found->second;
}

const Type& builtin(const std::string& name) { return *registry().named.at(name); }

const Type& pointer_to(const Type& target) {
  const Type*& type = registry().pointers[&target];
  if (!type) type = &add_type({.kind = Type::pointer, .name = {}, .size = 8, .target = &target});
  return *type;
}

const Type& array_of(const Type& element, std::size_t count) {
  const Type*& type = registry().arrays[{&element, count}];
  if (!type)
    type = &add_type({.kind = Type::array, .name = {}, .target = &element, .count = count});
  return *type;
}

}  // namespace lab::inspector
