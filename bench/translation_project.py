"""Translation time over the files of a compilation database."""

import json
import re
import shlex
import shutil
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean, median

from translation_runs import Compilers, Row, Run, to_ptx

TARGET_FIRST, TARGET_EDITED, TARGET_ALONE = 1.5, 5.0, 1.6
NVCC, CLANG, FIRST, EDITED, ALONE = "nvcc", "clang++", "first", "edited", "alone"
UNCACHED, UNCACHED_EDITED = "no cache", "no cache, edited"


@dataclass
class Entry:
    source: Path  # Our copy.
    directory: Path
    flags: list[str]
    runs: dict[str, Run] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return f"{self.source.parent.name}/{self.source.name}"

    def ratio(self, slower: str, faster: str) -> float:
        return self.runs[slower].cpu / self.runs[faster].cpu

    def time(self, command: list[str], cache: Path | None = None) -> Run:
        return to_ptx([*command, str(self.source)], cache, self.directory)

    def clang_flags(self) -> list[str]:
        kept = []
        for before, word in zip(["", *self.flags], self.flags, strict=False):
            if re.match(r"-(I|D|U|std=|isystem|include)", word):
                kept.append(word.replace("-isystem=", "-isystem"))
            elif before in ("-I", "-D", "-U", "-isystem", "-include"):
                kept.append(word)
        numbers = re.findall(r"\b(?:sm|compute)_(\d+[af]?)", " ".join(self.flags))
        return kept + [f"--cuda-gpu-arch=sm_{number}" for number in numbers[:1]]


def copy_among_links(source: Path, tree: Path) -> Path:
    """A copy under `tree`, from which every relative `#include` finds what it found before."""
    for folder in reversed(source.parents):
        mirror = tree / folder.relative_to("/")
        if mirror.is_symlink():
            mirror.unlink()
        if not mirror.exists():
            mirror.mkdir()
            for neighbour in folder.iterdir():
                (mirror / neighbour.name).symlink_to(neighbour)
    copy = tree / source.relative_to("/")
    copy.unlink()
    shutil.copy2(source, copy)
    copy.chmod(0o600)
    return copy


def read_database(path: Path, every: int, tree: Path) -> list[Entry]:
    path = path / "compile_commands.json" if path.is_dir() else path
    listed = [each for each in json.loads(path.read_text()) if each["file"].endswith(".cu")]
    entries: dict[Path, Entry] = {}
    for each in listed[::every]:
        directory = (path.parent / each["directory"]).resolve()
        source = (directory / each["file"]).resolve()
        words = iter((each.get("arguments") or shlex.split(each["command"]))[1:])
        flags = []
        for word in words:
            if word in ("-o", "-MF", "-MT", "-x"):
                next(words, None)
            elif word not in ("-c", "-MD", "-MMD") and (directory / word).resolve() != source:
                flags.append(word)
        entries[source] = Entry(copy_among_links(source, tree), directory, flags)
    return list(entries.values())


class Project:
    def __init__(self, tools: Compilers, entries: list[Entry], jobs: int, cache: Path) -> None:
        self.tools, self.entries, self.jobs, self.cache = tools, entries, jobs, cache

    def each(self, what: str, measure: Callable[[Entry], None]) -> None:
        print(f"{what}: {len(self.entries)} files", file=sys.stderr)
        with ThreadPoolExecutor(self.jobs) as pool:
            list(pool.map(measure, self.entries))

    def ours(self, entry: Entry, *more: str, cache: Path | None = None) -> Run:
        return entry.time([*self.tools.cuda2ir, *entry.flags, *more], cache)

    def first_pass(self, entry: Entry) -> None:
        entry.runs[UNCACHED] = self.ours(entry, "--no-cache")
        entry.runs[NVCC] = entry.time([*self.tools.nvcc, *entry.flags])
        entry.runs[FIRST] = self.ours(entry, cache=self.cache)

    def alone(self, entry: Entry) -> None:
        entry.runs[CLANG] = entry.time([*self.tools.clang, *entry.clang_flags()])
        if not entry.runs[CLANG].failure:
            entry.runs[ALONE] = self.ours(entry)

    def edit(self) -> None:
        for number, entry in enumerate(self.entries):
            with entry.source.open("a") as text:
                text.write(f"\n__global__ void edited{number}(int *p) {{ *p = {number}; }}\n")

    def second_pass(self, entry: Entry) -> None:
        done = entry.runs[EDITED] = self.ours(entry, cache=self.cache)
        if not done.failure and b"edited" not in done.ptx:
            done.failure = "the new kernel is missing"
        entry.runs[UNCACHED_EDITED] = self.ours(entry, "--no-cache")

    def working(self, *names: str) -> list[Entry]:
        return [
            entry
            for entry in self.entries
            if all(name in entry.runs and not entry.runs[name].failure for name in names)
        ]

    def speed(self, work: str, name: str, target: float) -> Row:
        ratios = [entry.ratio(NVCC, name) for entry in self.working(NVCC, name)]
        mean = geometric_mean(ratios) if ratios else 0
        measured = f"{mean:.2f} times nvcc's speed, on {len(ratios)} of {len(self.entries)} files"
        return Row(work, measured, f"{target:g}", mean >= target)

    def totals(self, target: float) -> list[Row]:
        both = self.working(NVCC, FIRST)
        if not both:
            return []
        ours, theirs = (sum(entry.runs[name].cpu for entry in both) for name in (FIRST, NVCC))
        total = f"{ours:.0f} s against {theirs:.0f} s, {theirs / ours:.2f} times nvcc's speed"
        slower = [entry for entry in both if entry.ratio(FIRST, NVCC) > 1]
        worst = max(both, key=lambda entry: entry.ratio(FIRST, NVCC))
        count = f"{len(slower)}; at worst {worst.ratio(FIRST, NVCC):.2f} times ({worst.name})"
        return [
            Row("The same in total", total, f"{target:g}", theirs >= target * ours),
            Row("Files that then take longer than with nvcc", count, "none", not slower),
        ]

    def worst_alone(self) -> Row:
        work, target = "The worst single file, empty cache", f"at most {TARGET_ALONE:g}"
        self.each("Each file on an empty cache of its own, and Clang", self.alone)
        both = sorted(self.working(CLANG, ALONE), key=lambda entry: entry.ratio(ALONE, CLANG))
        if not both:
            return Row(work, "Clang translates none of them", target, None)
        # The largest of many single runs is mostly noise, so the worst file is measured twice
        # more, until it is one that has been.
        ratios = {index: [entry.ratio(ALONE, CLANG)] for index, entry in enumerate(both)}
        while len(ratios[worst := max(ratios, key=lambda index: median(ratios[index]))]) < 3:
            self.alone(both[worst])
            ratios[worst].append(both[worst].ratio(ALONE, CLANG))
        ratio = median(ratios[worst])
        measured = f"{ratio:.2f} times Clang's time ({both[worst].name}), of {len(both)} files"
        return Row(work, measured, target, ratio <= TARGET_ALONE)

    def sameness(self) -> Row:
        pairs = [
            (entry, name, entry.runs[name], entry.runs[plain])
            for entry in self.entries
            for name, plain in [(FIRST, UNCACHED), (ALONE, UNCACHED), (EDITED, UNCACHED_EDITED)]
            if name in entry.runs
        ]
        different = 0
        for entry, name, cached, plain in pairs:
            if (cached.ptx, cached.failure) != (plain.ptx, plain.failure):
                different += 1
                print(f"{entry.name}, {name}: differs from --no-cache")
        measured = f"{different} of {len(pairs)} differ"
        return Row("Output against that of `--no-cache`", measured, "none", not different)

    def print_files(self) -> None:
        names = [NVCC, UNCACHED, FIRST, EDITED, CLANG, ALONE]
        print("\n| CPU s | " + " | ".join(names) + " |\n|---" + "|---" * len(names) + "|")
        for entry in self.entries:
            runs = [entry.runs.get(name) for name in names]
            cells = ["" if not r else "failed" if r.failure else f"{r.cpu:.2f}" for r in runs]
            print(f"| {entry.name} | " + " | ".join(cells) + " |")

    def measure(self, total: float, alone: bool) -> list[Row]:
        self.each("Each file once, from an empty cache", self.first_pass)
        worst = [self.worst_alone()] if alone else []
        self.edit()
        self.each("Again, after an edit", self.second_pass)
        self.print_files()
        return [
            self.speed("Each file once, from an empty cache", FIRST, TARGET_FIRST),
            *self.totals(total),
            self.speed("Again, after an edit in each file's body", EDITED, TARGET_EDITED),
            *worst,
            self.sameness(),
        ]
