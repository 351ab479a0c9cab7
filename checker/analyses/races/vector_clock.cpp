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

}  // namespace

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
