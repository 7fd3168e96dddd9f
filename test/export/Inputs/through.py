#!/usr/bin/env python3
"""Compile a CUDA file as a consumer of our IR would: cuda2ir --for, and then llc or libNVVM.

The output is PTX, or a cubin if its name ends so. Other options go to cuda2ir.
$LIBNVVM names that library, if the loader does not find it.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

# Every supported LLVM can compile for this, and ptxas takes its PTX for later GPUs.
OLDEST_LLVM_ARCHITECTURE = "sm_80"


def output_of(*command, text: str = "") -> str:
    done = subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(f"error: {command[0]} ended with status {done.returncode}")
    return done.stdout


def ptx_through(consumer: str, architecture: str, options: list[str]) -> str:
    translate = ["cuda2ir", f"--for={consumer}", *options]
    if consumer == "libnvvm":
        ir = output_of(*translate, f"-arch={architecture}")
        library = os.environ.get("LIBNVVM", "libnvvm.so")
        nvvm = [sys.executable, Path(__file__).with_name("nvvm.py"), library, "/dev/stdin"]
        return output_of(*nvvm, f"-arch={architecture.replace('sm', 'compute')}", text=ir)
    ir = output_of(*translate, f"-arch={OLDEST_LLVM_ARCHITECTURE}")
    flags = ir.partition("\n")[0].partition(": llc ")[2].split()
    return output_of(consumer.replace("llvm", "llc"), *flags, text=ir)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("consumer", help="libnvvm or llvm-N")
    parser.add_argument("-arch", required=True, metavar="sm_XX")
    parser.add_argument("-o", type=Path, required=True, metavar="FILE")
    args, options = parser.parse_known_args()
    ptx = args.o.with_suffix(".ptx")
    ptx.write_text(ptx_through(args.consumer, args.arch, options))
    if args.o != ptx:
        output_of("ptxas", f"-arch={args.arch}", ptx, "-o", args.o)


if __name__ == "__main__":
    main()
