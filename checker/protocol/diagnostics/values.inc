// What a kernel computes with.
LAB_DIAGNOSTIC(uninitialized, finding, "uninitialized", "uninitialised {memory}",
  "{who} {verb} {element}, which nothing has written yet.",
  "Device memory does not start as zeros, though on a GPU it often seems to. Write it or "
  "cudaMemset it first, or read only the part that was written.")
LAB_ADVICE(uninitialized_shared,
  "Shared memory starts with whatever the block before left there. Write every cell that will be "
  "read, a tile's halo too. Where the input has no element for a cell, write what the "
  "problem calls for there, which is often 0.")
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
  "The result is too large for a float, which ends at 3.4e38. Scale the values down first, or "
  "compute this in a double.")
LAB_ADVICE(half_overflow,
  "The result is too large for a half, which ends at 65,504. Scale the values down, or keep this "
  "one in a float.")
LAB_ADVICE(double_overflow,
  "The result is too large for a double, which ends at 1.8e308. Scale the values down first.")
LAB_ADVICE(exp_overflow,
  "The result is too large for a float, which ends at 3.4e38, and expf() passes that at 88.7. In a "
  "softmax, subtract the largest score before expf().")
LAB_ADVICE(double_exp_overflow,
  "The result is too large for a double, which ends at 1.8e308, and exp() passes that at 709.8. In "
  "a softmax, subtract the largest score before exp().")
LAB_ADVICE(pole,
  "Dividing by zero gives an infinity, and so do the logarithm and the reciprocal square root of "
  "zero. Treat zero as a case of its own, or add a small constant first.")
LAB_ADVICE(function_is_infinite,
  "Either the function is infinite just there, as log1pf() is at -1, or its result is too large "
  "for its type. Print what it is given, and keep that within range.")
LAB_DIAGNOSTIC(nan_born, clue, "wrong-result", "a NaN is born",
  "{who} gets NaN, not a number, here, from {origin}.",
  "inf - inf, inf / inf and 0 * inf have no value, and whatever is computed from a NaN is a NaN "
  "too. If the infinity is meant, treat it as a case of its own here. If not, mend it where it "
  "came from.")
LAB_ADVICE(zero_by_zero,
  "0 / 0 has no value. Treat a divisor of zero as a case of its own, or find why it is zero: a "
  "result that is too small for its type becomes 0, as expf(-200) does.")
LAB_ADVICE(negative_operand,
  "A negative number has no square root and no logarithm. If only rounding takes it below zero, "
  "clamp it first, with fmax().")
LAB_ADVICE(outside_domain,
  "A math function gives NaN where it has no value: a root or a logarithm below 0, acos or asin "
  "beyond -1 and 1, a negative number to a fractional power, fmod by 0. If only rounding takes its "
  "argument there, clamp that first, with fmin() or fmax().")
LAB_DIAGNOSTIC(shared_arrays_overlap, clue, "wrong-result", "two extern __shared__ arrays are one",
  "{who} reads {element}, but since it was written, a write to `{other}` has replaced it.",
  "Every `extern __shared__` array of a kernel starts at the same address. Declare only one, and "
  "make the other a pointer to just past its last element. If their types differ, put the wider "
  "first, and cast the pointer. The launch's third argument must count the bytes of both.")
LAB_DIAGNOSTIC(missing_printf_value, finding, "api-error", "a printf with too few values",
  "{who} prints with `{text}`, and finds no value for it. A GPU prints nonsense there.",
  "Give one value for each conversion in the format, of the type that it names.")
LAB_ADVICE(percent_sign, "A percent sign starts a conversion, even before a space. Print one with %%.")
