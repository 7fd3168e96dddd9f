"""Runs a command whose standard output nobody reads any more."""

import os
import subprocess
import sys

reader, writer = os.pipe()
os.close(reader)
done = subprocess.run(sys.argv[1:], stdout=writer, stderr=subprocess.PIPE, text=True)
assert done.returncode == 1 and "standard output" in done.stderr, done
