// A lesson's function, its inputs and its reference, with the types taken out. lesson.hpp makes
// one.
#pragma once

#include <optional>
#include <random>
#include <typeinfo>

#include "course/operands.hpp"
#include "course/size.hpp"
#include "judge/call.hpp"

namespace lab::course {

// The kinds of input that every lesson is tried on.
enum class Mix : std::uint8_t {
  plain,  // Small and positive, so that a mistake is easy to follow.
  every_bit,
  negative,
  extremes,
  runs,
  equal,
  zeros,
  lowest,
  highest,
  rising,
  falling,
  ties,
  records,
  offset,
};

// The values that an input may hold, within those of its type.
struct Range {
  Number least = -INFINITY;
  Number most = INFINITY;
  bool sum_fits = false;  // No sum of its elements overflows their type.
};

// The call for which an input is drawn.
struct Draw {
  const Sizes& sizes;
  Mix mix;

  std::size_t operator[](const std::string& name) const { return sizes.at(name); }
};

struct Parameter {
  enum Role : std::uint8_t { input, output, in_out, scratch, size, value, derived, result };
  using Adjust =
      std::function<void(std::byte* elements, std::size_t count, std::mt19937_64&, const Draw&)>;

  Role role = input;
  std::string name;
  Count count = {};  // Of a buffer's elements; or a derived value itself.
  Size side = {};
  Range range = {};
  bool on_host = false;
  Adjust adjust = {};
  std::function<Number(std::size_t)> opening = {};
  std::vector<std::vector<std::byte>> values = {};
  Layout layout = {};  // Of an element, or of the value.
  std::string type = {};
  bool by_reference = false;

  bool is_buffer() const { return role <= scratch || role == result; }
  bool is_read() const { return role == input || role == in_out; }
  bool is_checked() const { return role == output || role == in_out || role == result; }
  bool is_side() const { return role == size && side.choices.empty(); }
};

// The first element that is wrong, for a lesson to explain.
struct Wrong {
  std::string output;
  std::size_t at = 0;
  double expected = 0;
  double found = 0;
  double tolerance = 0;
  bool is_unwritten = false;
  Mix mix = Mix::plain;
  const judge::Call& call;
  // Others of the same output. After a sample of blocks, they are NaN.
  std::function<double(std::size_t)> found_at;

  bool would_be(double value) const { return std::abs(found - value) <= tolerance; }
};

struct Cause {
  std::string what;
  std::string advice;
  std::optional<protocol::Site> where = {};  // If not the line that writes the result.
  bool is_certain = false;                   // Even if the call had a fault.
  std::string title = {};
  std::optional<protocol::Mismatch> mismatch = {};
};

using Sides = std::vector<std::size_t>;  // A value for each Size. Settings may be left out.

struct Series {
  std::string name;
  std::vector<Sides> shapes;
  Mix mix = Mix::plain;
};

struct Rival {
  std::string name;
  std::string function;
  bool answers = true;  // Otherwise it is a yardstick, such as a copy, and is not checked.
};

struct Limit {
  Count count;
  std::size_t most = 0;
};

struct Description {
  std::string name;
  std::string signature;  // As it demangles.
  std::vector<Parameter> parameters;
  std::function<Answer(const Operands&)> solve;
  bool is_per_element = false;
  std::size_t outputs_by_element = 1;
  Count row_length = 1;  // So many elements share the work of their reference.
  std::function<std::optional<Cause>(const Wrong&, const Operands&)> explanation;
  std::optional<Scalar> precision;

  std::vector<Sides> first_shapes;
  std::vector<Sides> reordered_shapes;
  std::vector<Sides> timed_shapes;
  Mix timed_mix = Mix::plain;
  bool times_host = false;  // Its launches and other calls count too.
  Sides awkward_shape;
  Sides affordable_shape;
  bool samples = true;
  bool tries_largest = true;
  std::vector<Limit> limits;
  std::optional<Count> work_count;
  std::string work_unit = "elements";
  bool is_arithmetic = false;

  std::string wrong_title = "a wrong element";
  std::string wrong_advice = "Follow the thread that writes it, on paper, from its first load on.";
  std::string no_launch_advice =
      "Write a __global__ function that does the work, and launch it from there, as "
      "kernel<<<blocks, threads>>>(...).";
  std::string host_title = "the work is done on the host";
  std::string time_advice;  // Unless lesson.toml has some.
  std::string allocator;    // The learner's function that gives the buffers on the host.
  bool may_use_libraries = false;
  bool may_steer = false;      // The host may read a few words after each launch.
  bool is_repeatable = false;  // The same input must give the same bits.
  unsigned cards = 1;          // Of the simulated machine.
  std::vector<Series> series;
  std::vector<Rival> rivals;

  // Each is a doctest case's whole body.
  void check_answers() const;
  void check_faults() const;
  void check_own_kernel() const;
  void check_budgets() const;
  void check_overlap(double most) const;  // Of copies and kernels, in times the slowest stage.
  void check_time() const;
  void benchmark() const;

  const judge::Call& timed_call() const;  // The learner's, at the first timed shape.
  // Another, whose answer is checked too. With `magnify`, its streams run as a card's would, and
  // each kernel and copy is timed as if it were so many times as large.
  judge::Call call(const Sides& sides, std::optional<double> magnify = {}) const;
};

Sizes sizes_in(const std::vector<Parameter>& parameters, const Operands& operands);

// As nvcc's host compiler would name it: without the lab's namespaces.
std::string type_name(const std::type_info& type);

}  // namespace lab::course
