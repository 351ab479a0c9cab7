#include "inspector/queries.hpp"

#include <fmt/format.h>

#include <ranges>

#include "inspector/cells.hpp"
#include "inspector/expression.hpp"
#include "inspector/format.hpp"
#include "protocol/json.hpp"
#include "ptx/names.hpp"

namespace lab::inspector {
namespace {

using debug::Query;
using nlohmann::json;

constexpr std::size_t most_parts = 1000;

bool is_own(const Activation& activation, const Symbols& symbols) {
  return activation.scope && activation.line && symbols.source(activation.line->first);
}

std::vector<debug::Function> functions_of(const Symbols& symbols) {
  std::map<std::pair<const Scope*, std::string>, debug::Function> functions;
  for (const auto& [line, scope] : symbols.statements()) {
    const Scope& owner = scope->owner();
    debug::Function& function = functions[{&owner, line.first}];
    function.name = owner.function;
    function.file = line.first;
    function.first_line = owner.declared.first == line.first ? owner.declared.second : line.second;
    function.lines.push_back(line.second);
  }
  std::vector<debug::Function> list;
  list.reserve(functions.size());
  for (auto& [key, function] : functions) list.push_back(std::move(function));
  return list;
}

debug::Stack stack_of(const Tracker& tracker, debug::Thread thread) {
  const ThreadPlace place = place_of(tracker, thread);
  const sim::Program& program = tracker.code().program;
  debug::Stack stack{.state = place.state, .is_before_line = place.is_before_line};
  if (const sim::Warp* warp = tracker.warp_of(thread))
    stack.block_start = WarpProgress::of(*warp).started;
  for (const Activation& call : place.stack)
    stack.frames.push_back(
        {call.scope ? call.scope->owner().function
                    : ptx::instance_name(program.routines[program.ops[call.pc].routine].symbol),
         call.line ? *call.line : SourceLine{}, call.depth, is_own(call, tracker.symbols)});
  return stack;
}

debug::Census census_of(const Tracker& tracker) {
  debug::Census census{{}, tracker.blocks_ended()};
  for (const auto& [block, unused] : tracker.blocks()) {
    for (unsigned thread = 0; thread < tracker.launch()->threads(); ++thread) {
      const ThreadPlace place = place_of(tracker, {block, thread});
      debug::Group group{{block, thread}, 1, place.state};
      if (place.state == debug::State::at_barrier) group.barrier = place.barrier;
      for (const Activation& call : place.stack)
        if (!group.line && is_own(call, tracker.symbols)) group.line = *call.line;
      debug::Group* last = thread == 0 ? nullptr : &census.groups.back();
      if (last && last->state == group.state && last->barrier == group.barrier &&
          last->line == group.line)
        ++last->count;
      else
        census.groups.push_back(group);
    }
  }
  return census;
}

// With those of its base classes.
std::vector<std::string> member_names(const Type& record) {
  std::vector<std::string> names;
  for (const Type::Member& member : record.plain().members) {
    if (member.name.empty())
      std::ranges::copy(member_names(*member.type), std::back_inserter(names));
    else
      names.push_back(member.name);
  }
  return names;
}

// A pointer has those that lie between it and the end of its buffer.
std::size_t count_parts(const Value& value, const View& view) {
  const Type& type = value.plain();
  if (type.kind == Type::record) return member_names(type).size();
  if (type.kind != Type::pointer || type.target->bytes() == 0) return type.count;
  const Value pointer = view.read(value);
  const sim::Reached place = view.reach(pointer.bits[0]);
  if (!pointer.is_set || !place.region || place.offset >= place.size) return 0;
  const bool is_whole_stack =
      place.region->kind == sim::Region::local && place.size * sim::warp_size == place.region->size;
  return is_whole_stack ? 1 : (place.size - place.offset) / type.target->bytes();
}

debug::Value described(const std::string& expression, const Value& value, const View& view,
                       const std::string& letters = {}) {
  if (letters.size() > 1 || letters.find_first_not_of("xduotcf") != std::string::npos)
    throw Mistake(fmt::format("There is no format /{}. They are x, d, u, o, t, c and f.", letters));
  return {expression, format(value, view, letters[0]), value.type->spelling(),
          expression, count_parts(value, view),        value.plain().kind != Type::record};
}

Value value_of(const std::string& expression, const View& view) {
  return evaluate(parse_expression(expression), view);
}

debug::Value listed(std::string name, const std::string& expression, const View& view,
                    const std::string& letters = {}) {
  try {
    debug::Value value = described(expression, value_of(expression, view), view, letters);
    value.name = std::move(name);
    return value;
  } catch (const NoValue& why) {
    return {std::move(name), fmt::format("<{}>", why.what())};
  }
}

std::vector<debug::Value> locals_of(const View& view, bool has_thread) {
  std::vector<debug::Value> values;
  for (const Variable* variable : view.locals()) {
    if (!has_thread && !variable->is_parameter) continue;
    values.push_back(listed(variable->name, variable->name, view));
    values.back().is_parameter = variable->is_parameter;
  }
  return values;
}

std::vector<debug::Value> globals_of(const View& view) {
  std::vector<debug::Value> values;
  for (const DebugInfo& unit : view.symbols().units())
    for (const Variable& variable : unit.globals)
      if (view.symbols().source(variable.declared.first) && view.value_of(variable) &&
          std::ranges::count(values, variable.name, &debug::Value::name) == 0)
        values.push_back(listed(variable.name, variable.name, view));
  return values;
}

std::vector<debug::Value> parts_of(const Query& query, const View& view) {
  const Expression parsed = parse_expression(query.expression);
  const Value whole = evaluate(parsed, view);
  const bool is_tight = parsed.kind >= Expression::name && parsed.kind <= Expression::element;
  const std::string base = is_tight ? query.expression : "(" + query.expression + ")";
  const std::vector<std::string> members = member_names(*whole.type);
  const std::size_t count = std::min(query.count == 0 ? most_parts : query.count, most_parts);
  std::vector<debug::Value> parts;
  for (std::size_t i = query.first; i < count_parts(whole, view) && parts.size() < count; ++i) {
    const std::string name = members.empty() ? fmt::format("[{}]", i) : members[i];
    parts.push_back(
        listed(name, fmt::format("{}{}{}", base, members.empty() ? "" : ".", name), view));
  }
  return parts;
}

// Each lane is looked at in the same call as the focus, if it is in that.
std::vector<debug::Value> lanes_of(const Query& query, const Tracker& tracker) {
  const View own(tracker, query.focus);
  if (!query.focus.thread) throw Mistake("No thread is in focus, so there is no warp.");
  const debug::Thread focus = *query.focus.thread;
  const Activation here = place_of(tracker, focus).stack[query.focus.frame];
  listed({}, query.expression, own, query.format);  // A mistake is told once.
  std::vector<debug::Value> values;
  const sim::Warp& warp = *tracker.warp_of(focus);
  for (const unsigned lane : sim::each(warp.present())) {
    const ThreadPlace place = place_of(tracker, thread_of(warp, lane));
    const auto same = std::ranges::find_if(place.stack, [&](const Activation& call) {
      return call.depth == here.depth && call.scope && here.scope &&
             &call.scope->owner() == &here.scope->owner();
    });
    debug::Value& value = values.emplace_back();
    value.text = "-";
    if (same == place.stack.end()) continue;
    try {
      View view(tracker, {thread_of(warp, lane), unsigned(same - place.stack.begin())});
      view.take_names_from(own);
      value.text = format(value_of(query.expression, view), view, query.format[0]);
    } catch (const NoValue& why) {
      value.text = std::string_view(why.what()).ends_with("is unset.") ? unset_text : "<no value>";
    }
    if (same->line && here.line && *same->line != *here.line)
      value.name = std::to_string(same->line->second);
  }
  return values;
}

debug::Origin origin_of(const Query& query, const Tracker& tracker) {
  const View view(tracker, query.focus);
  const Value value = value_of(query.expression, view);
  debug::Origin origin{view.cell_of(value), format(value, view)};
  const debug::Cell& cell = origin.cell;
  origin.is_set = !contents_of(tracker, cell).bytes.empty();
  if (const Held* held = cell.kind == debug::Cell::in_register ? held_at(tracker, cell) : nullptr)
    origin.written = held->written[cell.owner.thread % sim::warp_size];
  for (const HostWrite& write : tracker.host_writes()) {
    if (cell.kind != debug::Cell::global || write.address >= cell.address + cell.bytes ||
        cell.address >= write.address + write.bytes)
      continue;
    origin.copied = write.time;
    origin.copied_at.addresses = write.where;
  }
  return origin;
}

void check_names(const Expression& node, const Scope* scope, const Symbols& symbols) {
  for (const Expression& operand : node.operands) check_names(operand, scope, symbols);
  if (node.kind != Expression::name) return;
  std::vector<std::string> names = names_in(scope, symbols);
  if (std::ranges::count(names, node.word.substr(node.word.rfind(':') + 1)) == 0 &&
      !symbols.definition(node.word, scope))
    throw UnknownName(
        fmt::format("There is no `{}` at that place in {}.", node.word, scope->owner().function),
        node.word, std::move(names));
}

// A line may have several scopes, as `for (int i = 0; ...)` has. One that knows the names will do.
void check_condition(const debug::Breakpoint& breakpoint, const Symbols& symbols) {
  const Expression condition = parse_expression(breakpoint.condition);
  std::exception_ptr failure;
  for (const auto& [line, scope] : symbols.statements()) {
    if (std::ranges::count(breakpoint.lines, line) == 0 &&
        !breakpoint.is_in(scope->owner().function))
      continue;
    try {
      return check_names(condition, scope, symbols);
    } catch (const UnknownName&) {
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

std::string caller_with(const std::string& name, const Query& query, const Tracker& tracker) {
  if (!query.focus.thread) return "";
  for (const Activation& call :
       place_of(tracker, *query.focus.thread).stack | std::views::drop(query.focus.frame + 1))
    if (std::ranges::count(variables_in(call.scope), name, &Variable::name) != 0)
      return "The caller " + call.scope->owner().function;
  return "";
}

json reply_to(const Query& query, const Tracker& tracker) {
  if (query.kind == Query::functions) return functions_of(tracker.symbols);
  if (query.kind == Query::condition) {
    check_condition(query.breakpoint, tracker.symbols);
    return json::array();
  }
  if (!tracker.launch()) throw Mistake("No kernel has run yet, and host code is not inspected.");
  switch (query.kind) {
    case Query::stack: return stack_of(tracker, query.focus.thread.value_or(debug::Thread{}));
    case Query::census: return census_of(tracker);
    case Query::lanes: return lanes_of(query, tracker);
    case Query::origin: return origin_of(query, tracker);
    case Query::contents: return text_of(tracker, query.cell);
    default: break;
  }
  const View view(tracker, query.focus);
  switch (query.kind) {
    case Query::locals: return locals_of(view, query.focus.thread.has_value());
    case Query::globals: return globals_of(view);
    case Query::parts: return parts_of(query, view);
    case Query::returned: {
      const std::optional<Value> result = view.returned();
      return result ? format(view.referent(*result), view) : "";
    }
    case Query::type: {
      const Type* type = type_named(query.expression);
      if (!type || view.find(query.expression)) type = value_of(query.expression, view).type;
      return query.count != 0 ? type->definition() : type->spelling();
    }
    default:
      return described(query.expression, value_of(query.expression, view), view, query.format);
  }
}

}  // namespace

json answer(const Query& query, const Tracker& tracker) try {
  return reply_to(query, tracker);
} catch (const UnknownName& unknown) {
  if (const std::string caller = caller_with(unknown.name, query, tracker); !caller.empty())
    return {
        {"error", fmt::format("{} {} has one: type up to look there.", unknown.what(), caller)}};
  return {{"error", unknown.what()}, {"name", unknown.name}, {"names", unknown.names}};
} catch (const Mistake& mistake) {
  return {{"error", mistake.what()}};
}

}  // namespace lab::inspector
