#!/usr/bin/env python3
"""Run kernels for the emulator's larger instructions, and check the buffers that they leave.

The inputs make every result exact. The CPU's buffers must equal those of plain loops, with
no finding. With --gpu they must also equal the GPU's. Every kernel gets a line.
"""

import argparse
import ast
import importlib
import json
import struct
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

GROUPS = ["mma", "wmma", "copies", "blocks", "textures"]
CODES = {"f4": "f", "f2": "e", "i4": "i", "u4": "I", "i2": "h", "u1": "B"}


def save(file, buffer):
    count = len(buffer.values)
    order = "|" if buffer.dtype == "u1" else "<"
    header = str({"descr": order + buffer.dtype, "fortran_order": False, "shape": (count,)})
    data = struct.pack(f"<{count}{CODES[buffer.dtype]}", *buffer.values)
    file.write_bytes(b"\x93NUMPY\1\0\x76\0" + f"{header:117}\n".encode() + data)


def load(file):
    header, data = file.read_bytes()[10:].split(b"\n", 1)
    code = CODES[ast.literal_eval(header.decode())["descr"][1:]]
    return [value for (value,) in struct.iter_unpack("<" + code, data)]


def write_launches(cases, folder):
    lines = ["version = 1"]
    for index, case in enumerate(cases):
        lines += ["[[run]]", f'kernel = "{case.kernel}"']
        lines += [f"{key} = {json.dumps(value)}" for key, value in case.launch.items()]
        lines.append("[run.args]")
        for name, buffer in case.inputs.items():
            save(folder / f"{index}-{name}.npy", buffer)
            lines.append(f'{name} = "{buffer.texture}@{index}-{name}.npy"')
        for name, values in case.outputs.items():
            lines.append(f'{name} = "[{len(values)}]:zeros"')
        lines += [f'{name} = "[{size}]:zeros"' for name, size in case.unspecified.items()]
    (folder / "launch.toml").write_text("\n".join(lines) + "\n")


def validate(folder, device, count):
    command = ["cuda2ir", "validate", "-arch=sm_90", folder / "kernels.cu", f"--device={device}"]
    command += ["--launch", folder / "launch.toml", "--save", folder / device, "--format=json"]
    done = subprocess.run(command, capture_output=True, text=True)
    runs = json.loads(done.stdout or "{}").get("runs", [])
    if len(runs) == count:
        return runs
    return [{"verdict": "not run", "message": done.stdout + done.stderr, "findings": []}] * count


def differences(name, cpu, other, whose):
    wrong = [i for i, (one, two) in enumerate(zip(cpu, other, strict=True)) if one != two]
    if not wrong:
        return []
    shown = slice(wrong[0] // 32 * 32, wrong[0] // 32 * 32 + 128)
    return [
        f"'{name}' differs from {whose} in {len(wrong)} of {len(cpu)}, at {wrong[:32]}",
        f"from {shown.start}, the CPU: {cpu[shown]}",
        f"from {shown.start}, {whose}: {other[shown]}",
    ]


def judge(case, index, folder, reports):
    problems, saved = [], {}
    for device, runs in reports.items():
        run = runs[index]
        if run["verdict"] != "match":
            problems.append(f"{device}: {run['verdict']}: {run['message']}")
        problems += [f"{device}: {finding}" for finding in run["findings"]]
        for file in (folder / device / str(index + 1)).glob("*.npy"):
            saved[device, file.stem] = load(file)
    for name in [*case.outputs, *case.unspecified]:
        if any((device, name) not in saved for device in reports):
            problems.append(f"'{name}' was not saved")
            continue
        if name in case.outputs:
            problems += differences(name, saved["cpu", name], case.outputs[name], "the loops")
        if "gpu" in reports:
            problems += differences(name, saved["cpu", name], saved["gpu", name], "the GPU")
    return problems


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("groups", nargs="*", default=GROUPS, metavar="GROUP")
    parser.add_argument("--gpu", action="store_true")
    args = parser.parse_args()
    # Each launch on a GPU loads its whole module, so several small ones are quicker there.
    parts = []
    for group in args.groups:
        header, cases = importlib.import_module(group).cases()
        count = -(-len(cases) // 10) if args.gpu else 1
        for part in range(count):
            folder = args.folder.resolve() / f"{group}{part}"
            folder.mkdir(parents=True)
            chosen = cases[part::count]
            sources = dict.fromkeys(case.source for case in chosen)
            (folder / "kernels.cu").write_text(header + "".join(sources))
            write_launches(chosen, folder)
            parts.append((folder, chosen))

    failed = 0
    with ThreadPoolExecutor(16 if args.gpu else 1) as pool:
        devices = ["gpu", "cpu"] if args.gpu else ["cpu"]
        jobs = {
            (folder, device): pool.submit(validate, folder, device, len(cases))
            for device in devices
            for folder, cases in parts
        }
        for folder, cases in parts:
            reports = {device: jobs[folder, device].result() for device in devices}
            for index, case in enumerate(cases):
                problems = judge(case, index, folder, reports)
                failed += bool(problems)
                print("FAIL" if problems else "ok", case.kernel, case.label)
                print("".join(f"    {line}\n" for line in problems), end="")
    print(f"{sum(len(cases) for _, cases in parts)} runs, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
