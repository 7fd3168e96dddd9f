#!/usr/bin/env python3
"""Run generated kernels from cuda2ir and from nvcc on the GPU, with the host as the referee.

With --device=cpu, run them in cuda2ir's emulator and compare with the host.
The exit status is 0 if each kernel agrees or shows nvcc to be wrong, 1 if another does not,
and otherwise 3 if the time limit or a lost device left some out.
"""

import sys
import time
from collections import Counter
from concurrent.futures import as_completed

from generator import generate
from session import make_parser, open_session, parse_seeds
from sides import OutOfTime
from verdicts import Verdict
from worker import DriverError


def main() -> int:
    parser = make_parser(__doc__)
    parser.add_argument("--seeds", type=parse_seeds, required=True, metavar="FIRST[-LAST],...")
    parser.add_argument("--module-size", type=int, default=50, metavar="KERNELS")
    args, options = parser.parse_known_args()
    seeds, size, start = args.seeds, args.module_size, time.monotonic()
    counts = Counter()
    with open_session(args, options) as session:

        def judge(module: list[int]):
            try:
                session.sides.check_time()
                kernels = [generate(seed, args.undefined) for seed in module]
                pairs = zip(kernels, session.judge(kernels), strict=True)
            except OutOfTime:
                return 0, []
            except DriverError as error:
                print(error, file=sys.stderr)
                return 0, []
            return len(module), [pair for pair in pairs if pair[1].verdict != Verdict.AGREE]

        modules = [seeds[first : first + size] for first in range(0, len(seeds), size)]
        for future in as_completed([session.pool.submit(judge, module) for module in modules]):
            judged, failures = future.result()
            counts[Verdict.AGREE] += judged - len(failures)
            for kernel, result in failures:
                counts[result.verdict] += 1
                session.save(kernel, result)
                print(f"seed {kernel.seed}: {result.verdict.value}: {result.detail}", flush=True)
    print(f"{counts.total()} of {len(seeds)} kernels in {time.monotonic() - start:.0f} seconds")
    for verdict in Verdict:
        print(f"  {verdict.value}: {counts[verdict]}")
    if counts.total() > counts[Verdict.AGREE] + counts[Verdict.NVCC_IS_WRONG]:
        return 1
    return 0 if counts.total() == len(seeds) else 3


if __name__ == "__main__":
    sys.exit(main())
