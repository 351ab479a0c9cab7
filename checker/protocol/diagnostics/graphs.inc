// Graphs, and their capture. Why their calls fail is in refusals.inc.
LAB_DIAGNOSTIC(graph_race, finding, "stream-order", "two nodes of a graph in no fixed order",
  "{work} {verb} {array} while {other} in the same graph {other_verb} the same bytes. No path of "
  "dependencies leads from either node to the other.",
  "A graph runs a node as soon as its dependencies have finished, whatever the order in which the "
  "nodes were added. Name the one that must come first among the other's dependencies, or join "
  "them with cudaGraphAddDependencies.")
LAB_ADVICE(captured_race,
  "A capture keeps only the order that its streams and events give. Capture both in one stream, or "
  "record an event after the first and cudaStreamWaitEvent for it before the second.")
LAB_ADVICE(graph_in_another_stream,
  "A graph runs in the stream that cudaGraphLaunch is given, whichever streams it was captured "
  "from. Use that stream for both, or record an event after the first and cudaStreamWaitEvent "
  "before the second.")
LAB_ADVICE(graph_not_waited_for,
  "cudaGraphLaunch only joins a queue, and the host goes on at once. Wait first, with "
  "cudaStreamSynchronize() on the stream that the graph was launched in, or "
  "cudaDeviceSynchronize().")

LAB_DIAGNOSTIC(graph_memory_too_early, finding, "stream-order", "a buffer that may not exist yet",
  "{work} {verb} {array}, but nothing makes it wait for the graph's node that allocates it.",
  "The address is known as soon as the node is added, but the memory comes only when that node "
  "runs. A node that uses it must depend on that one, and other work must follow the graph's "
  "launch.")
LAB_DIAGNOSTIC(graph_memory_too_late, finding, "invalid-pointer", "a buffer that has been freed",
  "{work} {verb} {array}, which a graph allocated, when it may already have been freed.",
  "The free must come after every use. In a graph, it must depend on each node that uses the "
  "buffer. To use the buffer after the graph, leave the free out of the graph.")
LAB_DIAGNOSTIC(graph_uses_freed_memory, finding, "invalid-pointer", "a graph uses memory that is gone",
  "This launches a graph in which {work} uses {array}, which has been freed since.",
  "A graph keeps the addresses that it was given. Free the buffer after the last launch, or give "
  "the executable graph the new address with cudaGraphExecUpdate.")
LAB_DIAGNOSTIC(graph_uses_dead_host_memory, finding, "invalid-pointer",
  "a graph uses memory that is gone",
  "This launches a graph in which {what} is {memory}.",
  "A graph keeps the address, not the bytes, and uses it anew at each launch. Use host memory that "
  "lives until the last launch has finished, such as a buffer from cudaMallocHost.")
LAB_DIAGNOSTIC(graph_update_ignored, finding, "api-error", "a graph's update failed",
  "cudaGraphExecUpdate fails with cudaErrorGraphExecUpdateFailure: {why}. The executable graph is "
  "launched all the same, and does its old work.",
  "An update can change the nodes' parameters, but not the graph's shape. When it fails, destroy "
  "the executable graph and instantiate the new one.")
LAB_DIAGNOSTIC(graph_edit_unused, clue, "wrong-result", "a change that the launch does not see",
  "This changes a graph that has already been instantiated. The launch does the old work.",
  "An executable graph is a copy. To pass the change on, call cudaGraphExecUpdate or instantiate "
  "the graph again.")
LAB_DIAGNOSTIC(capture_never_ends, finding, "api-error", "a capture that never ends",
  "The program ends while this capture is still going on, so none of the captured work has run.",
  "A capturing stream only records its work. Call cudaStreamEndCapture, then cudaGraphInstantiate "
  "and cudaGraphLaunch.")
LAB_DIAGNOSTIC(work_outside_capture, clue, "wrong-result", "work that the capture leaves out",
  "{work} goes to a stream that is not being captured, so it runs just once, and is not in the graph.",
  "If it belongs in the graph, give it the captured stream, or one that has waited for an event "
  "recorded there.")
LAB_DIAGNOSTIC(capture_never_launched, clue, "wrong-result", "captured work that never runs",
  "This captures work into a graph, but the program launches no graph.",
  "A capturing stream only records its work. To run it, call cudaGraphInstantiate and "
  "cudaGraphLaunch.")
