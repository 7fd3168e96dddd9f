"""Stops cuda2ir, or one of its workers, in the middle of its work, and looks at what is left."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

os.chdir(sys.argv[1])


def start(*words, **options):
    return subprocess.Popen(
        ["cuda2ir", *words, "-arch=sm_90"],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **options,
    )


def living(parent):
    """Its processes, by the session that it leads."""
    found = []
    for status in Path("/proc").glob("[0-9]*/stat"):
        try:
            state, _, _, session = status.read_text().rpartition(")")[2].split()[:4]
        except (OSError, ValueError):
            continue
        if int(session) == parent.pid and state != "Z":
            found.append(int(status.parent.name))
    return found


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


# Nobody writes to the pipe, so its worker waits until it is killed, as for lack of memory.
os.mkfifo("waits.cu")
parent = start("waits.cu", "plain.cu", "-j2", "--output-dir=killed")
wait_until(lambda: Path("killed/plain.sm_90.ll").exists() and len(living(parent)) == 2)
os.kill(next(pid for pid in living(parent) if pid != parent.pid), signal.SIGKILL)
assert "waits.cu: error: the worker was killed" in parent.communicate()[0]
assert parent.returncode == 3

# A toolkit whose ptxas never ends keeps the workers where they have files of their own.
report = subprocess.run(["cuda2ir", "doctor", "--format=json"], capture_output=True).stdout
ptxas = next(c["detail"] for c in json.loads(report)["components"] if c["name"] == "ptxas")
Path("toolkit/bin").mkdir(parents=True)
for part in Path(ptxas).parents[1].iterdir():
    if part.name != "bin":
        Path("toolkit", part.name).symlink_to(part)
Path("toolkit/bin/ptxas").write_text("#!/bin/sh\n: > started\nexec sleep 300\n")
Path("toolkit/bin/ptxas").chmod(0o755)
for name in ["a.ll", "b.ll"]:
    Path(name).write_text("define ptx_kernel void @k() { ret void }\n")
scratch = Path("scratch").resolve()
scratch.mkdir()

for stop, how in [(os.killpg, signal.SIGINT), (os.kill, signal.SIGKILL)]:
    words = ["a.ll", "b.ll", "-j2", "-cubin", "--cuda-path=toolkit", "--output-dir=stopped"]
    parent = start(*words, env={**os.environ, "TMPDIR": str(scratch)})
    wait_until(lambda: len(list(scratch.glob("*/started"))) == 2)
    assert len(living(parent)) == 5
    stop(parent.pid, how)
    assert parent.wait() == -how
    wait_until(lambda parent=parent: not living(parent))
    assert not list(scratch.iterdir()) and not list(Path().glob("stopped/*"))

# nvcc has temporary files and programs of its own, which a signal to us alone must also end.
Path("toolkit/bin/nvcc").write_text('#!/bin/sh\n: > "$TMPDIR/tmpxft"\nsleep 300 &\nwait\n')
Path("toolkit/bin/nvcc").chmod(0o755)
for stop, how in [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)]:
    words = ["validate", "plain.cu", "--cuda-path=toolkit", "--bundle=job"]
    parent = start(*words, env={**os.environ, "TMPDIR": str(scratch)})
    wait_until(lambda parent=parent: list(scratch.rglob("tmpxft")) and len(living(parent)) == 3)
    stop(parent.pid, how)
    assert parent.wait() == -how
    wait_until(lambda parent=parent: not living(parent))
    assert not list(scratch.iterdir()) and not Path("job").exists()
