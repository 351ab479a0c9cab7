// The one header that a lesson's cases need. docs/writing-a-lesson.md is its manual.
#pragma once

#include <doctest/doctest.h>

#include "course/description.hpp"
#include "course/grading/grading.hpp"

struct CUstream_st;

namespace lab::course {

using cudaStream_t = CUstream_st*;

struct Unadjusted {};

template <Parameter::Role Role, class Adjust = Unadjusted>
struct BufferArgument {
  static constexpr Parameter::Role role = Role;

  Parameter parameter;
  Adjust adjust = {};

  BufferArgument on_host() const {
    BufferArgument moved = *this;
    moved.parameter.on_host = true;
    return moved;
  }
  // Gives element i in the lesson's first call, so that its page can quote what happens there.
  BufferArgument opening_with(const std::function<Number(std::size_t)>& element) const {
    BufferArgument fixed = *this;
    fixed.parameter.opening = element;
    return fixed;
  }
  // Called with (std::span<T>, std::mt19937_64&) after the values are drawn, to sort them, say.
  // It may take a Draw too.
  template <class Function>
  BufferArgument<Role, Function> adjusted(Function function) const {
    return {parameter, function};
  }
};

template <class T>
struct ValueArgument {
  static constexpr Parameter::Role role = Parameter::value;

  std::string name;
  std::vector<T> choices;
};

inline BufferArgument<Parameter::input> input(std::string name, Count count, Range range = {}) {
  return {{.name = std::move(name), .count = std::move(count), .range = range}};
}
inline BufferArgument<Parameter::in_out> in_out(std::string name, Count count, Range range = {}) {
  return {{.name = std::move(name), .count = std::move(count), .range = range}};
}
inline BufferArgument<Parameter::output> output(std::string name, Count count) {
  return {{.name = std::move(name), .count = std::move(count)}};
}
inline BufferArgument<Parameter::scratch> scratch(std::string name, Count count) {
  return {{.name = std::move(name), .count = std::move(count)}};
}
inline BufferArgument<Parameter::derived> derived(std::string name, Count count) {
  return {{.name = std::move(name), .count = std::move(count)}};
}
// The first choice is the one that is timed.
template <class T>
ValueArgument<T> value(std::string name, std::initializer_list<T> choices) {
  return {std::move(name), choices};
}

template <class Given>
constexpr Parameter::Role role_of() {
  if constexpr (std::is_same_v<Given, Size>)
    return Parameter::size;
  else
    return Given::role;
}

// One parameter of the signature, and what the lesson says of it.
template <class Declared, class Given>
struct Binding {
  static constexpr Parameter::Role role = role_of<Given>();
  static constexpr bool is_buffer = role <= Parameter::scratch;
  using Plain = std::remove_cvref_t<Declared>;
  using T = std::conditional_t<is_buffer, std::remove_cv_t<std::remove_pointer_t<Plain>>, Plain>;

  static_assert(!is_buffer || std::is_pointer_v<Plain>,
                "A buffer stands where the signature has no pointer. Keep the signature's order.");
  static_assert((role != Parameter::size && role != Parameter::derived) || std::is_integral_v<T>,
                "A Size stands where the signature has no integer. Keep the signature's order.");
  static_assert(!is_buffer || role == Parameter::input ||
                    !std::is_const_v<std::remove_pointer_t<Plain>>,
                "An output stands where the signature has a pointer to const.");

  using Stored = std::conditional_t<std::is_void_v<T>, unsigned char, T>;

  static Parameter describe(const Given& given) {
    Parameter made;
    if constexpr (role == Parameter::size) {
      made = {.name = given.name, .side = given};
    } else if constexpr (role == Parameter::value) {
      made.name = given.name;
      for (const auto& choice : given.choices) {
        const auto converted = static_cast<T>(choice);
        const auto bytes = std::as_bytes(std::span(&converted, 1));
        made.values.emplace_back(bytes.begin(), bytes.end());
      }
    } else {
      made = given.parameter;
      if constexpr (!std::is_same_v<decltype(given.adjust), Unadjusted>)
        made.adjust = [adjust = given.adjust](std::byte* bytes, std::size_t count,
                                              std::mt19937_64& random, const Draw& draw) {
          const std::span values(reinterpret_cast<T*>(bytes), count);
          if constexpr (requires { adjust(values, random); })
            adjust(values, random);
          else
            adjust(values, random, draw);
        };
    }
    made.role = role;
    made.layout = layout_of<Stored>();
    made.type = type_name(typeid(void(Declared)));
    made.by_reference = std::is_reference_v<Declared>;
    return made;
  }

  // What a reference is given: nothing, or one argument.
  template <bool FillsOutputs>
  static auto view(const Operand& operand) {
    if constexpr (role == Parameter::scratch || (role == Parameter::output && !FillsOutputs))
      return std::tuple();
    else if constexpr (role == Parameter::output || (role == Parameter::in_out && FillsOutputs))
      return std::tuple(Results<T>(operand));
    else if constexpr (is_buffer)
      return std::tuple(Array<T>(operand));
    else if constexpr (IsNarrow<T>)
      return std::tuple(computed(operand.get<T>()));
    else
      return std::tuple(operand.get<T>());
  }
};

template <class... Bindings>
class LessonBuilder : public Description {
 public:
  // The reference for one element of the only output: (at, then each input, size and value).
  template <class Function>
  LessonBuilder& element(Function function) {
    is_per_element = true;
    solve = [function](const Operands& operands) -> Answer {
      return [function, views = views_of<false>(operands)](std::size_t, std::size_t at,
                                                           std::span<Owed> fields) {
        const auto result = std::apply([&](auto... all) { return function(at, all...); }, views);
        owe(result, fields, Real::take_doubt() > 0 ? INFINITY : 0);
      };
    };
    return *this;
  }

  // The same, where a row's elements share work: (row, then as element()) to a function of the
  // column, or to a tuple with one for each output.
  template <class Function>
  LessonBuilder& row(const Count& length, Function function) {
    const auto start = [function](std::size_t row, const auto& views) {
      return as_tuple(std::apply([&](auto... all) { return function(row, all...); }, views));
    };
    using Columns = decltype(start(0, views_of<false>({})));
    struct Row {
      std::size_t index;
      Columns columns;
      double doubt;
    };
    is_per_element = true;
    row_length = length;
    outputs_by_element = std::tuple_size_v<Columns>;
    solve = [length, start, described = parameters](const Operands& operands) -> Answer {
      return [=, views = views_of<false>(operands),
              width = std::size_t(length(sizes_in(described, operands))),
              last = std::make_shared<std::optional<Row>>()](std::size_t output, std::size_t at,
                                                             std::span<Owed> fields) {
        std::optional<Row>& kept = *last;
        const Row& row =
            kept && kept->index == at / width
                ? *kept
                : kept.emplace(Row{at / width, start(at / width, views), Real::take_doubt()});
        auto before =
            std::ranges::count_if(std::span(described).first(output), &Parameter::is_checked);
        const auto answer = [&](const auto& column) {
          if (before-- != 0) return;
          const auto result = column(at % width);
          owe(result, fields, row.doubt + Real::take_doubt() > 0 ? INFINITY : 0);
        };
        std::apply([&](const auto&... each) { (answer(each), ...); }, row.columns);
      };
    };
    return *this;
  }

  // The reference for all the outputs at once. It gets every parameter but the scratch space.
  template <class Function>
  LessonBuilder& reference(Function function) {
    is_per_element = false;
    solve = [function](const Operands& operands) -> Answer {
      const auto views = views_of<true>(operands);
      std::vector<Answer> outputs(operands.size());
      if constexpr (std::is_void_v<decltype(std::apply(function, views))>) {
        std::apply(function, views);
      } else {
        outputs.back() = [result = std::apply(function, views)](std::size_t, std::size_t,
                                                                std::span<Owed> fields) {
          owe(result, fields, 0);
        };
      }
      const double doubt = Real::take_doubt();
      std::apply([&](const auto&... view) { (keep(view, doubt, outputs), ...); }, views);
      return [outputs](std::size_t parameter, std::size_t at, std::span<Owed> fields) {
        outputs[parameter](parameter, at, fields);
      };
    };
    return *this;
  }

  // (const Wrong&, then as element()) to a std::optional<Cause>.
  template <class Function>
  LessonBuilder& explain(Function function) {
    explanation = [function](const Wrong& wrong, const Operands& operands) {
      return std::apply(
          [&](auto... all) -> std::optional<Cause> { return function(wrong, all...); },
          views_of<false>(operands));
    };
    return *this;
  }

  template <class... Numbers>
  LessonBuilder& timed(Numbers... sides) {
    return add(timed_shapes, Sides{std::size_t(sides)...});
  }
  template <class... Numbers>
  LessonBuilder& first(Numbers... sides) {
    return add(first_shapes, Sides{std::size_t(sides)...});
  }
  template <class... Numbers>
  LessonBuilder& reordered(Numbers... sides) {
    return add(reordered_shapes, Sides{std::size_t(sides)...});
  }
  template <class... Numbers>
  LessonBuilder& awkward(Numbers... sides) {
    return set(awkward_shape, Sides{std::size_t(sides)...});
  }
  template <class... Numbers>
  LessonBuilder& affordable(Numbers... sides) {
    return set(affordable_shape, Sides{std::size_t(sides)...});
  }
  LessonBuilder& blocks_wait_for_each_other() { return set(samples, false); }
  LessonBuilder& never_sampled() { return set(samples, false).set(tries_largest, false); }
  LessonBuilder& at_most(Count count, std::size_t most) {
    return add(limits, {std::move(count), most});
  }
  LessonBuilder& work(const Count& count, const std::string& unit) {
    return set(work_count, count).set(work_unit, unit);
  }
  LessonBuilder& multiply_adds(const Count& count) {
    return work(count, "multiply-adds").set(is_arithmetic, true);
  }
  template <IsReal T>
  LessonBuilder& computed_in() {
    return set(precision, scalar_of<T>());
  }
  LessonBuilder& titled(const std::string& title) { return set(wrong_title, title); }
  LessonBuilder& advice(const std::string& text) { return set(wrong_advice, text); }
  LessonBuilder& advice_if_no_launch(const std::string& text) {
    return set(no_launch_advice, text);
  }
  LessonBuilder& allocated_by(const std::string& function) { return set(allocator, function); }
  LessonBuilder& allows_libraries() { return set(may_use_libraries, true); }
  LessonBuilder& timed_with(Mix mix) { return set(timed_mix, mix); }
  LessonBuilder& times_the_host() { return set(times_host, true); }
  LessonBuilder& host_may_steer() { return set(may_steer, true); }
  LessonBuilder& repeatable() { return set(is_repeatable, true); }
  LessonBuilder& on_cards(unsigned count) { return set(cards, count); }
  // The function gets it as one more argument, which it does not declare.
  LessonBuilder& varied_by(const Size& setting) {
    parameters.insert(std::ranges::find(parameters, Parameter::result, &Parameter::role),
                      Binding<std::size_t, Size>::describe(setting));
    return *this;
  }
  LessonBuilder& benchmarked(Series shapes) { return add(series, std::move(shapes)); }
  LessonBuilder& peer(const std::string& label) { return add(rivals, {label, name}); }
  LessonBuilder& yardstick(const std::string& label, const std::string& function) {
    return add(rivals, {label, function, false});
  }

 private:
  template <bool FillsOutputs>
  static auto views_of(const Operands& operands) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return std::tuple_cat(Bindings::template view<FillsOutputs>(operands[I])...);
    }(std::index_sequence_for<Bindings...>());
  }

  template <class T>
  static auto as_tuple(T value) {
    if constexpr (requires { std::tuple_size<T>::value; })
      return value;
    else
      return std::tuple(std::move(value));
  }

  static void keep(const auto& /*input*/, double /*doubt*/, std::vector<Answer>& /*outputs*/) {}
  template <class T>
  static void keep(const Results<T>& results, double doubt, std::vector<Answer>& outputs) {
    outputs[results.parameter()] = [=](std::size_t, std::size_t at, std::span<Owed> fields) {
      results.owed(at, fields, doubt);
    };
  }

  template <class T>
  LessonBuilder& add(std::vector<T>& list, T item) {
    list.push_back(std::move(item));
    return *this;
  }
  LessonBuilder& set(auto& member, const auto& to) {
    member = to;
    return *this;
  }
};

template <class Result, class... Declared, class... Given>
auto describe(Result (* /*signature*/)(Declared...), const std::string& name,
              const Given&... given) {
  static_assert(sizeof...(Declared) == sizeof...(Given),
                "After the function's name, describe each of its parameters, in order.");
  LessonBuilder<Binding<Declared, Given>...> made;
  made.name = name;
  made.signature = type_name(typeid(void(Declared...)));
  made.parameters = {Binding<Declared, Given>::describe(given)...};
  if constexpr (!std::is_void_v<Result>) {
    static_assert(std::is_arithmetic_v<Result>, "The function may return a number, or nothing.");
    made.parameters.push_back({.role = Parameter::result,
                               .name = "the result",
                               .count = 1,
                               .on_host = true,
                               .layout = layout_of<Result>(),
                               .type = type_name(typeid(void(Result)))});
  }
  return made;
}

template <class Signature, class... Given>
auto lesson(const std::string& name, const Given&... given) {
  return describe(static_cast<Signature*>(nullptr), name, given...);
}

}  // namespace lab::course

// The suites answers/NAME, faults/NAME, technique/NAME, time/NAME and bench/NAME.
#define LAB_CASES(name, description)                                                          \
  TEST_CASE("every answer is right" * doctest::test_suite("answers/" name)) {                 \
    (description).check_answers();                                                            \
  }                                                                                           \
  TEST_CASE("no call has a fault" * doctest::test_suite("faults/" name)) {                    \
    (description).check_faults();                                                             \
  }                                                                                           \
  TEST_CASE("its own kernels keep to the budgets" * doctest::test_suite("technique/" name)) { \
    (description).check_own_kernel();                                                         \
    (description).check_budgets();                                                            \
  }                                                                                           \
  TEST_CASE("it is about as fast as the solution" * doctest::test_suite("time/" name)) {      \
    (description).check_time();                                                               \
  }                                                                                           \
  TEST_CASE("against its peers" * doctest::test_suite("bench/" name)) { (description).benchmark(); }
