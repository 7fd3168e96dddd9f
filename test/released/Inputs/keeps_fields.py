"""keeps_fields.py OLD NEW: succeeds if each field of the JSON file OLD is in NEW, with its type.

NEW may have more fields. Values may differ, except for the document's format and version.
"""

import json
import sys
from pathlib import Path


def fields(value, path=""):
    """Yields the path and the type of the value and of all that is in it."""
    yield path, "number" if type(value) in (int, float) else type(value).__name__
    if isinstance(value, dict):
        for key, member in value.items():
            yield from fields(member, f"{path}.{key}")
    elif isinstance(value, list):
        for element in value:
            yield from fields(element, f"{path}[]")


old, new = (json.loads(Path(file).read_text()) for file in sys.argv[1:])
lost = [f"lost {path} ({kind})" for path, kind in sorted(set(fields(old)) - set(fields(new)))]
changed = [f"changed .{key}" for key in ("format", "version") if old.get(key) != new.get(key)]
sys.exit("\n".join(lost + changed) or 0)
