"""Shrinks a kernel's tree for as long as the kernel still fails.

Compiling is cheaper in bulk, so each round tries many edits, each on its own copy of the kernel,
and then as many of the successful ones together as it can.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from tree import DECLARATION, FLOAT, INTEGER, STATEMENT, Node, node

LITERALS = {INTEGER: ["0", "1", "t"], FLOAT: ["1.0f"], STATEMENT: [""]}


@dataclass(frozen=True)
class Edit:
    """Replaces the node with that key by text, or by the descendant with another key."""

    key: int
    replacement: str | int


def nearest(parent: Node, kind: str) -> Iterator[Node]:
    """The highest descendants that can stand in for a node of that kind."""
    for child in parent.children:
        if child.kind == kind or (kind == STATEMENT and child.template is None):
            yield child
        else:
            yield from nearest(child, kind)


def edits(tree: Node) -> list[Edit]:
    """All that shorten the source, with those first that shorten it most."""
    found = []
    for part in tree.walk():
        if part.kind in LITERALS:
            size = len(part.render())
            found += [(size - len(text), Edit(part.key, text)) for text in LITERALS[part.kind]]
            for other in nearest(part, part.kind):
                found.append((size - len(other.render()), Edit(part.key, other.key)))
    return [edit for gain, edit in sorted(found, key=lambda pair: -pair[0]) if gain > 0]


def apply(tree: Node, chosen: list[Edit]) -> Node:
    """Of several edits of one node, the first counts. Unused declarations go too."""
    replacements = {edit.key: edit.replacement for edit in reversed(chosen)}

    def rebuild(part: Node) -> Node:
        replacement = replacements.get(part.key)
        if isinstance(replacement, str):
            return node(part.kind, replacement)
        if replacement is not None:
            return rebuild(next(other for other in part.walk() if other.key == replacement))
        return replace(part, children=tuple(map(rebuild, part.children)))

    tree = rebuild(tree)
    while replacements := dict.fromkeys(unused_declarations(tree), ""):
        tree = rebuild(tree)
    return tree


def unused_declarations(tree: Node) -> list[int]:
    def words(part: Node) -> Counter:
        return Counter(re.findall(r"\w+", part.render()))

    everywhere = words(tree)
    declarations = [part for part in tree.walk() if part.kind == DECLARATION and part.name]
    return [part.key for part in declarations if everywhere[part.name] == words(part)[part.name]]


def shrink(
    tree: Node, still_fail: Callable[[list[Node]], list[bool]], batch: int
) -> Iterator[Node]:
    """Yields ever smaller trees that fail. still_fail gets up to `batch` trees at once."""
    tried: set[Edit] = set()
    while untried := [edit for edit in edits(tree) if edit not in tried][:batch]:
        failing = still_fail([apply(tree, [edit]) for edit in untried])
        good = [edit for edit, fails in zip(untried, failing, strict=True) if fails]
        tried |= set(untried) - set(good)
        if not good:
            continue
        candidates = {}
        for count in range(1, len(good) + 1):
            candidate = apply(tree, good[:count])
            candidates.setdefault(candidate.render(), candidate)
        tree, *together = candidates.values()
        for candidate, fails in zip(together, still_fail(together), strict=True):
            if fails:
                tree = candidate
        yield tree
