"""Print each broken link of the manual under ROOT, and each missing page that a source names."""

import re
import sys
from pathlib import Path

root = Path(sys.argv[1]).resolve()
SOURCES = ["bench", "cmake", "lib", "runtime", "samples", "test", "tool"]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.M | re.S)


def anchors(page):
    """The anchors that GitHub gives the page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links():
    for page in sorted([*root.glob("*.md"), *root.glob("docs/**/*.md")]):
        text = re.sub(r"`[^`\n]*`", "", prose(page))
        for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", text):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                yield page, link


def missing_pages():
    for source in sorted(path for folder in SOURCES for path in root.glob(f"{folder}/**/*")):
        # This folder's own test names a missing page on purpose.
        if source.is_file() and not source.is_relative_to(root / "test" / "docs"):
            for name in re.findall(r"docs/[\w/-]+\.md", source.read_text("latin-1")):
                if not (root / name).exists():
                    yield source, name


problems = [*broken_links(), *missing_pages()]
for path, link in problems:
    print(f"{path.relative_to(root)}: {link}")
sys.exit(1 if problems else 0)
