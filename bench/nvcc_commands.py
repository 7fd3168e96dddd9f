"""The nvcc commands of a compilation database, for the scripts that run each of them twice."""

import argparse
import json
import shlex
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Command:
    file: str
    folder: str
    words: list[str]

    def writing(self, output: Path) -> list[str]:
        words = self.words
        if "-o" in words:
            at = words.index("-o")
            words = words[:at] + words[at + 2 :]
        return [*words, "-o", str(output)]


def from_arguments(description: str | None) -> list[Command]:
    """The commands that the script's own command line asks for."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("database", type=Path, help="a compile_commands.json")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth file")
    options = parser.parse_args()
    commands = [
        Command(e["file"], e["directory"], e.get("arguments") or shlex.split(e["command"]))
        for e in json.loads(options.database.read_text())
    ]
    commands = [each for each in commands if Path(each.words[0]).name == "nvcc"]
    return sorted(commands, key=lambda each: each.file)[:: options.every]
