"""untested_rules.py RULES.def TEST_FOLDER

Fails unless each rule appears as `[name]` in a FileCheck line that expects it.
"""

import re
import sys
from pathlib import Path

table, tests = map(Path, sys.argv[1:])
rules = set(re.findall(r'RULE\(\s*\w+,\s*"([^"]+)"', table.read_text()))
expects = re.compile(r"^\W*(?!RUN:)[A-Z][\w-]*(?<!-NOT):.*\[([a-z-]+)\]", re.MULTILINE)
expected = {
    name
    for path in tests.rglob("*")
    if path.suffix in (".cu", ".ll", ".test")
    for name in expects.findall(path.read_text(errors="replace"))
}
if not rules:
    sys.exit(f"{table} has no rules")
if rules - expected:
    sys.exit("\n".join(f"no test expects the rule {name}" for name in sorted(rules - expected)))
