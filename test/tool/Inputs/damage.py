"""Changes a byte here and there in a bitcode file. Each copy is translated or refused."""

import random
import subprocess
import sys
from pathlib import Path

sound = Path(sys.argv[1]).read_bytes()
chance = random.Random(1)
names = [f"damaged{n}.bc" for n in range(int(sys.argv[2]) if sys.argv[2:] else 60)]
for name in names:
    damaged = bytearray(sound)
    damaged[chance.randrange(4, len(sound))] = chance.randrange(256)
    Path(name).write_bytes(damaged)
done = subprocess.run(["cuda2ir", *names, "-O0", "--output-dir=damaged"], capture_output=True)
assert done.returncode == 1, done.stderr.decode(errors="replace")
