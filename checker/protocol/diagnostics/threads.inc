// How a kernel's threads work together.
LAB_DIAGNOSTIC(race, finding, "race", "race on {memory}",
  "{who} {verb} {element} while {rival} {rival_verb} it.",
  "")
LAB_DIAGNOSTIC(unfenced_lock, finding, "race", "race on {memory}",
  "{who} {verb} {element}, and {rival} {rival_verb} it. Both hold the lock, but had they taken it "
  "in the other order, nothing would put the one access after the other.",
  "")
LAB_ADVICE(no_barrier,
  "No barrier lies between the two, so either may come first. Put a __syncthreads() between the "
  "step that writes and the step that reads.")
LAB_ADVICE(plain_read_beside_atomic,
  "A plain read is not safe beside an atomic. If it is meant to see the finished result, put a "
  "__syncthreads() before it, or read it in a later kernel if other blocks have a part in that. If "
  "any recent value will do, make the read atomic too, with cuda::atomic_ref.")
LAB_ADVICE(outside_named_barrier,
  "No barrier that both threads take part in lies between the two: one with a count of threads "
  "orders only those that come to it. Let both come, and count them both, or use __syncthreads().")
LAB_ADVICE(wrong_side_of_barrier,
  "Both threads use a barrier, but it does not lie between these two accesses. Write first, and "
  "arrive after that. A buffer that is filled again needs a second barrier too, between the reads "
  "and the next writes.")
LAB_ADVICE(arrival_without_wait,
  "The thread that reads has only arrived at the barrier, and bar.arrive does not wait. The reader "
  "needs bar.sync. It is the writer that may use bar.arrive, after it has written.")
LAB_ADVICE(plain_spin,
  "A loop waits here with a plain or a read-only load, which may keep giving the old value. Read "
  "and write the flag with atomics, or through a `volatile` pointer. If it hands over other data, "
  "a __threadfence() must come before it is set, and another after the wait.")
LAB_ADVICE(plain_unlock,
  "The lock is taken with an atomic, and freed with a plain write, which the compiler may move or "
  "delay. Free it with atomicExch(), after a __threadfence().")
LAB_ADVICE(test_then_set,
  "To see that a lock is free, and then to set it, takes two steps, and another thread can come in "
  "between. Take it in one:\n"
  "    while (atomicCAS(&lock, 0, 1) != 0) continue;")
LAB_ADVICE(lock_does_not_exclude,
  "This thread went on while the other was still past the same atomic, so that keeps nobody out. "
  "For a lock, repeat atomicCAS(&lock, 0, 1) until it returns 0. To hand data over, "
  "write it, call __threadfence(), and only then set a flag for the reader to wait for.")
LAB_ADVICE(mend_flag_first,
  "This may follow from the race on the flag or the lock itself, shown above. Mend that first.")
LAB_ADVICE(read_only_in_place,
  "Either may come first. A barrier alone will not mend it, since the read is a read-only load: "
  "__ldg(), or a pointer that is const and __restrict__, promises that nothing writes the data "
  "while the kernel runs. Read from one buffer and write to another. A flag needs an atomic.")
LAB_ADVICE(block_scoped_flag,
  "The flag or the lock has the scope of a block, so it orders nothing between two blocks. Use "
  "cuda::thread_scope_device, or an atomic without _block, with a __threadfence() before it is "
  "written and after it is read.")
LAB_ADVICE(lanes_out_of_step,
  "Nothing orders the two: even the lanes of one warp need not run in step. Put a __syncthreads() "
  "between them, or a __syncwarp() if only one warp takes part.")
LAB_ADVICE(shuffle_orders_nothing,
  "Nothing orders the two: the lanes of one warp need not run in step, and a shuffle or a vote "
  "passes registers without ordering memory. Put a __syncthreads() between them, or a __syncwarp() "
  "if only one warp takes part.")
LAB_ADVICE(volatile_lanes,
  "The lanes of a warp need not run in step, and `volatile` does not make them, even though this "
  "often gives the right result. Use __shfl_down_sync(), or put a __syncwarp() between every read "
  "and the next write, and between every write and the next read.")
LAB_ADVICE(one_store_many_values,
  "Several threads write different values to one place. Let one thread write it, give each its own "
  "element, or use an atomic.")
LAB_ADVICE(lost_update,
  "This reads a place and then writes it, and another thread can come in between. If several "
  "threads are meant to add to one place, use atomicAdd. If they do so in different steps, put a "
  "__syncthreads() between the steps.")
LAB_ADVICE(block_scoped_atomic,
  "An atomic whose name ends in _block, or whose scope is the block, is atomic only within its "
  "block. Use the plain one.")
LAB_ADVICE(starting_value,
  "Blocks run in any order, and __syncthreads() does not reach across them. No block can set the "
  "starting value for the others: set it before the launch, with cudaMemset or an earlier kernel. "
  "If both blocks add a part, both need the atomic.")
LAB_ADVICE(half_atomic,
  "One of the two is atomic and the other is not. The compiler may delay, split or drop a plain "
  "access, so every access to a place that blocks share must be atomic, the writes as well as the "
  "reads.")
LAB_ADVICE(read_across_blocks,
  "Blocks run in any order, and __syncthreads() does not reach across them. Read from one buffer "
  "and write to another, or read in a later launch; to add to one place, use an atomic. A block "
  "that hands data on through a flag or a counter needs a __threadfence() between the two writes.")
LAB_ADVICE(writes_across_blocks,
  "Blocks run in any order, and __syncthreads() does not reach across them. Give each block a "
  "place of its own, or add with an atomic.")
LAB_ADVICE(no_fences,
  "A lock, a flag or a counter orders only itself: the next thread can see it change, and still "
  "find the old data. It needs a __threadfence() on each side: one between the data and the write "
  "that hands over, and one right after the wait. __threadfence_block() reaches only its own "
  "block.")
LAB_ADVICE(no_release,
  "The write that hands over can be seen before the data is. Finish with the data first, then call "
  "__threadfence(), and only then hand over; or make that write with memory_order_release. If "
  "other threads used the data, a __syncthreads() must come before all that. "
  "__threadfence_block() reaches only its own block.")
LAB_ADVICE(no_acquire,
  "The wait is a relaxed read, as atomicCAS, atomicAdd, `volatile` and memory_order_relaxed all "
  "are, which promises nothing about other memory: this may still meet the old data. Load the flag "
  "with memory_order_acquire, or put a __threadfence() right after the wait.")
LAB_ADVICE(narrow_acquire,
  "The fence after the wait is for its own block only, and the data comes from another block. Use "
  "__threadfence() there, or the scope cuda::thread_scope_device.")
LAB_ADVICE(only_one_waited,
  "Another thread did the waiting, and that orders nothing for this one, even in the same warp. "
  "After the wait and its __threadfence(), put a __syncthreads(), or a __syncwarp() if only that "
  "warp takes part.")
LAB_DIAGNOSTIC(unfenced_ticket, note, "race", "no fence after the ticket",
  "{who} {verb} {element}, trusting that {rival} has finished with it because of a counter. No "
  "__threadfence() follows the atomic that read the counter.",
  "NVIDIA's own last-block example does the same, and it works on today's GPUs, but PTX's memory "
  "model promises it only with a second fence:\n"
  "    __threadfence();\n"
  "    last = atomicAdd(&count, 1) == gridDim.x - 1;\n"
  "    __threadfence();")
LAB_DIAGNOSTIC(ticket_by_shuffle, note, "race", "a ticket passed on by a shuffle",
  "{who} {verb} {element}, trusting that {rival} has finished with it because of a counter. Another "
  "lane read the counter, and only a shuffle or a vote lies between.",
  "This works on today's GPUs, but those order no memory. PTX's memory model promises it only with "
  "a __threadfence() right after the atomic, and then a __syncwarp().")
LAB_DIAGNOSTIC(unfenced_flag, note, "race", "no fence after the wait",
  "{who} {verb} {element}, trusting that {rival} has finished with it because of a flag. No "
  "__threadfence() follows the read of that flag.",
  "This access is volatile or atomic, so it works on today's GPUs. PTX's memory model promises it "
  "only with a __threadfence() right after the wait.")
LAB_DIAGNOSTIC(read_only_load_of_written_data, finding, "race",
  "a read-only load of data that the kernel writes",
  "{who} {verb} {element}, and {rival} {rival_verb} it in the same launch. The read is a read-only "
  "load, whose cache does not see the kernel's own writes, whatever barrier lies between.",
  "__ldg(), and a pointer that is const and __restrict__, promise that nothing writes the data "
  "while the kernel runs. Read it plainly, without __ldg() or __restrict__, or write to another "
  "buffer.")
LAB_DIAGNOSTIC(read_only_then_written, note, "race", "read-only data that is then written",
  "{who} {verb} {element}, which it has read with a read-only load.",
  "__ldg(), and a pointer that is const and __restrict__, promise that nothing writes the data "
  "while the kernel runs. This works only as long as the compiler keeps the read first. To work in "
  "place, do without them.")

#define LAB_SAME_BARRIER \
  "Every thread of a block must reach the same __syncthreads(), the same number of times. Move " \
  "it out of any `if` or loop whose condition differs between threads. On a GPU this can hang, " \
  "or seem to work."
LAB_DIAGNOSTIC(barrier_skipped, finding, "barrier", "a barrier that only some threads reach",
  "In {block}, this barrier is reached by {these} and skipped by {others}.",
  LAB_SAME_BARRIER)
LAB_DIAGNOSTIC(different_barriers, finding, "barrier", "threads at different barriers",
  "{who} waits at one barrier while {rival} waits at another.",
  LAB_SAME_BARRIER)
LAB_DIAGNOSTIC(barrier_deadlock, finding, "barrier", "deadlock at a barrier",
  "In {block}, this barrier holds {these} for ever: the rest never arrive.",
  LAB_SAME_BARRIER)
#undef LAB_SAME_BARRIER
LAB_ADVICE(named_barrier_not_filled,
  "A barrier with a count opens when that many threads have come to it by the same number. Check "
  "that both sides use one number, and that the count is of all the threads on both sides.")
LAB_DIAGNOSTIC(barrier_count_not_in_warps, finding, "barrier", "a barrier's count is not whole warps",
  "{who} gives barrier {number} a count of {count}.",
  "The count is of threads, and must be a multiple of 32. Count 32 for each warp that takes part.")
LAB_DIAGNOSTIC(barrier_oversubscribed, finding, "barrier", "more threads at a barrier than its count",
  "{who} comes to barrier {number}, which {rival} has just filled. Nothing kept this warp from "
  "coming sooner, and being counted in another's place.",
  "A barrier opens for the first {count} threads to come, whoever they are. Give each group of "
  "warps a number of its own, or count them all. A warp that only arrives must wait for something "
  "before it arrives again.")
LAB_DIAGNOSTIC(warp_deadlock, finding, "barrier", "deadlock within a warp",
  "In {block}, this call holds {these} for ever. Its mask also names {others}, which never make it.",
  "Every lane in the mask must make the same call. Let the whole warp make it, with a harmless "
  "value such as 0 in the spare lanes, or name only the lanes that do.")
LAB_DIAGNOSTIC(not_in_mask, finding, "barrier", "a lane missing from its own mask",
  "In {block}, this call is made by {these} with a mask that leaves them out.",
  "The mask must name every lane that makes the call. For a whole warp it is 0xffffffff.")
LAB_DIAGNOSTIC(shuffle_from_absent_lane, finding, "barrier",
  "a shuffle from a lane that is not there",
  "{who} takes a value from lane {lane} of its warp, which is not in this shuffle.",
  "What comes back from such a lane is undefined. Let the whole warp shuffle, and give the spare "
  "lanes the value that the problem calls for there, such as 0 for a sum.")
LAB_DIAGNOSTIC(active_mask_trusted, finding, "barrier", "a mask that may leave lanes out",
  "{who} counts on {rival} being in this call, with a mask from __activemask(). The two went "
  "different ways at a branch, and nothing has made them meet again.",
  "__activemask() names the lanes that happen to be there, and waits for none. Name the lanes that "
  "should take part: 0xffffffff for the whole warp, or the result of a __ballot_sync() made before "
  "the branch.")
LAB_DIAGNOSTIC(active_mask_in_branch, note, "barrier", "a mask taken inside a branch",
  "{who} takes a value from {rival}, with a mask from __activemask(). Lanes that enter a branch "
  "together need not stay together, so the mask could leave that one out.",
  "This works on today's GPUs, but CUDA does not promise it. Make the mask before the branch:\n"
  "    unsigned mask = __ballot_sync(0xffffffff, condition);")

LAB_DIAGNOSTIC(endless_kernel, finding, "timeout", "a kernel that never ends",
  "{who} is still in this loop after {millions} million instructions.",
  "Check that each turn brings the loop closer to its end. A stride of 0 stays 0 when doubled, and "
  "an unsigned value is always >= 0.")
LAB_DIAGNOSTIC(long_loop, finding, "timeout", "a loop that takes far too long",
  "{who} is still in this loop after {millions} million instructions, and no block has finished.",
  "Check that each turn brings the loop closer to its end, and that the threads share the work.")
LAB_DIAGNOSTIC(loop_too_long, finding, "limit", "too long to simulate",
  "{kernel} is still in this loop after {billions} billion warp instructions, which is the limit. "
  "It may yet end.",
  "Check that each turn brings the loop closer to its end. If it does, try a smaller size, or "
  "raise the limit with --patience.")
LAB_DIAGNOSTIC(endless_wait, finding, "timeout", "a wait that never ends",
  "{who} waits here for memory to change, and nothing changes it.",
  "Check who should write it. Only so many blocks fit on the card at once, and the rest cannot "
  "start until those end: to wait for all blocks, launch a second kernel.")
LAB_DIAGNOSTIC(too_much_work, finding, "timeout", "far too much work",
  "{kernel}, with {blocks} blocks of {threads} threads, goes past the limit on simulated "
  "instructions.",
  "Check the size of the grid, and that the loop that launches it ends.")
