"""Times the solutions of lessons 29, 30 and 35 beside PyTorch, once their answers agree.

It needs nvcc, a GPU, and a PyTorch that can use it.
"""

import argparse
import ctypes
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import torch
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

ROOT = Path(__file__).resolve().parents[2]
WARM_UPS = 3
SAMPLES = 21
HOLD_CYCLES = 1_000_000  # Far longer than Python takes to queue one call.
EPSILON = 1e-5


@dataclass(frozen=True)
class Problem:
    """The lesson's function takes the inputs, an output shaped as the first, and the scalars."""

    inputs: Sequence[torch.Tensor]
    scalars: Sequence[ctypes.c_size_t | ctypes.c_float]
    peer: Callable[[], torch.Tensor]


@dataclass(frozen=True)
class Lesson:
    function: str
    sides: str
    shapes: Sequence[tuple[int, int]]
    problem: Callable[[int, int], Problem]
    relative_tolerance: float
    absolute_tolerance: float


def random(*shape: int, dtype: torch.dtype = torch.bfloat16) -> torch.Tensor:
    return torch.randn(shape, dtype=dtype, device="cuda")


def softmax(rows: int, columns: int) -> Problem:
    scores = random(rows, columns, dtype=torch.float32)
    return Problem(
        [scores],
        [ctypes.c_size_t(rows), ctypes.c_size_t(columns)],
        lambda: torch.softmax(scores, dim=-1),
    )


def layer_norm(rows: int, columns: int) -> Problem:
    values, weight, bias = random(rows, columns), random(columns), random(columns)
    return Problem(
        [values, weight, bias],
        [ctypes.c_size_t(rows), ctypes.c_size_t(columns), ctypes.c_float(EPSILON)],
        lambda: functional.layer_norm(values, [columns], weight, bias, EPSILON),
    )


def attention(heads: int, length: int) -> Problem:
    q, k, v = (random(1, heads, length, 128) for _ in range(3))

    def flash() -> torch.Tensor:
        with sdpa_kernel(SDPBackend.FLASH_ATTENTION):
            return functional.scaled_dot_product_attention(q, k, v, is_causal=True)

    return Problem([q, k, v], [ctypes.c_size_t(heads), ctypes.c_size_t(length)], flash)


LESSONS = {
    "29": Lesson(
        "softmax",
        "rows x columns",
        [
            (524288, 128),
            (65536, 1024),
            (16384, 4096),
            (4096, 16384),
            (1024, 50257),
            (512, 131072),
        ],
        softmax,
        relative_tolerance=1e-4,
        absolute_tolerance=0,
    ),
    "30": Lesson(
        "layer_norm",
        "rows x columns",
        [(131072, 768), (32768, 4096), (32768, 4099), (16384, 8192), (8192, 16384)],
        layer_norm,
        relative_tolerance=2**-7,  # Neighbouring bfloat16s are at most so far apart.
        absolute_tolerance=1e-4,
    ),
    "35": Lesson(
        "attend",
        "heads x length",
        [(32, 1024), (32, 4096), (16, 8192)],
        attention,
        relative_tolerance=2**-6,
        absolute_tolerance=2
        ** -6,  # Both round the weights to bfloat16, and the terms cancel.
    ),
}


def build(source: Path, function: str, folder: Path) -> Callable[..., None]:
    """Compiles the file for this card, and returns its function."""
    # C++ mangles the function's name, so a pointer to it is exported under a plain one.
    wrapper = folder / f"{function}.cu"
    wrapper.write_text(
        f'#include "{source.resolve()}"\nextern "C" {{ auto* entry = &{function}; }}\n'
    )
    major, minor = torch.cuda.get_device_capability()
    card = "90a" if (major, minor) == (9, 0) else f"{major}{minor}"
    library = wrapper.with_suffix(".so")
    flags = ["-O2", "-std=c++20", f"-gencode=arch=compute_{card},code=sm_{card}"]
    command = [
        "nvcc",
        *flags,
        "-shared",
        "-Xcompiler=-fPIC",
        "-o",
        str(library),
        str(wrapper),
    ]
    if subprocess.run(command, check=False).returncode != 0:
        sys.exit(f"{source} does not compile.")
    return ctypes.CFUNCTYPE(None).in_dll(ctypes.CDLL(str(library)), "entry")


def median_microseconds(calls: Sequence[Callable[[], object]]) -> list[float]:
    """Times the calls in turn, as ./lab bench does."""
    cache_bytes = torch.cuda.get_device_properties(0).L2_cache_size
    spare = torch.zeros(cache_bytes, dtype=torch.float32, device="cuda")
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    samples: list[list[float]] = [[] for _ in calls]
    for _ in range(WARM_UPS + SAMPLES):
        for call, taken in zip(calls, samples, strict=True):
            spare.sum()  # Reading evicts the L2 cache, and leaves nothing to be written back.
            torch.cuda._sleep(HOLD_CYCLES)
            start.record()
            call()
            end.record()
            end.synchronize()
            taken.append(1000 * start.elapsed_time(end))
    return [statistics.median(taken[WARM_UPS:]) for taken in samples]


def compare(
    lesson: Lesson, function: Callable[..., None], shape: tuple[int, int]
) -> bool:
    """Prints a row of the table, and returns whether the answers agree."""
    problem = lesson.problem(*shape)
    out = torch.full_like(problem.inputs[0], torch.nan)
    pointers = [ctypes.c_void_p(tensor.data_ptr()) for tensor in (*problem.inputs, out)]

    def ours() -> None:
        function(*pointers, *problem.scalars)

    label = f"{shape[0]} x {shape[1]}"
    ours()
    close = torch.isclose(
        out.float(),
        problem.peer().float(),
        lesson.relative_tolerance,
        lesson.absolute_tolerance,
    )
    if not close.all():
        print(f"{label:>16}  {int((~close).sum()):,} elements differ from PyTorch's")
        return False
    our_time, their_time = median_microseconds([ours, problem.peer])
    print(
        f"{label:>16}{our_time:>10.1f}{their_time:>13.1f}{their_time / our_time:>9.2f}"
    )
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "lessons", nargs="*", metavar="NN", help="29, 30 or 35; otherwise all"
    )
    parser.add_argument(
        "--file", type=Path, help="an answer to time in place of the solution"
    )
    options = parser.parse_args()
    numbers = list(dict.fromkeys(options.lessons or LESSONS))
    if not set(numbers) <= set(LESSONS):
        parser.error("the lessons are 29, 30 and 35")
    if options.file and len(numbers) != 1:
        parser.error("--file needs the number of its lesson")
    if not torch.cuda.is_available():
        sys.exit("PyTorch finds no GPU.")

    def built(number: str) -> Callable[..., None]:
        source = options.file or next(
            ROOT.glob(f"solutions/{number}-*/lesson{number}.cu")
        )
        return build(source, LESSONS[number].function, Path(folder))

    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        functions = list(pool.map(built, numbers))

    torch.manual_seed(0)
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    all_agree = True
    for number, function in zip(numbers, functions, strict=True):
        lesson = LESSONS[number]
        print(f"\nLesson {number}, {lesson.function}")
        print(f"{lesson.sides:>16}{'ours, us':>10}{'PyTorch, us':>13}{'speed':>9}")
        for shape in lesson.shapes:
            all_agree &= compare(lesson, function, shape)
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main())
