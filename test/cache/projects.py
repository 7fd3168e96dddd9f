"""Seeded projects whose headers leave state behind, and edits to them.

A project is two working folders with the same layout. Each has a source file, and headers
of the same few names spread over the folders that the flags may search. Directives come at
random, so pushes and pops seldom match. The kernel stores everything that they can affect.
"""

import os
import random
from dataclasses import dataclass, field
from pathlib import Path

HEADERS = [f"h{i}" for i in range(5)]
MACROS = ["LEVEL", "WIDTH", "MODE"]
FOLDERS = ["src", "early", "inc", "sys", "env"]
WARNINGS = ["unused-variable", "unused-comparison"]

# A layer ends after so much text.
BULK = "/*" + ("." * 99 + "\n") * 5400 + "*/"

COMMON = """\
#pragma once
#define HAS(x) __has_include(x)
#define PRAGMA(x) _Pragma(#x)
struct Tag {};
inline __device__ int pick(Tag, long) { return 1; }
template <class T> struct Trait { static constexpr int value = 1; };
template <class T> struct Late;
using LateInt = Late<int>;
template <class T> __global__ void typed(T *out) { *out = sizeof(T); }
template <class T> __device__ T variable = 5;
extern __shared__ int dynamic[];
"""

# What a header's probe adds to `n`; @ is the header's name.
PROBES = [
    ("", "__COUNTER__"),
    ("", "__INCLUDE_LEVEL__ + __LINE__"),
    ("", "__FILE__[n]"),
    ("", "__BASE_FILE__[n]"),
    ("struct @_packed { char c; double d; };", "sizeof(@_packed)"),
    ("", "int(n * 0.3f + 1.5f)"),
    ("template <class T> __device__ int @_call(T t) { return pick(t, 0); }", "@_call(Tag())"),
    ("template <class T> __device__ int @_ask(T) { return Trait<T *>::value; }", "@_ask(1)"),
    ("template <class T> __device__ int @_warn(T t) { T u; t == 1; return 1; }", "@_warn(n)"),
    ("static __device__ int @_table[2] = {1, 2};", "@_table[n]"),
    ("__shared__ int @_tile[8];", "@_tile[n] + dynamic[n]"),
    ("inline void @_run(int *p) { typed<<<1, 32>>>((short *)p); typed<<<2, 64>>>(p); }", "1"),
    ("constexpr auto @_lambda = [](int i) { return i + 1; };", "@_lambda(n)"),
    ("__device__ __noinline__ int @_strong(int n) { return n + 1; }", "@_strong(n)"),
    ("static __device__ int @_own() { static int calls; return ++calls; }", "@_own()"),
    ("", "variable<int> + variable<short>"),
    ("__constant__ int @_fixed = 6; constexpr int @_row[2] = {7, 8};", "@_fixed + @_row[1]"),
    (
        "template <class T> struct @_shape { __device__ virtual T area() { return 9; } };",
        "(new @_shape<int>)->area()",
    ),
    (
        "template <class F> __global__ void @_apply(F f) { f(); }\n"
        "inline void @_go(char c) { @_apply<<<1, 1>>>([=] __host__ __device__ { return c; }); }",
        "2",
    ),
    (
        "namespace own { __device__ auto @_inner = [](int i) { return i * __LINE__; }; }",
        "own::@_inner(n)",
    ),
    ("extern __device__ int @_outside;", "@_outside"),
    ("namespace { enum { @_unnamed = 3 }; }", "@_unnamed"),
    (
        "#ifndef LATE\n#define LATE\n"
        "template <class T> struct Late { T a[3]; __device__ int get() { return 4; } };\n#endif",
        "LateInt().get()",
    ),
]

# Lines that seldom have an effect after the prelude.
IDLE = [
    "#include <stdlib.h>",
    "#include <cmath>",
    '#include "cuda_runtime.h"',
    "#include <common.h>",
    "#include <assert.h>",
    "#if LEVEL == 7\n#undef WIDTH\n#endif",
    "#ifndef __CUDA_ARCH__\n#define WHERE 1\n#endif",
]

# How a header can tell that it was moved out of the header that includes it.
CORE = [
    "#ifdef IN_OWN\n#define IN_GUARD 1\n#endif",
    "#if __INCLUDE_LEVEL__ > 1\n#define NESTED 2\n#endif",
    "#ifdef SEEN_CORE\n#define TWICE 3\n#endif",
    "#include <common.h>",
    "#include <cstdio>",
    '#pragma push_macro("LEVEL")',
]

ENDINGS = [
    "__device__ int pick(Tag, int) { return 2; }",
    "template <class T> struct Trait<T *> { static constexpr int value = 2; };",
    '#ifndef AGAIN\n#define AGAIN\n#include "main.cu"\n#endif',
]

OPTIONS = [
    ["-lineinfo"],
    ["-G"],
    ["-O0"],
    ["-DLEVEL=7"],
    ["-DWIDTH=8", "-UMODE"],
    ["-include", "inc/h4.h"],
    ["-Wnvcc-dialect"],
    ["-Wmissing-launch-bounds", "-Wdefault-stream-launch"],
    ["-std=c++20"],
    ["-ffile-prefix-map=inc=mapped"],
    ["-MD", "-MT", "target", "-MF", "/dev/stderr"],
]


@dataclass
class Command:
    folder: Path
    words: list[str] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=dict)


class Project:
    def __init__(self, root: Path, seed: int):
        self.random = random.Random(seed)
        self.homes = [root / "one", root / "two"]
        for home in self.homes:
            for folder in FOLDERS:
                (home / folder).mkdir(parents=True)
            (home / "inc/common.h").write_text(COMMON)
            for name in HEADERS:
                self.write_header(home / "inc", name)
                self.write_header(home / self.random.choice(FOLDERS), name)
        self.command = Command(self.homes[0])
        self.change_source()
        self.change_flags()

    def chance(self, probability):
        return self.random.random() < probability

    def pragma(self):
        choose = self.random.choice
        if self.chance(0.08):
            rare = ["pack(push, 2)", "pack(pop)", "pack(1)", "pack()", "clang fp contract(off)"]
            return choose([*rare, "GCC visibility push(hidden)", "clang optimize off"])
        level = choose(["ignored", "warning"])
        return choose(
            [
                f'push_macro("{choose(MACROS)}")',
                f'pop_macro("{choose(MACROS)}")',
                "GCC diagnostic push",
                "GCC diagnostic pop",
                f'GCC diagnostic {level} "-W{choose(WARNINGS)}"',
            ]
        )

    def include(self, names):
        name = self.random.choice(names)
        spellings = [f'"{name}.h"', f"<{name}.h>", f"<{name}.h>", f'"../inc/{name}.h"']
        return "#include " + self.random.choice(spellings)

    def idle_lines(self):
        return self.random.sample(IDLE, self.random.randrange(3))

    def directive(self, in_header):
        choose = self.random.choice
        macro, value = choose(MACROS), self.random.randrange(100, 1000)
        define = f"#undef {macro}\n#define {macro} {value}"
        asked = choose(['"optional.h"', "<optional.h>"])
        condition = choose([f"HAS({asked})", f"__has_include({asked})", "__COUNTER__ % 2"])
        kinds = [define, f"#if {condition}\n{define}\n#endif", f"#pragma {self.pragma()}"]
        if in_header:
            kinds += [f"PRAGMA({self.pragma()})", f"#  pragma /* spaced */ {self.pragma()}"]
            kinds += [f'#line {value} "made{value}.h"'] * self.chance(0.3)
        return choose(kinds)

    def write_header(self, folder, name):
        opening = self.random.choice([[], ["#pragma once"], ["#ifndef IN_@", "#define IN_@"]])
        later = HEADERS[HEADERS.index(name) + 1 :]
        # The cache may move these leading includes out of the header.
        leading = [self.include(later)] if later and self.chance(0.6) else []
        leading += self.idle_lines()
        lines = [*opening, "#include <common.h>", *leading]
        asked = self.random.choice(HEADERS)
        lines += [f"#ifdef IN_{asked}\n#undef MODE\n#define MODE 1\n#endif"] * self.chance(0.2)
        lines += ["#pragma GCC system_header"] * self.chance(0.2) + [BULK] * self.chance(0.4)
        lines += [self.directive(True) for _ in range(self.random.randrange(5))]
        if later and self.chance(0.3):
            lines.append(self.include(later))
        # Whatever folder it is found in, only the first of a name declares anything.
        declarations, values = zip(*self.random.sample(PROBES, 7), strict=True)
        lines += ["#ifndef HAVE_@", "#define HAVE_@", *declarations]
        lines += [f"inline __device__ int @(int n) {{ return {' + '.join(values)}; }}", "#endif"]
        lines += ["#endif"] * (len(opening) == 2)
        lines += ["#undef WHERE", f"#define WHERE {self.random.randrange(100, 1000)}"]
        (folder / f"{name}.h").write_text("\n".join(lines).replace("@", name) + "\n")

    def write_wrapper(self):
        """The source's own header, whose first include the cache may move before it."""
        guard = ["#ifndef IN_OWN", "#define IN_OWN"]
        opening = self.random.choice([[], ["#pragma once"], guard])
        own = [*opening, '#include "core.h"', *self.idle_lines(), "#include <common.h>"]
        own += ["struct Own;", self.directive(True)] + ["#endif"] * (opening == guard)
        core = ["#pragma once"] * self.chance(0.7) + self.random.sample(CORE, 2)
        core += ["#define SEEN_CORE"]
        for home in self.homes:
            (home / "src/own.h").write_text("\n".join(own) + "\n")
            (home / "src/core.h").write_text("\n".join(core) + "\n")

    # The edits.

    def change_source(self):
        # A pop with nothing pushed draws a warning, and the layers end there.
        self.write_wrapper()
        lines = self.idle_lines() * self.chance(0.5)
        lines.append('#include "own.h"' if self.chance(0.6) else self.include(HEADERS))
        lines += ["#pragma GCC diagnostic push", "#include <common.h>"]
        lines += [f'#pragma push_macro("{macro}")' for macro in MACROS if self.chance(0.7)]
        for _ in range(self.random.randrange(3, 9)):
            lines.append(self.include(HEADERS) if self.chance(0.6) else self.directive(False))
            lines += self.idle_lines() * self.chance(0.3)
        lines += ["#ifndef BODY", "#define BODY", "typedef int Code;"]
        lines += [self.directive(True) for _ in range(self.random.randrange(4))]
        lines += ["#pragma GCC diagnostic pop"] * self.chance(0.5)
        lines += [f'#pragma pop_macro("{macro}")' for macro in MACROS if self.chance(0.5)]
        lines += [self.include(HEADERS)] * self.chance(0.4)
        lines += [ending for ending in ENDINGS if self.chance(0.3)]
        lines += [f"__device__ int {name}_outside = 1;" for name in HEADERS]
        lines += ["struct Packed { char c; double d; };", "__global__ void k(int *o, int n) {"]
        lines += ["int unused; n == 1;", "*o++ = __COUNTER__ + sizeof(Packed) + n * 0.3f;"]
        for macro in [*MACROS, "WHERE", "IN_GUARD", "NESTED", "TWICE"]:
            lines += [f"#ifdef {macro}", f"*o++ = {macro};", "#endif"]
        for name in HEADERS:
            lines += [f"#ifdef HAVE_{name}", f"*o++ = {name}(n);", "#endif"]
        lines += ["}", "void run(char *p) { typed<<<1, 1>>>(p); }", "#endif"]
        for home in self.homes:
            (home / "src/main.cu").write_text("\n".join(lines) + "\n")

    def change_flags(self):
        searched = [["-Iearly"], ["-Isrc"], ["-isystem", "sys"], ["-Isys"], ["-Ienv"]]
        # The folder that has every header is always searched, in one way or another.
        way = self.random.choice([["-Iinc"], ["-I./inc/"], ["-isystem", "inc"], []])
        groups = [*self.random.sample(searched, 2), way, *self.random.sample(OPTIONS, 2)]
        self.random.shuffle(groups)
        words = [word for group in groups for word in group]
        self.command.words = ["src/main.cu", "--extended-lambda", *words]
        variable = self.random.choice(["CPATH", "CPLUS_INCLUDE_PATH"])
        self.command.environment = {} if way else {variable: "env:inc"}

    def change_folder(self):
        self.command.folder = self.homes[1 - self.homes.index(self.command.folder)]

    def add_header(self):
        folder = self.command.folder / self.random.choice(FOLDERS)
        for name in self.random.sample(HEADERS, 2):
            self.write_header(folder, name)

    def remove_header(self):
        for path in sorted(self.command.folder.glob("*/h?.h")):
            if path.parent.name != "inc" and self.chance(0.5):
                path.unlink()

    def toggle_optional_header(self):
        path = self.command.folder / self.random.choice(["src", "inc"]) / "optional.h"
        if path.exists():
            path.unlink()
        else:
            path.touch()

    def edit_keeping_size_and_time(self):
        for path in sorted(self.command.folder.glob(f"*/{self.random.choice(HEADERS)}.h")):
            before = path.stat()
            path.write_text(f"{path.read_text()[:-4]}{self.random.randrange(100, 1000)}\n")
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    def edit(self):
        """Makes one edit, and returns its name."""
        chosen = self.random.choice(
            [
                self.change_source,
                self.change_flags,
                self.change_folder,
                self.add_header,
                self.remove_header,
                self.toggle_optional_header,
                self.edit_keeping_size_and_time,
            ]
        )
        chosen()
        return chosen.__name__
