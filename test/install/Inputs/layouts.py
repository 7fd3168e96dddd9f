"""layouts.py DIR: lay out the toolkit that cuda2ir finds, in links, as each installer would."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

doctor = json.loads(subprocess.check_output(["cuda2ir", "doctor", "--format=json"]))
found = {part["name"]: part["detail"] for part in doctor["components"]}
root, version = found["CUDA Toolkit"].rstrip(")").rsplit(" (CUDA ", 1)
root, cccl = Path(root), Path(found["CCCL"])
folders = [root / "include", *root.glob("targets/*/include"), root / "../cuda_runtime/include"]
runtime = next(folder for folder in folders if (folder / "cuda_runtime.h").exists())
crt = next(folder / "crt" for folder in folders if (folder / "crt").exists())
CCCL = ["cub", "cuda", "nv", "thrust"]


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def lay_out(home, headers, compiler_headers, library_headers):
    for entry in runtime.iterdir():
        if entry.name not in ["cccl", "crt", *CCCL]:
            link(headers / entry.name, entry)
    for entry in crt.iterdir():
        link(compiler_headers / "crt" / entry.name, entry)
    for name in CCCL:
        link(library_headers / name, cccl / name)
    link(home / "nvvm/libdevice/libdevice.10.bc", found["libdevice"])
    # No link, which would lead the search on PATH to the real toolkit.
    write(home / "bin/ptxas", f'#!/bin/sh\nexec {shlex.quote(found["ptxas"])} "$@"\n')
    (home / "bin/ptxas").chmod(0o755)


out = Path(sys.argv[1])

home = out / "installer"
headers = home / "targets/x86_64-linux/include"
lay_out(home, headers, headers, headers / "cccl")
link(home / "include", "targets/x86_64-linux/include")
versions = {"cuda": {"version": f"{version}.1"}, "cuda_nvcc": {"version": f"{version}.71"}}
write(home / "version.json", json.dumps(versions))

home = out / "conda"
headers = home / "targets/x86_64-linux/include"
lay_out(home, headers, headers, headers)
link(home / "targets/x86_64-linux/nvvm", "../../nvvm")
write(home / "include/zlib.h")
write(home / f"conda-meta/cuda-nvcc-tools-{version}.72-0.json")

site = out / "wheels12/lib/python3.11/site-packages"
parts = [site / "nvidia" / name / "include" for name in ["cuda_runtime", "cuda_nvcc", "cuda_cccl"]]
lay_out(site / "nvidia/cuda_nvcc", *parts)
write(site / f"nvidia_cuda_nvcc_cu12-{version}.73.dist-info/RECORD")
# CUDA 12 defines a macro that 13 does not.
defines = parts[1] / "crt/host_defines.h"
defines.unlink()
macro = "#undef __noinline__\n#define __noinline__ __attribute__((noinline))\n"
write(defines, f'#pragma once\n#include "{crt / defines.name}"\n{macro}')

site = out / "wheels13/lib/python3.11/site-packages"
headers = site / "nvidia/cu13/include"
lay_out(site / "nvidia/cu13", headers, headers, headers / "cccl")
write(site / f"nvidia_cuda_nvcc-{version}.74.dist-info/RECORD")
# CUDA 13.5 adds to std there.
math = headers / "crt/math_functions.hpp"
math.unlink()
more = f'#include "{crt / math.name}"\nnamespace std {{ using ::copysign; }}\n'
write(math, f"#ifndef __MATH_FUNCTIONS_HPP__\n{more}#endif\n")

# What PyTorch installs: the runtime without the compiler.
link(out / "runtime-only/lib/python3.11/site-packages/nvidia/cuda_runtime/include", runtime)
