"""How time and memory grow with the work, and the memory that a CUB file takes."""

from pathlib import Path

from translation_runs import Compilers, Row, Samples, run, to_ptx

TARGET_GROWTH = 12.0
KERNELS, FILES = 200, 20

KERNEL = """
__device__ float helper@(float x) { return expf(x) + @; }
__global__ void kernel@(const float *in, float *out, int n) {
  __shared__ float tile[128];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  tile[threadIdx.x] = i < n ? helper@(in[i]) : 0;
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 4; ++k)
    sum += tile[(threadIdx.x + k) % 128];
  if (i < n)
    out[i] = sum;
}
void launch@(const float *in, float *out, int n) {
  kernel@<<<(n + 127) / 128, 128>>>(in, out, n);
}
"""

CUB = """
#include <cub/cub.cuh>

void sortAndSum(void *scratch, size_t bytes, const int *in, int *sorted, int *sum, int n) {
  cub::DeviceRadixSort::SortKeys(scratch, bytes, in, sorted, n);
  cub::DeviceReduce::Sum(scratch, bytes, sorted, sum, n);
}
"""


def write_kernels(path: Path, numbers: range) -> str:
    path.write_text("".join(KERNEL.replace("@", str(number)) for number in numbers))
    return str(path)


def growth(work: str, small: list[str], large: list[str], cache: Path) -> Row:
    run(small, cache)
    few, many = Samples(), Samples()
    for _ in range(3):
        few.runs.append(run(small, cache))
        many.runs.append(run(large, cache))
    time, memory = many.cpu / few.cpu, many.megabytes / few.megabytes
    failure = few.failure or many.failure
    return Row(
        work,
        failure or f"{time:.1f} times the time, {memory:.1f} times the memory",
        f"at most {TARGET_GROWTH:g}",
        not failure and max(time, memory) <= TARGET_GROWTH,
    )


def measure_scaling(tools: Compilers, flags: list[str], folder: Path) -> list[Row]:
    ours = [*tools.cuda2ir, *flags, "-j1", f"--output-dir={folder / 'out'}"]
    few, many = (write_kernels(folder / f"k{n}.cu", range(n)) for n in (KERNELS, 10 * KERNELS))
    files = [write_kernels(folder / f"f{n}.cu", range(n, n + 1)) for n in range(10 * FILES)]
    cache = folder / "cache"
    rows = [
        growth(f"{10 * KERNELS} kernels against {KERNELS}", [*ours, few], [*ours, many], cache),
        growth(f"{10 * FILES} files against {FILES}", ours + files[:FILES], ours + files, cache),
    ]
    # A translation that loses kernels would scale well.
    made = sum(path.read_text().count(".entry ") for path in folder.glob("out/*.ptx"))
    if made != (wanted := 11 * KERNELS + 10 * FILES):
        rows.append(Row("Kernels in those translations", str(made), str(wanted), False))
    return rows


def measure_memory(tools: Compilers, flags: list[str], folder: Path) -> Row:
    source = folder / "cub.cu"
    source.write_text(CUB)
    nvcc = to_ptx([*tools.nvcc, *flags, str(source)])
    empty, warm = (to_ptx([*tools.cuda2ir, *flags, str(source)], folder / "cub") for _ in range(2))
    failure = nvcc.failure or empty.failure or warm.failure
    return Row(
        "Peak memory for a CUB file",
        failure or f"{empty.megabytes:.0f} MB with an empty cache, then {warm.megabytes:.0f} MB",
        f"under nvcc's {nvcc.megabytes:.0f} MB",
        not failure and max(empty.megabytes, warm.megabytes) < nvcc.megabytes,
    )
