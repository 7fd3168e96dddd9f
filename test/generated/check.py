#!/usr/bin/env python3
"""Compare -O3 with -O0 on the CPU for generated kernels: all must match, with no finding.

Options that this does not know go to `cuda2ir validate`.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

import generate
import overlaps


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("stem", type=Path, metavar="STEM", help="keeps STEM.cu and STEM.toml")
    parser.add_argument("--seeds", type=generate.parse_seeds, required=True, metavar="FIRST[-LAST]")
    parser.add_argument("--overlaps", action="store_true", help="only loops on overlapping buffers")
    parser.add_argument("--launched", action="store_true", help="with launches in host code")
    args, options = parser.parse_known_args()
    if args.overlaps:
        planned = overlaps.write(args.stem, args.seeds)
    else:
        planned = generate.write(args.stem, args.seeds, launched=args.launched)
    command = ["cuda2ir", "validate", f"{args.stem}.cu", "--launch", f"{args.stem}.toml"]
    command += ["-arch=sm_90", "--device=cpu", "--format=json", *options]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    runs = json.loads(done.stdout)["runs"] if done.stdout else []
    failed = [run for run in runs if run["verdict"] != "match" or run.get("findings")]
    for run in failed:
        print(f"{run['kernel']} ({run['label']}): {run['verdict']}: {run['message']}")
        for finding in run.get("findings", []):
            print(f"  line {finding['line']}: {finding['message']} [{finding['rule']}]")
    print(f"{len(runs) - len(failed)} of {planned} runs are clean")
    return 1 if done.returncode or failed or len(runs) != planned else 0


if __name__ == "__main__":
    sys.exit(main())
