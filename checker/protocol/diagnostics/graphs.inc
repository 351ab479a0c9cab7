// Graphs, and their capture.
