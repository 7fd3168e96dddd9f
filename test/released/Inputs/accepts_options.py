"""accepts_options.py LIST: succeeds if cuda2ir accepts each `COMMAND OPTION` line of LIST.

Each option is followed by one that does not exist. cuda2ir refuses the first that it does
not know, so it names that last one only if it accepted the option and its value. This way
nothing is compiled, and no GPU is needed.
"""

import subprocess
import sys
from pathlib import Path

UNKNOWN = "--no-such-option"

# What to write for each option that cannot stand alone.
USES = {
    "--arg": "--arg n=1",
    "--atol": "--atol 0.5",
    "--baseline": "--baseline baseline.json",
    "--block": "--block 8,4,2",
    "--blocks": "--blocks 2",
    "--bundle": "--bundle job",
    "--cuda-path": "--cuda-path=toolkit",
    "--device": "--device=cpu",
    "--dialect": "--dialect=clang",
    "--disable": "--disable data-race",
    "--emit": "--emit=ptx",
    "--expect": "--expect v=@v.npy",
    "--format": "--format=json",
    "--grid": "--grid 4,2",
    "--instantiate": "--instantiate k<int>",
    "--ir": "--ir scale.ll",
    "--jobs": "--jobs 2",
    "--kernel": "--kernel scale",
    "--launch": "--launch launch.toml",
    "--launches": "--program app --launches 2",
    "--load-pass-plugin": "--load-pass-plugin plugin.so",
    "--memory-limit": "--program app --memory-limit 64",
    "--output-dir": "--output-dir out",
    "--passes": "--passes=verify",
    "--program": "--program app",
    "--ptx-version": "--ptx-version 8.0",
    "--reference": "--reference=O0",
    "--rtol": "--rtol 0.5",
    "--save": "--save out",
    "--seed": "--seed 1",
    "--shard": "--shard 1/2",
    "--shared-bytes": "--shared-bytes 64",
    "--stop-after": "--program app --stop-after 5",
    "--timeout": "--timeout 5",
    "--use": "--use_fast_math",  # The list cuts this name at its underscore.
    "--write-baseline": "--write-baseline new.json",
    "--write-launch": "--write-launch new.toml",
}


def refusal(command, option):
    """Returns what cuda2ir said if it did not accept the option, or else None."""
    words = ["cuda2ir"] if command == "translate" else ["cuda2ir", command]
    if option in ("--help", "--version"):
        done = subprocess.run([*words, option], capture_output=True, text=True)
        return None if done.returncode == 0 and done.stdout else done.stderr
    if command not in ("cache", "doctor"):
        words.append("scale.cu")
    words += [*USES.get(option, option).split(), UNKNOWN]
    done = subprocess.run(words, capture_output=True, text=True)
    return None if f"unknown flag '{UNKNOWN}'" in done.stderr else done.stderr


lines = Path(sys.argv[1]).read_text().splitlines()
refused = [f"{line}: {said}" for line in lines if (said := refusal(*line.split())) is not None]
sys.exit("\n".join(refused) or 0)
