"""Calls the functions of triton_ops.cu, whose generated module is `ops`, from Triton kernels."""

import ops
import torch
import triton
import triton.language as tl

N = tl.constexpr(128)


@triton.jit
def unary(x, out, function: tl.constexpr):
    i = tl.arange(0, N)
    v = tl.load(x + i)
    if function == "smooth":
        v = ops.smooth(v, v)
    elif function == "halve":
        v = ops.halve(v)
    elif function == "twice":
        v = ops.twice(v)
    elif function == "steps":
        v = ops.steps(v)
    else:
        v = ops.pairSum(x + i // 2 * 2)
    tl.store(out + i, v)


def call(function, x):
    out = torch.empty_like(x)
    unary[(1,)](x, out, function, extern_libs=ops.extern_libs)
    return out


def steps(n):
    return 0 if n <= 1 else 1 + steps(3 * n + 1 if n % 2 else n // 2)


torch.manual_seed(0)
x = torch.randn(N.value, device="cuda")
for values in (x, x.double()):
    torch.testing.assert_close(call("smooth", values), values * values + values.sin())
assert torch.equal(call("twice", x.half()), 2 * x.half())
# Triton's own mode flushes denormals, and ours does not.
assert torch.equal(call("halve", x * 1e-40), x * 1e-40 * 0.5)
numbers = torch.arange(N.value, dtype=torch.int32, device="cuda")
assert call("steps", numbers).tolist() == [steps(n) for n in range(N.value)]
assert torch.equal(call("pairSum", x), x.view(-1, 2).sum(1).repeat_interleave(2))
print("Triton gives the right values")
