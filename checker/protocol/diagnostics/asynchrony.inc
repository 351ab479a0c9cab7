// Asynchronous copies, mbarriers, tensor cores and clusters.

// Work in flight.
LAB_DIAGNOSTIC(access_in_flight, finding, "race", "{memory} used before a {what} is over",
  "{who} {verb} {element} while {work} may still be {use} it.",
  "")
LAB_ADVICE(no_wait_for_copy,
  "The copy has only been started, and __syncthreads() does not wait for it. Its own thread must "
  "commit it and wait first: __pipeline_commit() and __pipeline_wait_prior(0), a pipeline's "
  "consumer_wait(), cooperative groups' wait(), or cp.async.wait_all. If other threads use the "
  "data, a barrier goes after that wait.")
LAB_ADVICE(no_wait_for_bulk_copy,
  "The copy has only been started, and no barrier waits for it. Its own thread must call "
  "cp.async.bulk.commit_group and then cp.async.bulk.wait_group 0. With .read, that waits only "
  "until the source may be used again. For other threads, a barrier goes after the wait.")
LAB_ADVICE(copy_not_committed,
  "A wait covers only the groups that were committed before it, and this copy was in none. Commit "
  "after starting the copies, and then wait.")
LAB_ADVICE(too_few_groups,
  "The wait's number, {left}, is how many of the newest groups may go on running, and this copy's "
  "group is among them. Here it must be at most {needed}. If this is the end of a loop that has no "
  "more to fetch, commit an empty group in those turns, so that the count stays the same.")
LAB_ADVICE(waited_only_for_reads,
  "With .read, the wait says only that the copy has read its source. To use what it wrote, wait "
  "without .read.")
LAB_ADVICE(another_lane_waited,
  "A wait covers only its own thread's copies, and the thread that started this one did not make "
  "it. Let that thread commit and wait.")
LAB_ADVICE(wait_covers_one_thread,
  "A wait covers only its own thread's copies, and tells no other thread. So each thread must first "
  "wait for its copies, and a __syncthreads() must come after that wait and before this line.")
LAB_ADVICE(too_few_groups_or_early_refill,
  "The wait's number, {left}, is how many of the newest groups may go on running, and this copy's "
  "group is among them. If this line is meant to see that copy, the number must be at most {needed}. "
  "If it is meant to see the older data, the stage is filled again too soon: put a __syncthreads() "
  "after the reads and before the copy.")
LAB_ADVICE(no_mbarrier_wait,
  "The reader has not waited for the copy, and __syncthreads() does not. Let it wait on the copy's "
  "barrier before using the data: with a cuda::barrier's wait(), a pipeline's consumer_wait(), or "
  "mbarrier.try_wait in a loop.")
LAB_ADVICE(no_wait_or_early_refill,
  "The reader has not waited for the phase that the copy completes. If it is meant to see the new "
  "data, wait for that phase first. If it is meant to see the old, the copy starts too soon: let it "
  "wait until every reader has released the stage.")
LAB_ADVICE(another_thread_waited,
  "Another thread has waited for the copy, but nothing passes that on to this one. Let every "
  "thread that uses the data wait on the barrier, or put a __syncthreads() after the wait.")
LAB_ADVICE(wrong_phase,
  "The wait passed at once, because it asked for a phase that was over already. A barrier's first "
  "phase has parity 0, and the parity flips each time that this same barrier completes. With several "
  "stages, that is once for each trip round all of them: (step / stages) % 2.")
LAB_ADVICE(bytes_not_expected,
  "The barrier was never told to expect the copy's bytes, so its phase ended without them. Arrive "
  "with mbarrier.arrive.expect_tx, or cuda::device::barrier_arrive_tx, and give the bytes of all "
  "the copies of that phase.")
LAB_ADVICE(too_few_bytes_expected,
  "The phase expected only {expected} bytes, so it ended before this copy did. Expect the sum of "
  "all the copies of that phase, in bytes, not in elements.")
LAB_ADVICE(copy_not_counted,
  "The phase ended without this copy. With .noinc, each thread's cp.async.mbarrier.arrive is one "
  "of the barrier's arrivals, so the count must include them all.")
LAB_ADVICE(remote_copy_not_known,
  "Only the block that receives a copy sees it end. Let that block wait on its mbarrier, and then "
  "tell this one: by the cluster's barrier, or an arrival on an mbarrier here.")
LAB_ADVICE(two_copies_to_one_place,
  "Two copies to the same place may end in either order. If this stage is being filled again, wait "
  "first until the earlier copy has ended and every reader has released the stage. If not, check "
  "the index of the destination.")
LAB_ADVICE(product_still_reads,
  "A wgmma goes on reading until a wgmma.wait_group covers it, and wait_group 1 leaves the newest "
  "group running. So each warpgroup that reads a stage must wait first, and then release it, by a "
  "barrier or an arrival that the writer waits for. If the wgmma is instead meant to see this write, "
  "it starts too soon: it needs a barrier, or a wait for the copy, before it.")
LAB_ADVICE(product_of_another_block,
  "A multicast overwrites the stage in every block that it goes to. So the readers of all those "
  "blocks must release it to this one, each after its wgmma.wait_group.")
LAB_ADVICE(refill_needs_barrier,
  "No barrier lies between the read and the copy. If the read is meant to see the old data, the "
  "stage is filled again too soon: put a __syncthreads() after the reads and before the copy. If "
  "it is meant to see the new, put one after the wait for the copy, which covers only its own thread.")
LAB_ADVICE(refill_needs_mbarrier,
  "The stage is filled again before every reader has released it. Each reader must arrive on a "
  "second barrier after its last read, as consumer_release() does, and the copy must wait for that "
  "phase, as producer_acquire() does. Where all threads take part, a __syncthreads() will do.")
LAB_ADVICE(no_mbarrier_between,
  "No barrier lies between the two. With an mbarrier, the first thread must arrive after its "
  "access, and the second must wait for that same phase before its own. An arrival covers only its "
  "own thread, unless a __syncwarp() or a barrier comes before it.")
LAB_ADVICE(unset_or_not_copied,
  "If a copy is meant to fill it, this may come before the copy: mend any other finding first, and "
  "check the wait. If not, check that some thread writes or copies this very cell.")
LAB_DIAGNOSTIC(exit_during_copy, finding, "race", "a block that exits during a copy",
  "All the threads of {block} exit while this copy may still be {use} {array}.",
  "The next block then gets that shared memory. Before it exits, the thread that started the copy "
  "must call cp.async.bulk.commit_group and cp.async.bulk.wait_group.read 0.")
LAB_ADVICE(wait_before_exit,
  "The next block then gets that shared memory. Wait on the copy's mbarrier before exiting, or do "
  "not start a copy that nothing needs. After a copy between blocks, end with cluster.sync().")
LAB_DIAGNOSTIC(no_proxy_fence, finding, "race", "a missing proxy fence",
  "{who} {verb} {element}, which {writer} has written with no proxy fence since.",
  "A barrier orders a thread's writes for other threads, but not for the {unit}. After writing, "
  "and before the barrier, each writer needs\n"
  "    asm volatile(\"fence.proxy.async.shared::cta;\" ::: \"memory\");")

// wgmma's registers.
LAB_DIAGNOSTIC(accumulator_in_flight, finding, "race", "an accumulator used before its wgmma is over",
  "{who} uses an accumulator that a wgmma may still be writing.",
  "A wgmma has only been started. Call wgmma.commit_group and wgmma.wait_group 0 before anything "
  "but another wgmma reads or changes its accumulators.")
LAB_DIAGNOSTIC(operand_in_flight, finding, "race", "an operand changed before its wgmma is over",
  "{who} overwrites a register of A that a wgmma may still be reading.",
  "A wgmma has only been started. Call wgmma.commit_group and wgmma.wait_group 0 before loading "
  "the next A into the same registers, or use two sets in turn.")
LAB_ADVICE(product_not_committed,
  "A wait covers only the groups that were committed before it, and this wgmma was in none. Put "
  "wgmma.commit_group between the two.")
LAB_ADVICE(too_few_product_groups,
  "The wait's number, {left}, is how many of the newest groups may go on running, and this wgmma's "
  "group is among them. Call wgmma.wait_group 0 before using its registers.")
LAB_DIAGNOSTIC(unset_accumulator, finding, "uninitialized", "an accumulator that nothing has set",
  "{who} adds a product to an accumulator that nothing has set.",
  "Start it at zero before the loop: with fill_fragment(c, 0), or `= {{}}` for an array. A first "
  "wgmma may instead have 0 for scale-d.")
LAB_DIAGNOSTIC(no_wgmma_fence, finding, "race", "a wgmma with no fence before it",
  "{who} starts a wgmma, and its warp has made no wgmma.fence.",
  "The fence makes the registers ready for the tensor cores. Put wgmma.fence.sync.aligned before "
  "the first wgmma, and again whenever other code has changed the accumulators.")

// Who must take part.
LAB_DIAGNOSTIC(partial_warp, finding, "barrier", "an instruction that needs the whole warp",
  "In {block}, only {these} come to this {instruction}, which all 32 lanes of a warp must run together.",
  "A matrix is spread over all the lanes. Make each test around it the same for the whole warp: "
  "test the tile's position, which comes from threadIdx.x / 32, and not the thread's.")
LAB_ADVICE(short_warp, "This block's last warp is short. Launch a multiple of 32 threads.")
LAB_DIAGNOSTIC(partial_warpgroup, finding, "barrier", "a wgmma that needs the whole warpgroup",
  "In {block}, {these} wait here for ever, for a wgmma that the rest of their warpgroup never starts.",
  "A warpgroup is 128 threads, from a multiple of 128. All four of its warps must run each wgmma.")
LAB_DIAGNOSTIC(tile_differs_by_lane, finding, "barrier", "lanes that name different matrices",
  "{who} gives another pointer or stride than the first lane of its warp does.",
  "A warp loads or stores one matrix together, so all its lanes must pass the same. Work the "
  "tile's position out from the warp's number, such as threadIdx.x / 32.")
LAB_DIAGNOSTIC(no_registers_to_take, finding, "barrier", "a wait for registers that never ends",
  "In {block}, {these} wait here for ever to have {wanted} registers each.",
  "Each thread starts with {start}, and can take only what others have given up with "
  "setmaxnreg.dec. The warpgroups' new numbers must average at most {start}.")

// mbarriers.
LAB_DIAGNOSTIC(not_an_mbarrier, finding, "barrier", "an mbarrier that is not initialised",
  "{who} uses {element} as an mbarrier, but none is there.",
  "One thread must initialise it, with init() or mbarrier.init, and a __syncthreads() must follow "
  "before any other uses it. If that is done, check its index, and that no array or copy overwrites it.")
LAB_ADVICE(mbarrier_not_shared, "An mbarrier must be in shared memory: declare it __shared__.")
LAB_ADVICE(remote_mbarrier_not_ready,
  "It is another block's. After each block has initialised its own, all must meet at cluster.sync(). "
  "If they arrive there with .relaxed, fence.mbarrier_init must come first.")
LAB_DIAGNOSTIC(mbarrier_not_ready, finding, "race", "an mbarrier that may not be initialised yet",
  "{who} uses {element}, and nothing makes that wait until it is initialised.",
  "Put a __syncthreads() after the initialisation.")
LAB_DIAGNOSTIC(wait_result_ignored, finding, "barrier", "a wait whose result is ignored",
  "{who} tries to wait on {element}, and goes on whatever the answer.",
  "mbarrier.try_wait gives up after a while, and test_wait does not wait at all. Repeat it in a "
  "loop until it gives true.")
LAB_DIAGNOSTIC(wait_may_pass_early, finding, "race", "a wait that may pass two phases early",
  "{who} waits for phase {phase} of {element}, and nothing makes it come after the end of phase {before}.",
  "A wait knows only the parity, so until that earlier phase has ended, it passes at once. A thread "
  "that skips a phase must come after one that has waited for it, by a barrier. Consumers that take "
  "turns need such a barrier between their turns.")
LAB_DIAGNOSTIC(bad_mbarrier_count, finding, "barrier", "an mbarrier with an impossible count",
  "{who} initialises {element} for {count} arrivals.",
  "The count is how many arrivals end a phase. It must be from 1 to 1048575.")
LAB_DIAGNOSTIC(too_many_arrivals, finding, "barrier", "too many arrivals at an mbarrier",
  "{who} arrives at {element}, whose count is {count}. Its phase has had that many, and no thread "
  "has yet waited for it.",
  "The count must be the number of arrivals in one phase: one for each thread that arrives, and "
  "arrive.expect_tx is an arrival too. If this one is meant for the next phase, it comes too soon: "
  "wait first until the readers have released the stage.")
LAB_DIAGNOSTIC(bytes_never_complete, finding, "barrier", "a byte count that never completes",
  "{who} waits for ever on {element}. Its phase expects {expected} bytes, and its copies bring {brought}.",
  "The two must be equal. Count bytes, not elements, once for all the copies of the phase. A "
  "tensor copy brings its whole box, even where that hangs over the tensor's edge. A multicast "
  "brings its bytes to each block, so each expects all that it receives.")
LAB_ADVICE(no_bytes_brought,
  "No copy names this mbarrier in this phase. Check that the copy is started before the wait, and "
  "that it is given the same stage's barrier.")
LAB_DIAGNOSTIC(phase_never_completes, finding, "barrier", "deadlock at an mbarrier",
  "{who} waits for ever on {element}. Its phase {phase} has had {arrived} of its {count} arrivals, "
  "and no thread is left to make the rest.",
  "The count must be the number of arrivals in one phase: one for each thread that arrives, not "
  "for each that waits.")
LAB_ADVICE(arrivals_held_elsewhere,
  "Other threads wait at the barrier shown. If they are the ones that should arrive here, mend that "
  "barrier first: every thread that it counts must come to it. If not, check that the count "
  "is the number of arrivals in one phase, and that the parity starts at 0 for data, or 1 for an empty stage.")
LAB_ADVICE(pipeline_unbalanced,
  "Each stage goes round four calls: producer_acquire, producer_commit, consumer_wait and "
  "consumer_release. Every thread of each role must make each one once for a stage, and no more "
  "stages may be acquired and not yet released than the pipeline has.")
LAB_ADVICE(copy_arrival_needs_noinc,
  "A plain cp.async.mbarrier.arrive adds one to the count and then takes it off, so it is no arrival. "
  "Write .noinc after `arrive`, or let the thread also arrive by itself.")
LAB_ADVICE(no_arrivals,
  "Either nobody arrives, or the wait asks for the wrong phase: parity {parity} is that of the "
  "phase that has not yet happened. A first phase has parity 0. So a wait for data starts with 0, "
  "and a wait for a stage to be empty is either left out in the first lap, or starts with 1, which "
  "a new barrier passes at once.")

// Copies.
LAB_DIAGNOSTIC(copy_source_too_long, finding, "out-of-bounds", "a copy with too long a source",
  "{who} asks to read {wanted} bytes for a copy of {size}.",
  "The source's size must be from 0 to {size}, and the rest is filled with zeros. Clamp it at both ends.")
LAB_DIAGNOSTIC(bulk_size_uneven, finding, "misaligned", "a bulk copy of an uneven size",
  "{who} starts a bulk copy of {bytes} bytes.",
  "Its size must be a multiple of 16 bytes. Copy any last few elements with ordinary loads and stores.")
LAB_DIAGNOSTIC(bulk_copy_overrun, finding, "out-of-bounds", "out of bounds in {memory}",
  "{who} starts a copy that takes {bytes} bytes from {element} on, but {array} has only {size} bytes.",
  "A bulk copy's size is in bytes. A tensor copy takes its map's whole box of shared memory, and "
  "with a swizzle, each row takes the swizzle's full width.")
LAB_ADVICE(async_copy_overrun,
  "A copy takes all its bytes or none. At the edge, skip it, or give it a shorter source: the "
  "last argument of __pipeline_memcpy_async is how many bytes to fill with zeros.")
LAB_ADVICE(async_copy_misaligned,
  "Both ends of this copy must be at a multiple of {bytes} bytes. Declare a shared array with "
  "alignas({bytes}), and keep the length of each row, with its padding, a multiple of {bytes} bytes.")
LAB_DIAGNOSTIC(bad_tensor_map, finding, "invalid-pointer", "a tensor copy with no tensor map",
  "{who} starts a tensor copy, and the bytes that it names are no tensor map.",
  "Fill the CUtensorMap with cuTensorMapEncodeTiled, and check what that returns.")
LAB_ADVICE(tensor_map_out_of_reach,
  "The map must be in global or constant memory, at a multiple of 64 bytes. Pass it by value as "
  "`const __grid_constant__ CUtensorMap map`, and hand on only its address: any copy is a local one.")
LAB_DIAGNOSTIC(tensor_rank_differs, finding, "invalid-pointer", "a tensor copy that does not fit its map",
  "{who} starts a copy in {given} dimensions, with a map that has {rank}.",
  "Give one coordinate for each of the map's dimensions.")
LAB_DIAGNOSTIC(box_misaligned, finding, "misaligned", "misaligned tensor copy",
  "{who} starts a tensor copy at {element}, which is {past} bytes past a multiple of 128.",
  "Declare the array with alignas(128), or alignas(1024) for a swizzle, and keep each stage a "
  "multiple of that. An extern array needs it too, if other shared variables come before it.")
LAB_DIAGNOSTIC(swizzle_starts_midway, note, "wrong-result", "a swizzled tile that starts within its pattern",
  "{who} starts a swizzled copy at {element}, which is {past} bytes past a multiple of {period}.",
  "The pattern follows the address, not the tile's own rows. Code that undoes it by the row's "
  "number then gets the wrong columns. Align each tile to {period} bytes.")
LAB_DIAGNOSTIC(box_corner_misaligned, finding, "misaligned", "misaligned tensor copy",
  "{who} starts a tensor copy whose first coordinate is {corner}.",
  "A box must start at a multiple of 16 bytes, so that must be a multiple of {step}. The first "
  "coordinate is the column: it runs along a row.")
LAB_DIAGNOSTIC(box_stored_before_tensor, finding, "out-of-bounds", "a tensor stored at a negative coordinate",
  "{who} stores a box at the coordinate {corner}.",
  "A load may start before the tensor, but a store may only hang over its far edges.")
LAB_DIAGNOSTIC(tensor_beyond_buffer, finding, "out-of-bounds", "out of bounds in {memory}",
  "{who} starts a tensor copy that reaches {element}, but {array} has only {size} bytes.",
  "The map describes more than the buffer holds. Its sizes are in elements, with the length of a "
  "row first. Its strides are in bytes, and start with that from one row to the next.")

// Matrices in memory.
LAB_ADVICE(tile_overrun,
  "The warp reaches a whole tile, and each lane takes a piece of it. Check the tile's position, "
  "the stride between its rows, and row_major against col_major. If a size is no multiple of the "
  "tile's, pad the matrix, or take its edge through shared memory.")
LAB_ADVICE(tile_misaligned,
  "Each row of a tile must start at a multiple of 16 bytes. So the stride must be a multiple of 8 "
  "halves or 4 floats, padding included, and a shared array needs alignas(32).")
LAB_DIAGNOSTIC(descriptor_overrun, finding, "out-of-bounds", "out of bounds in {memory}",
  "{who} starts a wgmma whose descriptor reaches outside its array. The nearest is {array}, which "
  "has only {size} bytes, and this is {element}.",
  "A descriptor holds its address and its two offsets divided by 16. The stride offset is from "
  "one group of 8 rows to the next. A swizzled tile needs alignas(1024).")

// Clusters.
LAB_ADVICE(no_cluster_barrier,
  "__syncthreads() orders only one block. Between a write and another block's use of it, all the "
  "cluster's threads must meet at cluster.sync().")
LAB_ADVICE(relaxed_cluster_barrier,
  "A cluster's barrier must lie between the two, and one with .relaxed on its arrival orders no "
  "memory. Use cluster.sync(), or leave .relaxed out.")
LAB_DIAGNOSTIC(block_may_not_have_started, finding, "race", "shared memory of a block that may not have started",
  "{who} reaches {array} of {other}, and nothing shows that {other} has started.",
  "Call cluster.sync() before the first use of another block's shared memory.")
LAB_DIAGNOSTIC(block_may_have_exited, finding, "race", "shared memory of a block that may have exited",
  "{who} reaches {array} of {other}, and nothing keeps {other} from exiting first.",
  "A block's shared memory goes when it exits. Let every block call cluster.sync() after the last "
  "such access, before it returns.")
LAB_DIAGNOSTIC(no_such_rank, finding, "out-of-bounds", "a block that is not in the cluster",
  "{who} names the block of rank {rank}, and the cluster's size is {blocks}.",
  "A rank counts from 0 within the cluster, as cluster.block_rank() does. Give the cluster's size "
  "with __cluster_dims__, or at the launch.")
LAB_DIAGNOSTIC(cluster_deadlock, finding, "barrier", "deadlock at a cluster's barrier",
  "In {block}, this barrier holds {these} for ever: the rest of the cluster never arrive.",
  "Every thread of every block in the cluster must come to cluster.sync(), or have exited.")

#define LAB_REFUSAL(id, kind, title, start, why, advice) \
  LAB_DIAGNOSTIC(id, finding, kind, title, start " fails with {error}: " why ".", advice)
#define LAB_CLUSTER_ERROR(id, why, advice) \
  LAB_REFUSAL(id, "launch-error", "a launch that failed", "The launch", why, advice)
LAB_CLUSTER_ERROR(grid_not_in_clusters,
  "its grid has {blocks} blocks along one side, and a cluster has {size}",
  "The grid is counted in blocks, and each side must be a multiple of the cluster's. Round it up.")
LAB_CLUSTER_ERROR(cluster_too_large, "a cluster of {kernel} has {blocks} blocks, and at most {most} fit",
  "Up to 8 work on any card with clusters. An H100 takes 16, if the kernel has "
  "cudaFuncAttributeNonPortableClusterSizeAllowed.")
LAB_CLUSTER_ERROR(cluster_differs, "it gives another cluster size than {kernel} is fixed to",
  "Give the size in one place: with __cluster_dims__, or at the launch.")
LAB_CLUSTER_ERROR(cluster_not_given, "{kernel} needs a cluster size, and has none",
  "Launch it with cudaLaunchKernelEx, and cudaLaunchAttributeClusterDimension.")
LAB_CLUSTER_ERROR(no_clusters_here, "clusters need compute capability 9.0", "Run it with --arch 90.")
LAB_REFUSAL(cluster_is_fixed, "api-error", "{call} failed", "{call}",
  "the cluster size of {kernel} is fixed by __cluster_dims__", "")
#undef LAB_CLUSTER_ERROR
#undef LAB_REFUSAL
LAB_DIAGNOSTIC(tensor_map_refused, finding, "api-error", "{call} failed",
  "{call} fails with CUDA_ERROR_INVALID_VALUE: {what} is {value}, and must be {rule}.",
  "Sizes and boxes are in elements, with the length of a row first. Strides are in bytes, and start "
  "with that from one row to the next.")
