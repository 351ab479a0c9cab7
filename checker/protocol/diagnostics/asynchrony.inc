// Asynchronous copies, mbarriers, tensor cores and clusters.
