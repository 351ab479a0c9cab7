// What a kernel computes with.
LAB_DIAGNOSTIC(uninitialized, finding, "uninitialized", "uninitialised {memory}",
  "{who} {verb} {element}, which nothing has written yet.",
  "Device memory does not start as zeros, though on a GPU it often seems to. Write it or "
  "cudaMemset it first, or read only the part that was written.")
LAB_ADVICE(uninitialized_shared,
  "Shared memory starts with whatever the block before left there. Write every cell that will be "
  "read: a thread with no element of its own should write a harmless value, such as 0.")
LAB_ADVICE(pitch_ignored,
  "That is in the padding after a row: this buffer's rows have {row_bytes} bytes, but start {pitch} "
  "bytes apart. Step from row to row by the pitch, not by the width: row y starts at "
  "(char*)pointer + y * pitch. Within a row, test x against the width.")
LAB_ADVICE(pitched_rows,
  "This buffer's rows start {pitch} bytes apart, not {row_bytes}. Whatever fills it must step by "
  "the pitch too: cudaMemcpy2D or cudaMemset2D, and in a kernel (char*)pointer + y * pitch. Check "
  "that, and that something has written this row.")
LAB_DIAGNOSTIC(uninitialized_local, finding, "uninitialized", "uninitialised local memory",
  "{who} {verb} a local array, which nothing has written yet.",
  "Give the array a value where it is declared.")
LAB_DIAGNOSTIC(nothing_to_copy, finding, "uninitialized", "a copy of memory that was never written",
  "This copies {array} to the host, but nothing has written to it yet.",
  "Check that the kernel that should fill it has run, and was given this buffer.")

LAB_DIAGNOSTIC(infinity_born, clue, "wrong-result", "an infinity is born",
  "{who} gets {result} here, from {origin}.",
  "The result is too large for its type: a float ends at 3.4e38, which expf() passes at 88.7. "
  "Scale the values down first. In a softmax, subtract the largest score before expf().")
LAB_ADVICE(half_overflow,
  "The result is too large for a half, which ends at 65,504. Scale the values down, or keep this "
  "one in a float.")
LAB_ADVICE(double_overflow,
  "The result is too large for a double, which ends at 1.8e308, and exp() passes that at 709.8. "
  "Scale the values down first. In a softmax, subtract the largest score before exp().")
LAB_ADVICE(pole,
  "Dividing by zero gives an infinity, and so do the logarithm and the reciprocal square root of "
  "zero. Treat zero as a case of its own, or add a small constant first.")
LAB_DIAGNOSTIC(nan_born, clue, "wrong-result", "a NaN is born",
  "{who} gets NaN, not a number, here, from {origin}.",
  "0 / 0, inf / inf, inf - inf and 0 * inf have no value, nor has the root or the logarithm of a "
  "negative number. Whatever is computed from a NaN is a NaN too, so mend it here, or where the "
  "infinity came from.")
LAB_DIAGNOSTIC(shared_arrays_overlap, clue, "wrong-result", "two extern __shared__ arrays are one",
  "{who} reads {element}, but since it was written, a write to `{other}` has replaced it.",
  "Every `extern __shared__` array of a kernel starts at the same address. Declare one, and point "
  "to the parts of it:\n"
  "    extern __shared__ int first[];\n"
  "    int* second = first + count;")
