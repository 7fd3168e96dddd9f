"""Files that take long: generated ones with many loops, and a PyTorch extension."""

import sysconfig
from pathlib import Path

from translation_runs import Compilers, Row, to_ptx
from translation_scaling import growth

TARGET_EDITED = 30.0

HEAD = """__global__ void kernel@(float *out, const float *a, const float *b, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  float x = a[row];
"""
LOOP = "  for (int i = 0; i < n; ++i) out[row * n + @] += a[i * n + row] * b[i + @];\n"
STATEMENT = "  out[row * n + @] = x = x * a[row + @] + b[@];\n"

EXTENSION = """
#include <torch/extension.h>

template <class T> __global__ void scale(const T *in, T *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = in[i] * 2;
}
torch::Tensor twice(torch::Tensor in) {
  auto out = torch::empty_like(in);
  int n = in.numel();
  AT_DISPATCH_FLOATING_TYPES(in.scalar_type(), "twice", [&] {
    scale<<<(n + 255) / 256, 256>>>(in.data_ptr<scalar_t>(), out.data_ptr<scalar_t>(), n);
  });
  return out;
}
PYBIND11_MODULE(extension, m) { m.def("twice", &twice); }
"""


def repeat(text: str, count: int) -> str:
    return "".join(text.replace("@", str(number)) for number in range(count))


def speed(work: str, ours: list[str], nvcc: list[str], cache: Path) -> Row:
    mine, theirs = to_ptx(ours, cache), to_ptx(nvcc)
    failure = mine.failure or theirs.failure
    measured = failure or f"{mine.cpu:.1f} s, and nvcc {theirs.cpu:.1f} s"
    return Row(work, measured, "no slower", not failure and mine.cpu <= theirs.cpu)


def measure_generated(tools: Compilers, flags: list[str], folder: Path) -> list[Row]:
    def write(name: str, text: str) -> str:
        (folder / name).write_text(text)
        return str(folder / name)

    def kernel(name: str, line: str, count: int) -> str:
        return write(f"{name}{count}.cu", repeat(HEAD, 1) + repeat(line, count) + "}\n")

    ours, nvcc, cache = [*tools.cuda2ir, *flags], [*tools.nvcc, *flags], folder / "cache"
    rows = []
    for name, line, few in [("loops", LOOP, 60), ("statements", STATEMENT, 500)]:
        small, large = (
            [*ours, kernel(name, line, count), "-o", str(folder / "out.ptx")]
            for count in (few, 10 * few)
        )
        rows.append(growth(f"{10 * few} {name} in a kernel against {few}", small, large, cache))
    for work, source in [
        ("500 kernels with a loop each", write("many.cu", repeat(HEAD + LOOP + "}\n", 500))),
        ("600 loops in a kernel", kernel("loops", LOOP, 600)),
    ]:
        rows.append(speed(work, [*ours, source], [*nvcc, source], cache))
    return rows


def measure_pytorch(tools: Compilers, arch: str, torch: Path | None, folder: Path) -> list[Row]:
    if not torch:
        return [Row("A PyTorch extension", "needs --torch", "", None)]
    source, cache = folder / "extension.cu", folder / "pytorch"
    source.write_text(EXTENSION)
    headers = [torch / "include", torch / "include/torch/csrc/api/include"]
    flags = [f"-arch={arch}", "-std=c++20", "--expt-relaxed-constexpr", str(source)]
    flags += [f"-I{path}" for path in [*headers, sysconfig.get_path("include")]]
    nvcc, first = to_ptx(tools.nvcc + flags), to_ptx(tools.cuda2ir + flags, cache)
    source.write_text(EXTENSION.replace("* 2", "* 3"))
    edited = to_ptx(tools.cuda2ir + flags, cache)
    rows = []
    for work, ours, target in [("empty cache", first, 1), ("after an edit", edited, TARGET_EDITED)]:
        failure, ratio = nvcc.failure or ours.failure, nvcc.cpu / ours.cpu
        measured = failure or f"{ours.cpu:.2f} s, {ratio:.1f} times nvcc's speed"
        met = not failure and ratio >= target
        rows.append(Row(f"A PyTorch extension, {work}", measured, f"{target:g}", met))
    return rows
