#!/usr/bin/env python3
"""Shrink kernels that compare.py reported, keeping their verdicts, as FOLDER/kSEED.reduced.cu.

Give the options that head the saved kernel. At the time limit, the smallest so far stays.
The exit status is 0 if each kernel was reduced, 1 if one agrees, and otherwise 3 at the limit.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from generator import generate
from reducer import shrink
from session import Session, make_parser, open_session, parse_seeds
from sides import OutOfTime
from tree import Kernel, Node
from verdicts import Result, Verdict

MODULE_SIZE = 24


def reduce(session: Session, seed: int, modules: int) -> int:
    """Tries that many modules of candidates at once. Returns the exit status."""
    kernel = generate(seed, session.args.undefined)
    results: dict[str, Result] = {}

    def judge(trees: list[Node]) -> list[Result]:
        kernels = [Kernel(f"k{i}", seed, tree) for i, tree in enumerate(trees)]
        parts = [kernels[i : i + MODULE_SIZE] for i in range(0, len(kernels), MODULE_SIZE)]
        found = [result for part in session.pool.map(session.judge, parts) for result in part]
        results.update(zip((tree.render() for tree in trees), found, strict=True))
        return found

    def still_fail(trees: list[Node]) -> list[bool]:
        return [result.verdict == original.verdict for result in judge(trees)]

    path, status = None, 0
    try:
        (original,) = judge([kernel.tree])
        if original.verdict == Verdict.AGREE:
            print(f"seed {seed}: agrees, so there is nothing to reduce")
            return 1
        path = session.save(kernel, original, ".reduced.cu")
        for tree in shrink(kernel.tree, still_fail, modules * MODULE_SIZE):
            session.save(replace(kernel, tree=tree), results[tree.render()], ".reduced.cu")
    except OutOfTime:
        status = 3
    progress = "stopped at the time limit" if status else "reduced"
    print(f"seed {seed}: {progress}\n{path.read_text() if path else ''}", flush=True)
    return status


def main() -> int:
    parser = make_parser(__doc__)
    parser.add_argument("--seeds", type=parse_seeds, required=True, metavar="FIRST[-LAST],...")
    args, options = parser.parse_known_args()
    modules = max(1, min(4, args.jobs // len(args.seeds)))
    with ThreadPoolExecutor(args.jobs) as drivers, open_session(args, options) as session:
        statuses = set(drivers.map(lambda seed: reduce(session, seed, modules), args.seeds))
    return 1 if 1 in statuses else max(statuses)


if __name__ == "__main__":
    sys.exit(main())
