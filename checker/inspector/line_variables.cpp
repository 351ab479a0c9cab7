#include "inspector/line_variables.hpp"

#include "inspector/cells.hpp"
#include "inspector/format.hpp"

namespace lab::inspector {
namespace {

using analyses::Move;

constexpr std::size_t largest_shown = 32;

struct Named {
  std::string name;
  std::map<unsigned, std::pair<debug::Cell, std::string>> before = {};  // By lane.
};

struct LineVisit {
  const sim::Op* op = nullptr;
  Time start = 0;
  std::vector<Named> variables;
};

// A trace shows what is read and written through pointers and arrays by itself.
std::optional<Value> small_variable(const View& view, const std::string& name) try {
  if (std::ranges::count(view.locals(), name, &Variable::name) == 0) return std::nullopt;
  const Value value = view.referent(view.find(name).value_or(Value{&builtin("void")}));
  const Type::Kind kind = value.plain().kind;
  const bool is_small = value.type->bytes() != 0 && value.type->bytes() <= largest_shown;
  return is_small && kind != Type::pointer && kind != Type::array ? std::optional(value)
                                                                  : std::nullopt;
} catch (const Mistake&) {
  return std::nullopt;
}

}  // namespace

std::vector<Move> variables_used(const Tracker& tracker, const LineTest& is_watched) {
  const Step& step = tracker.step();
  const sim::Warp& warp = *step.warp;
  LineVisit& visit = warp.shadow.get<LineVisit>() = {step.op, step.time, {}};
  const std::vector<Activation> stack =
      place_of(tracker, thread_of(warp, sim::first_lane(step.lanes))).stack;
  const auto call = std::ranges::find_if(
      stack, [&](const Activation& one) { return one.scope && one.line && is_watched(*one.line); });
  const SourceText* text =
      call == stack.end() ? nullptr : tracker.symbols.source(call->line->first);
  std::vector<Move> uses;
  if (!text) return uses;
  for (const auto& [name, is_read] : text->names_on(call->line->second)) {
    Named variable{name};
    Move use{.kind = Move::uses, .op = step.op, .warp = warp.index(), .lanes = 0, .variable = name};
    for (const unsigned lane : sim::each(step.lanes)) {
      try {
        const View view(tracker, {thread_of(warp, lane), unsigned(call - stack.begin())});
        const std::optional<Value> value = small_variable(view, name);
        if (!value) break;
        use.texts.push_back(format(*value, view));
        use.lanes |= sim::bit(lane);
        variable.before[lane] = {view.cell_of(*value), use.texts.back()};
      } catch (const Mistake&) {  // NOLINT(bugprone-empty-catch): a constant has no cell.
      }
    }
    const bool is_new = std::ranges::any_of(variables_in(call->scope), [&](const Variable* other) {
      return other->name == variable.name && !other->is_parameter && other->declared == *call->line;
    });
    const bool is_unset = std::ranges::count(use.texts, unset_text) == std::ssize(use.texts);
    if (is_read && use.lanes != 0 && !(is_new && is_unset)) uses.push_back(std::move(use));
    if (!variable.before.empty()) visit.variables.push_back(std::move(variable));
  }
  return uses;
}

std::vector<Move> variables_set(const Tracker& tracker, const sim::Warp& warp, sim::Mask lanes) {
  const auto& visit = warp.shadow.get<LineVisit>();
  std::vector<Move> changes;
  for (const Named& variable : visit.variables) {
    Move change{.kind = Move::sets,
                .op = visit.op,
                .warp = warp.index(),
                .lanes = 0,
                .variable = variable.name};
    for (const auto& [lane, before] : variable.before) {
      const auto& [cell, old_text] = before;
      if (!sim::has(lanes, lane) || cell.kind < debug::Cell::local) continue;
      const std::string text = text_of(tracker, cell);
      const Held* held = cell.kind == debug::Cell::in_register ? held_at(tracker, cell) : nullptr;
      if (held ? held->written[lane] < visit.start : text == old_text) continue;
      change.lanes |= sim::bit(lane);
      change.texts.push_back(text == old_text ? text + " (as before)" : text);
    }
    if (change.lanes != 0) changes.push_back(std::move(change));
  }
  return changes;
}

}  // namespace lab::inspector
