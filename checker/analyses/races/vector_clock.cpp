#include "analyses/races/vector_clock.hpp"

#include <array>
#include <bit>

namespace lab::analyses {

struct VectorClock::Node {
  Key prefix;  // Of all its keys, above `bit`. A leaf's is its key.
  Key bit;     // That tells its children apart; 0 for a leaf.
  Time time;
  std::array<std::shared_ptr<const Node>, 2> children;
};

namespace {

using ClockNode = VectorClock::Node;
using Tree = std::shared_ptr<const ClockNode>;

VectorClock::Key above(VectorClock::Key key, VectorClock::Key bit) { return key & ~(2 * bit - 1); }

Tree joined(const Tree& a, const Tree& b) {
  if (!a || a == b) return b;
  if (!b) return a;
  if (a->bit < b->bit) return joined(b, a);
  if (a->bit == 0 && a->prefix == b->prefix) return a->time >= b->time ? a : b;

  ClockNode node{.prefix = a->prefix, .bit = a->bit, .time = 0, .children = {}};
  if (a->bit == 0 || above(b->prefix, a->bit) != a->prefix) {
    node.bit = std::bit_floor(a->prefix ^ b->prefix);
    node.prefix = above(a->prefix, node.bit);
    node.children = a->prefix & node.bit ? std::array{b, a} : std::array{a, b};
  } else if (a->bit == b->bit) {
    node.children = {joined(a->children[0], b->children[0]),
                     joined(a->children[1], b->children[1])};
    if (node.children == b->children) return b;
  } else {
    node.children = a->children;
    Tree& side = node.children[(b->prefix & a->bit) != 0];
    side = joined(side, b);
  }
  return node.children == a->children ? a : std::make_shared<const ClockNode>(std::move(node));
}

constexpr VectorClock::Key row = 32;

// The node's keys are all in one row.
std::uint32_t later_in(const ClockNode& node, Time time, std::uint32_t wanted) {
  const std::uint64_t span = node.bit == 0 ? 1 : (std::uint64_t{1} << 2 * node.bit) - 1;
  wanted &= std::uint32_t(span << node.prefix % row);
  if (wanted == 0 || node.bit == 0) return time < node.time ? wanted : 0;
  return later_in(*node.children[0], time, wanted) | later_in(*node.children[1], time, wanted);
}

}  // namespace

std::uint32_t VectorClock::later_than(Time time, Key first, std::uint32_t wanted) const {
  const Node* node = root_.get();
  while (node && node->bit >= row) node = node->children[(first & node->bit) != 0].get();
  return node && node->prefix / row == first / row ? later_in(*node, time, wanted) : 0;
}

Time VectorClock::at(Key key) const {
  const Node* node = root_.get();
  while (node && node->bit != 0) node = node->children[(key & node->bit) != 0].get();
  return node && node->prefix == key ? node->time : 0;
}

void VectorClock::raise(Key key, Time time) {
  if (at(key) < time) root_ = joined(root_, std::make_shared<const Node>(Node{key, 0, time, {}}));
}

void VectorClock::join(const VectorClock& other) { root_ = joined(root_, other.root_); }

}  // namespace lab::analyses
