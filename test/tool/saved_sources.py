"""Sources as people save them give the IR of clean ones."""

import subprocess
import sys
from pathlib import Path

HEADER = "__global__ void far(int *p) { *p = 1; } // cafe\n"
SOURCE = r"""#include "far.h"
#define TWO \
  2
// cafe
__global__ void near(int *p) { asm("mov.u32 %0, \
3;" : "=r"(p[TWO])); }
void go(int *p, int n) { near<<<n +
  1, 32>>>(p); }
"""
SAVERS = {
    "bom": lambda text: b"\xef\xbb\xbf" + text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "latin-1": lambda text: text.replace("cafe", "caf\xe9").encode("latin-1"),
    "no last newline": lambda text: text.rstrip().encode(),
    "données à 部": str.encode,
}


def translate(name, source, header, *words, stdin=None):
    folder = Path(sys.argv[1], name)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "k.cu").write_bytes(source)
    (folder / "k.cuh").write_bytes(source)
    (folder / "far.h").write_bytes(header)
    command = ["cuda2ir", "-arch=sm_90", "-Werror", *(words or ["k.cu"])]
    return subprocess.run(command, cwd=folder, input=stdin, capture_output=True)


clean = translate("clean", SOURCE.encode(), HEADER.encode()).stdout
assert clean.count(b"\ndefine ") == 2
for name, save in SAVERS.items():
    assert translate(name, save(SOURCE), save(HEADER)).stdout == clean, name
    whole = str(Path(sys.argv[1], name, "k.cu").resolve())
    ptx = translate(name, save(SOURCE), save(HEADER), whole, "--emit=ptx").stdout
    assert ptx.count(b".entry") == 2, name
    assert (
        translate(name, save(SOURCE), save(HEADER), "-", stdin=save(SOURCE)).stdout.replace(
            b"<stdin>", b"k.cu"
        )
        == clean
    ), name
    assert (
        translate(name, b"", b"", "-", stdin=save(clean.decode())).stdout.count(b"\ndefine ") == 2
    ), name
header = translate("cuh", SOURCE.encode(), HEADER.encode(), "k.cuh").stdout
assert header.replace(b"k.cuh", b"k.cu") == clean

for encoding in "utf-16-le", "utf-16-be":
    marked = ("\ufeff" + SOURCE).encode(encoding)
    for source, far in (marked, b""), (SOURCE.encode(encoding), b""), (SOURCE.encode(), marked):
        done = translate(encoding, source, far)
        assert done.stdout == clean or (done.returncode == 1 and b"UTF-16" in done.stderr), done
