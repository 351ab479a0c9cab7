"""Calls lesson 29's softmax() from PyTorch: python3 from_pytorch.py [FILE.cu]"""

import ctypes
import subprocess
import sys
import tempfile
from pathlib import Path

import torch

# ctypes finds a function by its name, which C++ mangles unless it is extern "C".
WRAPPER = """
extern "C" int call_softmax(const float* in, float* out, size_t rows, size_t columns) {
  softmax(in, out, rows, columns);
  return cudaGetLastError();
}
"""


def build(source: Path) -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        wrapper, library = Path(folder, "wrapper.cu"), Path(folder, "softmax.so")
        wrapper.write_text(f'#include "{source.resolve()}"\n{WRAPPER}')
        flags = ["-O2", "-std=c++20", "-arch=native", "-shared", "-Xcompiler=-fPIC"]
        subprocess.run(["nvcc", *flags, "-o", str(library), str(wrapper)], check=True)
        loaded = ctypes.CDLL(str(library))
    # Otherwise every argument would be cut to a 32-bit int.
    loaded.call_softmax.argtypes = [ctypes.c_void_p] * 2 + [ctypes.c_size_t] * 2
    return loaded


def softmax(library: ctypes.CDLL, scores: torch.Tensor) -> torch.Tensor:
    if not scores.is_cuda or scores.dtype != torch.float32 or scores.dim() != 2:
        raise TypeError("softmax() takes a matrix of float32 on the GPU")
    # A tensor may be a view of another, with gaps or an odd start. The contract allows neither.
    if not scores.is_contiguous() or scores.data_ptr() % 256 != 0:
        scores = scores.clone(memory_format=torch.contiguous_format)
    out = torch.empty_like(scores)

    # The kernel runs on the default stream, and PyTorch may be working on another.
    with torch.cuda.device(scores.device):
        current, default = torch.cuda.current_stream(), torch.cuda.default_stream()
        default.wait_stream(current)
        error = library.call_softmax(scores.data_ptr(), out.data_ptr(), *scores.shape)
        current.wait_stream(default)
    if error != 0:
        raise RuntimeError(f"the launch failed with CUDA error {error}")
    return out


def main() -> None:
    source = (
        Path(sys.argv[1])
        if len(sys.argv) > 1
        else Path(__file__).with_name("lesson29.cu")
    )
    library = build(source)
    with torch.cuda.stream(torch.cuda.Stream()):
        scores = 50 * torch.randn(1000, 4099, device="cuda")
        scores[1:, 3000:] = -torch.inf
        for view in (scores, scores.t(), scores[1:]):
            torch.testing.assert_close(
                softmax(library, view), torch.softmax(view, dim=1)
            )
    print(f"{source.name} agrees with torch.softmax.")


if __name__ == "__main__":
    main()
