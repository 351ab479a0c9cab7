// Asynchronous copies, mbarriers and clusters. The card and the simulator must print the same.
#define _CG_CLUSTER_INTRINSICS_AVAILABLE  // NOLINT(bugprone-reserved-identifier): for clang.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>

#include <cuda/barrier>
#include <cuda/pipeline>

#include "hopper.cuh"

namespace cg = cooperative_groups;
using Word = unsigned;
using Barrier = cuda::barrier<cuda::thread_scope_block>;

__global__ void partial_copies(const Word* in, Word* out) {
  __shared__ alignas(16) Word tile[32][12];
  const unsigned t = threadIdx.x;
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared(&tile[t][0])),
               "l"(in + 4 * t), "r"(t % 17));
  asm volatile("cp.async.commit_group;");
  asm volatile(
      "{ .reg .pred p; setp.eq.u32 p, %2, 0; cp.async.ca.shared.global [%0], [%1], 16, p; }" ::"r"(
          shared(&tile[t][4])),
      "l"(in + 8 * t), "r"(t % 3));
  asm volatile("cp.async.ca.shared.global.L2::128B [%0], [%1], 8, %2;" ::"r"(shared(&tile[t][8])),
               "l"(in + 2 * t), "r"(t % 9));
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(shared(&tile[t][10])), "l"(in + t));
  asm volatile("cp.async.wait_all;" ::: "memory");
  for (int i = 0; i < 11; ++i) out[11 * t + i] = tile[t][i];
}

__device__ Word has_passed(unsigned barrier, unsigned parity) {
  Word done = 0;
  asm volatile(
      "{ .reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
      : "=r"(done)
      : "r"(barrier), "r"(parity)
      : "memory");
  return done;
}

__global__ void phases(const Word* /*in*/, Word* out) {
  __shared__ std::uint64_t object;
  if (threadIdx.x != 0) return;
  const unsigned barrier = shared(&object);
  const auto note = [&] { *out++ = 2 * has_passed(barrier, 1) + has_passed(barrier, 0); };
  std::uint64_t state = 0;
  initialize(&object, 5);
  note();
  asm volatile("mbarrier.arrive.noComplete.shared.b64 %0, [%1], 2;" : "=l"(state) : "r"(barrier));
  asm volatile("mbarrier.pending_count.b64 %0, %1;" : "=r"(*out++) : "l"(state));
  asm volatile("mbarrier.arrive_drop.shared.b64 _, [%0], 2;" ::"r"(barrier));
  asm volatile("mbarrier.expect_tx.shared.b64 [%0], 48;" ::"r"(barrier));
  asm volatile("mbarrier.arrive.shared.b64 %0, [%1];" : "=l"(state) : "r"(barrier));
  note();
  asm volatile("mbarrier.complete_tx.shared.b64 [%0], 48;" ::"r"(barrier));
  note();
  for (int i = 0; i < 7; ++i) {
    asm volatile(
        "{ .reg .pred p; mbarrier.test_wait.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
        : "=r"(*out++)
        : "r"(barrier), "l"(state));
    asm volatile("mbarrier.arrive.shared.b64 %0, [%1];" : "=l"(state) : "r"(barrier));
    note();
  }
  asm volatile("mbarrier.inval.shared.b64 [%0];" ::"r"(barrier));
}

__global__ void arrivals_by_copies(const Word* in, Word* out) {
  __shared__ Word tile[128];
  __shared__ std::uint64_t barrier;
  const unsigned t = threadIdx.x;
  if (t == 0) initialize(&barrier, 128);
  __syncthreads();
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(shared(&tile[t])), "l"(in + t));
  asm volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" ::"r"(shared(&barrier)));
  wait(&barrier, 0);
  out[t] = tile[127 - t];
}

__global__ void library_copies(const Word* in, Word* out) {
  __shared__ alignas(16) Word tiles[2][128];
  // As bytes, since a __shared__ variable may have no constructor.
  using State = cuda::pipeline_shared_state<cuda::thread_scope_block, 2>;
  __shared__ std::uint64_t storage[1 + sizeof(State) / 8];
  auto& barrier = reinterpret_cast<Barrier&>(storage[0]);
  auto& state = reinterpret_cast<State&>(storage[1]);
  const cg::thread_block block = cg::this_thread_block();
  const unsigned t = threadIdx.x;
  if (t == 0) init(&barrier, block.size());
  block.sync();
  cuda::memcpy_async(block, tiles[0], in, cuda::aligned_size_t<16>(sizeof tiles[0]), barrier);
  barrier.arrive_and_wait();
  Word sum = tiles[0][127 - t];
  cg::memcpy_async(block, tiles[1], in + 1, sizeof tiles[1]);
  cg::wait(block);
  sum ^= tiles[1][t ^ 77];
  block.sync();

  auto pipeline = cuda::make_pipeline(block, &state);
  for (int step = 0; step <= 6; ++step) {
    if (step < 6) {
      pipeline.producer_acquire();
      cuda::memcpy_async(block, tiles[step % 2], in + 128 * step, sizeof tiles[0], pipeline);
      pipeline.producer_commit();
    }
    if (step == 0) continue;
    pipeline.consumer_wait();
    sum = sum * 3 + tiles[(step - 1) % 2][t * 5 % 128];
    pipeline.consumer_release();
  }
  out[t] = cg::reduce(cg::tiled_partition<64>(block), sum, cg::plus<Word>());
}

#define REDUCE(FORM)                                                      \
  asm volatile("cp.reduce.async.bulk.global.shared::cta.bulk_group." FORM \
               " [%0], [%1], 128;" ::"l"(out += 32),                      \
               "r"(shared(tile + (at += 8)))                              \
               : "memory")

__global__ void bulk_copies(const Word* in, Word* out) {
  __shared__ alignas(16) Word tile[512];
  __shared__ std::uint64_t barrier;
  if (threadIdx.x != 0) return;
  initialize(&barrier, 1);
  expect(&barrier, sizeof tile);
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], 64;" ::"l"(in));
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 2048, [%2];" ::
          "r"(shared(tile)),
      "l"(in + 4), "r"(shared(&barrier))
      : "memory");
  wait(&barrier, 0);
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 2048;" ::"l"(out),
               "r"(shared(tile))
               : "memory");
  asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
  int at = 0;
  REDUCE("add.u32");
  REDUCE("min.s32");
  REDUCE("max.u32");
  REDUCE("inc.u32");
  REDUCE("dec.u32");
  REDUCE("and.b32");
  REDUCE("xor.b64");
  REDUCE("add.u64");
  REDUCE("min.s64");
  REDUCE("add.f32");
  REDUCE("add.f64");
  REDUCE("add.noftz.f16");
  REDUCE("add.noftz.bf16");
  REDUCE("min.f16");
  REDUCE("max.bf16");
  asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;" ::: "memory");
}

#define SPECIAL(NAME) asm volatile("mov.u32 %0, %%" NAME ";" : "=r"(*out++))

__global__ void cluster_registers(const Word* /*in*/, Word* out) {
  if (threadIdx.x != 0) return;
  out += 16 * (blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z));
  SPECIAL("clusterid.x");
  SPECIAL("clusterid.y");
  SPECIAL("clusterid.z");
  SPECIAL("nclusterid.x");
  SPECIAL("nclusterid.y");
  SPECIAL("cluster_ctaid.x");
  SPECIAL("cluster_ctaid.y");
  SPECIAL("cluster_ctaid.z");
  SPECIAL("cluster_nctaid.x");
  SPECIAL("cluster_nctaid.y");
  SPECIAL("cluster_ctarank");
  SPECIAL("cluster_nctarank");
  *out = __clusterDimIsSpecified();
}

__global__ void __cluster_dims__(4, 1, 1) distributed(const Word* in, Word* out) {
  __shared__ Word own[128];
  const cg::cluster_group cluster = cg::this_cluster();
  const unsigned t = threadIdx.x;
  own[t] = in[128 * blockIdx.x + t];
  cluster.sync();
  Word* next = cluster.map_shared_rank(&own[0], (cluster.block_rank() + 1) % 4);
  const Word seen = next[127 - t] + cluster.query_shared_rank(next) + 16 * __isShared(next) +
                    32 * __isClusterShared(next) + 64 * __isGlobal(next) +
                    128 * __isCtaShared(next);
  cluster.barrier_wait(cluster.barrier_arrive());
  atomicAdd(cluster.map_shared_rank(&own[t / 2], t % 4), seen);
  cluster.sync();
  out[128 * blockIdx.x + t] = own[t];
}

__global__ void __cluster_dims__(2, 1, 1) between_blocks(const Word* in, Word* out) {
  __shared__ alignas(16) Word tile[128];
  __shared__ std::uint64_t barriers[2];
  const cg::cluster_group cluster = cg::this_cluster();
  const unsigned rank = cluster.block_rank();
  const auto remote = [&](const void* own) {
    unsigned address = 0;
    asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(address) : "r"(shared(own)), "r"(rank ^ 1));
    return address;
  };
  if (threadIdx.x == 0) {
    for (int i = 64; i < 128; ++i) tile[i] = in[i + rank];
    for (std::uint64_t& barrier : barriers) initialize(&barrier, 1);
    asm volatile("fence.mbarrier_init.release.cluster;");
  }
  asm volatile("barrier.cluster.arrive.relaxed.aligned; barrier.cluster.wait.aligned;" ::
                   : "memory");
  if (threadIdx.x == 0) {
    expect(&barriers[0], 256);
    asm volatile(
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster "
        "[%0], [%1], 128, [%2], %3;" ::"r"(shared(tile + 32 * rank)),
        "l"(in + 32 * blockIdx.x), "r"(shared(barriers)), "h"(std::uint16_t{3})
        : "memory");
    wait(&barriers[0], 0);
    expect(&barriers[1], 64 + 64 + 16 + 8 + 4);
    const unsigned there = remote(&barriers[1]);
    asm volatile(
        "cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [%0], [%1], 64, "
        "[%2];" ::"r"(remote(tile + 64)),
        "r"(shared(tile + 4 * rank)), "r"(there)
        : "memory");
    asm volatile(
        "cp.reduce.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes.add.u32 "
        "[%0], [%1], 64, [%2];" ::"r"(remote(tile + 80)),
        "r"(shared(tile + 32)), "r"(there)
        : "memory");
    asm volatile(
        "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32 [%0], {%1, 2, 3, %1}, "
        "[%2];" ::"r"(remote(tile + 96)),
        "r"(rank), "r"(there)
        : "memory");
    asm volatile(
        "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.b64 [%0], %1, [%2];" ::"r"(
            remote(tile + 100)),
        "l"(~std::uint64_t{rank}), "r"(there)
        : "memory");
    asm volatile(
        "red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.add.u32 [%0], %1, "
        "[%2];" ::"r"(remote(tile + 104)),
        "r"(rank + 5), "r"(there)
        : "memory");
    wait(&barriers[1], 0);
  }
  cluster.sync();
  out[128 * blockIdx.x + threadIdx.x] = tile[threadIdx.x];
}

__global__ void __launch_bounds__(384, 1) lends_registers(const Word* in, Word* out) {
  if (threadIdx.x < 128) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 24;");
  } else {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 240;");
    out[threadIdx.x] = in[threadIdx.x];
  }
}

using Kernel = void(const Word*, Word*);

cudaLaunchConfig_t configured(dim3 grid, unsigned threads, dim3 cluster,
                              cudaLaunchAttribute& attribute) {
  attribute = {.id = cudaLaunchAttributeClusterDimension, .pad = {}, .val = {}};
  attribute.val.clusterDim = {cluster.x, cluster.y, cluster.z};
  return {grid, threads, 0, nullptr, &attribute, cluster.x + cluster.y > 1 ? 1U : 0U};
}

void run(const char* name, Kernel* kernel, dim3 grid, unsigned threads, dim3 cluster = {0, 1, 1}) {
  const Buffer in(8192, true);
  const Buffer out(8192, false);
  cudaLaunchAttribute attribute;
  const cudaLaunchConfig_t config = configured(grid, threads, cluster, attribute);
  const cudaError_t error = cudaLaunchKernelEx(&config, kernel, in.as<Word>(), out.as<Word>());
  cudaGetLastError();
  out.print(std::string(name) + " " + cudaGetErrorName(error));
}

void refusals() {
  run("cluster does not divide the grid", cluster_registers, 6, 32, 4);
  run("fixed cluster does not divide the grid", distributed, 6, 128);
  run("another cluster than the kernel's", distributed, 8, 128, 2);
  run("cluster of 16", cluster_registers, 16, 32, 16);
  run("cluster of 0", cluster_registers, {2, 2}, 32, {0, 2, 1});
  cudaFuncSetAttribute(cluster_registers, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
  run("cluster of 16, allowed", cluster_registers, 16, 32, 16);
  run("cluster of 32, allowed", cluster_registers, 32, 32, 32);
  std::printf("%d\n", cudaFuncSetAttribute(distributed, cudaFuncAttributeRequiredClusterWidth, 2));
  for (const cudaFuncAttribute axis :
       {cudaFuncAttributeRequiredClusterWidth, cudaFuncAttributeRequiredClusterHeight,
        cudaFuncAttributeRequiredClusterDepth})
    cudaFuncSetAttribute(cluster_registers, axis, 2);
  run("cluster by attributes", cluster_registers, {2, 4, 2}, 32);
}

int main(int argc, char** argv) {
  if (argc > 1 && argv[1] == std::string("refusals")) return refusals(), 0;
  run("cp.async", partial_copies, 1, 32);
  run("phases", phases, 1, 32);
  run("cp.async.mbarrier", arrivals_by_copies, 1, 128);
  run("libcu++", library_copies, 1, 128);
  run("bulk", bulk_copies, 1, 32);
  run("no cluster", cluster_registers, {3, 2}, 32);
  run("cluster", cluster_registers, {6, 4, 2}, 32, {3, 2, 1});
  run("deep cluster", cluster_registers, {2, 2, 4}, 32, {2, 2, 2});
  run("distributed", distributed, 8, 128);
  run("between blocks", between_blocks, 4, 128);
  run("setmaxnreg", lends_registers, 1, 384);

  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, distributed);
  std::printf("%d %d %d %d\n", attributes.clusterDimMustBeSet, attributes.requiredClusterWidth,
              attributes.requiredClusterHeight, attributes.nonPortableClusterSizeAllowed);
  cudaLaunchAttribute attribute;
  const cudaLaunchConfig_t config = configured(64, 128, {0, 1, 1}, attribute);
  int size = 0;
  cudaOccupancyMaxPotentialClusterSize(&size, cluster_registers, &config);
  std::printf("largest cluster %d\n", size);
}
