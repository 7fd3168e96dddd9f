"""Lists a PTX file's variables, and its kernels with the numbers from 1000 up that they hold."""

import re
import sys

ptx = re.sub(r"//.*", "", sys.stdin.read())
ptx = re.sub(r"\.entry [^;{]*;", "", ptx)  # Declarations.
lines = [
    f"{name} variable"
    for name in re.findall(
        r"^[.\w ]*\.(?:global|const) .*? ([\w$]+)(?:\[\d+\])?(?: =.*)?;", ptx, re.M
    )
]
for kernel in ptx.split(".entry ")[1:]:
    name, body = kernel.split("\n}")[0].split("(", 1)
    lines.append(" ".join([name, *re.findall(r", (1\d\d\d);", body)]))
print("\n".join(sorted(lines)))
