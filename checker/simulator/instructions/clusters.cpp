// A cluster's barrier, its special registers, and the addresses of its other blocks.
#include "simulator/instructions/lanewise.hpp"
#include "simulator/linker.hpp"
#include "simulator/observer.hpp"

namespace lab::sim {
namespace {

constexpr Address rank_bits = (Address{1} << 32) - (Address{1} << shared_block_bits);

void run_cluster_arrival(Warp& warp, const Op& op, Mask lanes) {
  Cluster& cluster = warp.block().cluster();
  warp.async.at_cluster_barrier |= lanes;
  warp.machine().notify(&Observer::on_signal, Signal{Signal::arrival, warp, op, lanes,
                                                     &cluster.barrier(), cluster.barrier().phase});
  cluster.note_progress();
  cluster.open_barrier();
}

void run_cluster_wait(Warp& warp, const Op& op, Mask lanes) {
  Cluster& cluster = warp.block().cluster();
  if (warp.async.at_cluster_barrier & lanes) cluster.open_barrier();  // Some may have exited since.
  if (warp.async.at_cluster_barrier & lanes) return warp.stall({&op, lanes}, true);
  warp.machine().notify(
      &Observer::on_signal,
      Signal{Signal::wait, warp, op, lanes, &cluster.barrier(), cluster.barrier().phase - 1});
}

// A rank that is not there does no harm until the address is used.
void decode_mapa(Decoder& d) {
  d.linker().program().maps_blocks = true;
  d.space();
  d.plain(
      d.type(),
      [](Warp& warp, const Op& op, Mask lanes) {
        for (const unsigned lane : each(lanes)) {
          const Address rank = std::min<u32>(u32(warp.in(op, 1)[lane]), 30);
          const Address mark = rank == warp.block().rank() ? 0 : (rank + 1) << shared_block_bits;
          warp.out(op, 0)[lane] = (warp.in(op, 0)[lane] & ~rank_bits) | mark;
        }
      },
      2);
}

void decode_getctarank(Decoder& d) {
  d.space();
  d.plain(
      d.type(),
      [](Warp& warp, const Op& op, Mask lanes) {
        for (const unsigned lane : each(lanes)) {
          const Address mark = (warp.in(op, 0)[lane] & rank_bits) >> shared_block_bits;
          warp.out(op, 0)[lane] = mark == 0 ? warp.block().rank() : mark - 1;
        }
      },
      1);
}

using ClusterValue = Dim3 (*)(const Block&);

template <ClusterValue value>
void run_cluster_register(Warp& warp, const Op& op, Mask lanes) {
  const Dim3 all = value(warp.block());
  broadcast(warp.out(op, 0), std::array{all.x, all.y, all.z}[op.mode], lanes);
}

Dim3 cluster_index(const Block& block) { return block.cluster().coordinates(); }
Dim3 cluster_count(const Block& block) { return block.launch().clusters(); }
Dim3 cluster_size(const Block& block) { return block.launch().cluster; }
Dim3 place_in_cluster(const Block& block) {
  return block.launch().cluster.coordinates(block.rank());
}
Dim3 cluster_rank(const Block& block) { return {block.rank()}; }
Dim3 cluster_blocks(const Block& block) { return {u32(block.launch().cluster.volume())}; }
Dim3 is_explicit_cluster(const Block& block) { return {block.launch().has_explicit_cluster}; }

}  // namespace

void decode_cluster_barrier(Decoder& d) {
  const bool waits = d.one_of({"arrive", "wait"}) == 1;
  d.has("aligned");
  d.op.kind = waits ? Op::wait : Op::issue;
  d.op.order = decode_order(d, waits ? Order::acquire : Order::release);
  d.op.run = waits ? run_cluster_wait : run_cluster_arrival;
}

std::optional<Op> cluster_register_op(std::string_view name) {
  static const std::map<std::string_view, Handler> registers = {
      {"%clusterid", run_cluster_register<cluster_index>},
      {"%nclusterid", run_cluster_register<cluster_count>},
      {"%cluster_ctaid", run_cluster_register<place_in_cluster>},
      {"%cluster_nctaid", run_cluster_register<cluster_size>},
      {"%cluster_ctarank", run_cluster_register<cluster_rank>},
      {"%cluster_nctarank", run_cluster_register<cluster_blocks>},
      {"%is_explicit_cluster", run_cluster_register<is_explicit_cluster>}};
  const auto found = registers.find(name.substr(0, name.find('.')));
  if (found == registers.end()) return std::nullopt;
  Op op;
  op.run = found->second;
  op.mode = name == found->first ? 0 : u32(name.back() - 'x');
  return op.mode < 3 ? std::optional(op) : std::nullopt;
}

Opcodes cluster_opcodes() { return {{"mapa", decode_mapa}, {"getctarank", decode_getctarank}}; }

}  // namespace lab::sim
