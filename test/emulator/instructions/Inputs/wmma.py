"""The fragments of mma.h. `held` shows how they lie in the registers, which only a GPU knows."""

from case import Buffer, Case, flat, matrix, pack, product, transposed

HEADER = """#include <cuda_bf16.h>
#include <mma.h>
using namespace nvcuda::wmma;
template <class Fragment> __device__ void show(const Fragment &f, unsigned *held) {
  memcpy(held + threadIdx.x * 8, &f, sizeof f);
}
"""
NARROW = "nvcuda::wmma::experimental::precision::"
# The type of a fragment, and of its memory.
TYPES = {
    "f16": ("half", "half"),
    "bf16": ("nv_bfloat16", "nv_bfloat16"),
    "tf32": ("nvcuda::wmma::precision::tf32", "float"),
    "f32": ("float", "float"),
    "f64": ("double", "double"),
    "s32": ("int", "int"),
    "s8": ("signed char", "signed char"),
    "u8": ("unsigned char", "unsigned char"),
    "s4": (NARROW + "s4", "void"),
    "b1": (NARROW + "b1", "void"),
}
# The shape, the types of A and of C, and the layouts of A, B, C and D.
FORMS = [
    (16, 16, 16, "f16", "f32", "row col row row"),
    (16, 16, 16, "f16", "f16", "col row col col"),
    (32, 8, 16, "f16", "f32", "row row row col"),
    (8, 32, 16, "f16", "f32", "col col row row"),
    (8, 32, 16, "f16", "f16", "row col col row"),
    (16, 16, 16, "bf16", "f32", "row row col row"),
    (32, 8, 16, "bf16", "f32", "col col row row"),
    (16, 16, 8, "tf32", "f32", "row row row row"),
    (8, 8, 4, "f64", "f64", "row col row col"),
    (16, 16, 16, "s8", "s32", "row col row row"),
    (32, 8, 16, "u8", "s32", "col row row row"),
    (8, 32, 16, "s8", "s32", "row col row col"),
    (8, 8, 32, "s4", "s32", "row col row row"),
    (8, 8, 128, "b1", "s32", "row col row row"),
]
STRIDE = 128


def stored(kind, values, layout):
    values = values if layout == "row" else transposed(values)
    return pack(kind, flat(line + [0] * (STRIDE - len(line)) for line in values))


def multiply(m, n, k, kind, sum_kind, layouts):
    la, lb, lc, ld = layouts.split()
    name, shape = f"wmma_m{m}n{n}k{k}_{kind}_{sum_kind}", f"{m}, {n}, {k}"
    (element, memory), total = TYPES[kind], TYPES[sum_kind][0]
    source = f"""__global__ void {name}(unsigned *a, unsigned *b, unsigned *c, unsigned *d,
                       unsigned *held) {{
  fragment<matrix_a, {shape}, {element}, {la}_major> x;
  fragment<matrix_b, {shape}, {element}, {lb}_major> y;
  fragment<accumulator, {shape}, {total}> z;
  load_matrix_sync(x, ({memory} *)a, {STRIDE});
  load_matrix_sync(y, ({memory} *)b, {STRIDE});
  load_matrix_sync(z, ({total} *)c, {STRIDE}, mem_{lc}_major);
  {"bmma_sync" if kind == "b1" else "mma_sync"}(z, x, y, z);
  store_matrix_sync(({total} *)d, z, {STRIDE}, mem_{ld}_major);
  show(x, held);
  show(y, held + 256);
  show(z, held + 512);
}}
"""
    a, b, c = matrix(kind, m, k), matrix(kind, k, n), matrix(sum_kind, m, n)
    inputs = {"a": stored(kind, a, la), "b": stored(kind, b, lb), "c": stored(sum_kind, c, lc)}
    inputs = {name: Buffer("u4", values) for name, values in inputs.items()}
    result = stored(sum_kind, product(a, b, c, kind == "b1"), ld)
    return Case(name, inputs, {"d": result}, source=source, unspecified={"held": 768})


def cases():
    return HEADER, [multiply(*form) for form in FORMS]
