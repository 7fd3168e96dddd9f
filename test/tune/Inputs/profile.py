"""Writes a profile by hand: profile.py SOURCE SYMBOL SETTINGS [FLAG...].

In SETTINGS, a semicolon ends a line. The hash comes from cuda2ir's own warning.
"""

import re
import subprocess
import sys
import tempfile

source, symbol, settings, *flags = sys.argv[1:]
text = f"""version = 1
[[kernel]]
name = "{symbol}"
symbol = "{symbol}"
code = "unknown"
architecture = "sm_90"
gpu = "Mock GPU"
""" + settings.replace(";", "\n")
with tempfile.NamedTemporaryFile("w") as draft:
    draft.write(text)
    draft.flush()
    command = ["cuda2ir", "-arch=sm_90", source, f"--profile={draft.name}", *flags]
    said = subprocess.run(command, capture_output=True, text=True).stderr
code = re.search(r"is now (\w+)", said)
if not code:
    sys.exit(said)
print(text.replace("unknown", code[1], 1))
