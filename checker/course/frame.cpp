#include "course/frame.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <regex>

namespace lab::course {
namespace {

#ifdef __aarch64__
constexpr bool is_arm = true;
#else
constexpr bool is_arm = false;
#endif
constexpr std::size_t integer_registers = is_arm ? 8 : 6;
constexpr std::size_t word_bytes = 8;

// To the host's compiler, a half is a struct around an integer.
bool is_floating(const Field& field) { return field.type.is_real() && field.type.bytes >= 4; }

// On ARM, up to four reals of one type take a register each.
bool is_uniform_reals(const Layout& layout) {
  return is_arm && layout.fields.size() <= 4 &&
         std::ranges::all_of(layout.fields, [&](const Field& field) {
           return is_floating(field) && field.type.bytes == layout.fields[0].type.bytes;
         });
}

std::uint64_t word_from(const std::byte* bytes, std::size_t count) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, std::min(count, word_bytes));
  return word;
}

// "(float const*)" is "const float*".
std::string as_written(const Parameter& parameter) {
  std::string type = parameter.type.substr(1, parameter.type.size() - 2);
  for (const auto& [pattern, replacement] : {std::pair{R"(^(.*) const([*&])$)", "const $1$2"},
                                             {"unsigned long(?! long)", "std::size_t"},
                                             {"unsigned int", "unsigned"},
                                             {R"(CUstream_st\*)", "cudaStream_t"}})
    type = std::regex_replace(type, std::regex(pattern), replacement);
  return type;
}

}  // namespace

bool FrameBuilder::goes_by_address(const Layout& layout) {
  return is_arm && layout.bytes > 2 * word_bytes && !is_uniform_reals(layout);
}

void FrameBuilder::add_address(std::uint64_t address) {
  add(layout_of<std::uint64_t>(), reinterpret_cast<const std::byte*>(&address));
}

void FrameBuilder::add(const Layout& layout, const std::byte* value) {
  std::vector<std::uint64_t> words;
  for (std::size_t at = 0; at < layout.bytes; at += word_bytes)
    words.push_back(word_from(value + at, layout.bytes - at));
  if (const Scalar& type = layout.fields[0].type;
      layout.bytes == type.bytes && type.kind == Scalar::signed_integer)
    words[0] = std::uint64_t(std::int64_t(type.read(value)));

  std::vector<std::uint64_t> integers = integers_;
  std::vector<std::uint64_t> reals = reals_;
  const bool is_uniform = is_uniform_reals(layout);
  for (const Field& field : layout.fields)
    if (is_uniform) reals.push_back(word_from(value + field.offset, field.type.bytes));
  for (std::size_t i = 0; i < words.size() && !is_uniform; ++i) {
    const bool is_real = !is_arm && std::ranges::all_of(layout.fields, [&](const Field& field) {
      return field.offset / word_bytes != i || is_floating(field);
    });
    (is_real ? reals : integers).push_back(words[i]);
  }
  if ((is_uniform || words.size() <= 2) && integers.size() <= integer_registers &&
      reals.size() <= worker::Frame::real_registers) {
    integers_ = integers;
    reals_ = reals;
    return;
  }
  // On ARM, the registers of a kind that an argument could not use are not used later either.
  if (is_arm && is_uniform) reals_.resize(worker::Frame::real_registers);
  if (is_arm && !is_uniform) integers_.resize(integer_registers);
  if (layout.alignment > word_bytes && stack_.size() % 2 != 0) stack_.push_back(0);
  stack_.insert(stack_.end(), words.begin(), words.end());
}

worker::Arguments FrameBuilder::arguments() const {
  worker::Arguments first{};
  std::copy_n(integers_.begin(), std::min(integers_.size(), first.size()), first.begin());
  return first;
}

worker::Frame FrameBuilder::frame() const {
  std::vector<std::uint64_t> words = integers_;
  words.resize(integer_registers);
  words.erase(words.begin(), words.begin() + std::tuple_size_v<worker::Arguments>);
  words.insert(words.end(), stack_.begin(), stack_.end());
  if (words.size() > worker::Frame::most_words)
    throw support::CannotJudge(fmt::format(
        "The lesson's function takes over {} bytes of arguments. Pass a struct by reference.",
        worker::Frame::most_words * word_bytes));
  return {.reals = reals_, .words = words};
}

toolchain::Function allocator_of(const Description& lesson) {
  Parameter buffer = *std::ranges::find(lesson.parameters, true, &Parameter::on_host);
  buffer.type = std::regex_replace(buffer.type, std::regex(R"(( const)?\*\)$)"), "**)");
  return {lesson.allocator, buffer.type.substr(0, buffer.type.size() - 1) + ", unsigned long)",
          fmt::format("void {}({} buffer, std::size_t n)", lesson.allocator, as_written(buffer))};
}

toolchain::Function function_of(const Description& lesson) {
  std::string result = "void";
  std::vector<std::string> parameters;
  for (const Parameter& parameter : lesson.parameters) {
    if (parameter.role == Parameter::result)
      result = as_written(parameter);
    else
      parameters.push_back(as_written(parameter) + " " + parameter.name);
  }
  return {lesson.name, lesson.signature,
          fmt::format("{} {}({})", result, lesson.name, fmt::join(parameters, ", "))};
}

}  // namespace lab::course
