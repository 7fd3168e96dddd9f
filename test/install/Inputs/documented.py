"""Every option in a command's --help is in its part of the man page, and is completed."""

import re
import subprocess
import sys


def ask(*words):
    return subprocess.check_output(["cuda2ir", *words], text=True)


page = ask("--man-page").replace("\\-", "-")
subcommands = ask("--complete", "").split()
assert subcommands == sorted(re.findall(r"^  ([a-z]+)  +[A-Z]", ask("--help"), re.M)), subcommands
for command in [[], *([name] for name in subcommands)]:
    heading = f".SS cuda2ir {command[0]}\n" if command else ".SH OPTIONS\n"
    part = page.split(heading)[1].split("\n.S")[0]
    offered = ask("--complete", *command, "-").split()
    options = re.findall(r"^ {2,10}(?:-\w, *)?(--?[a-z][-a-z]*)", ask(*command, "--help"), re.M)
    assert "--format" in options, options
    for option in set(options) - {"--help", "--version"}:
        if f"\\fB{option}\\fR" not in part or option not in offered:
            sys.exit(f"{command}: {option} is missing")
