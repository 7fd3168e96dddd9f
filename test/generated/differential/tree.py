"""A generated kernel as a tree, from which its source is rendered.

Each node guards its own operands: a division makes its divisor non-zero, and a subscript
stays within its array. So a node may give way to any node of its kind beneath it, and a
statement may be deleted, and the kernel is still valid. The reducer relies on that.
"""

import itertools
import re
from dataclasses import dataclass, field

# An expression of any integer type, or of either floating-point type. Neither has a side effect.
INTEGER, FLOAT = "integer", "float"
STATEMENT = "statement"
# Declares Node.name, and is needed for as long as that name is used.
DECLARATION = "declaration"
# Anything that nothing else can stand in for.
FIXED = "fixed"

keys = itertools.count()


@dataclass(frozen=True)
class Node:
    kind: str
    # $0, $1 and so on stand for the children. With None they follow one another as lines.
    template: str | None
    children: tuple["Node", ...] = ()
    name: str = ""
    # Identifies the node in edited copies of its tree.
    key: int = field(default_factory=keys.__next__)

    def render(self) -> str:
        parts = [child.render() for child in self.children]
        if self.template is None:
            return "\n".join(filter(None, parts))
        if not parts:
            return self.template
        return re.sub(r"\$(\d)", lambda found: parts[int(found[1])], self.template)

    def walk(self):
        yield self
        for child in self.children:
            yield from child.walk()


def node(kind: str, template: str, *children: Node, name: str = "") -> Node:
    return Node(kind, template, children, name)


def lines(children: list[Node], kind: str = FIXED) -> Node:
    return Node(kind, None, tuple(children))


def indent(text: str) -> str:
    result, depth = [], 0
    for line in filter(None, text.splitlines()):
        result.append("  " * (depth - line.startswith("}")) + line)
        depth += line.count("{") - line.count("}")
    return "\n".join(result) + "\n"


@dataclass(frozen=True)
class Kernel:
    name: str
    seed: int
    tree: Node

    def source(self) -> str:
        text = indent(self.tree.render()).replace("KERNEL", self.name)
        # A cast like u8(a[i]) could start a declaration, on which GCC stumbles.
        text = re.sub(r"\b([iuf]\d+|bool|char|long)\(", r"(\1)(", text)
        return f"namespace of_{self.name} {{\n{text}}}\n"
