"""Each saved form of a file gives what the clean one gives, or a refusal that names the cause."""

import os
import resource
import subprocess
from pathlib import Path

folder = Path("mes données").resolve()
folder.mkdir()
os.chdir(folder)
Path("k.cu").write_text(
    "#ifndef N\n#define N 1\n#endif\n__global__ void k(int *p, int n) { *p = n * N; }\n"
)


def run(*words):
    done = subprocess.run(words, capture_output=True, text=True, errors="replace")
    return done.returncode, done.stdout, done.stderr


def refuses(command, name, contents, cause):
    Path(name).write_bytes(contents)
    status, _, errors = run(*command)
    assert status == 1 and cause in errors, (name, cause, status, errors)


def try_forms(command, name, text, expected):
    clean = text.encode()
    Path(name).write_bytes(clean)
    first = run(*command)
    assert expected in first[1] + first[2], first
    saved = b"\xef\xbb\xbf" + clean.rstrip().replace(b"\n", b"\r\n")
    Path(name).write_bytes(saved.replace("café".encode(), "café".encode("latin-1")))
    assert run(*command) == first, name
    for encoding in ["utf-16", "utf-16-be"]:
        refuses(command, name, text.encode(encoding), "UTF-16")


def try_json(command, name, text, expected):
    try_forms(command, name, text, expected)
    refuses(command, name, text[: len(text) // 2].encode(), name)
    refuses(command, name, b"[" * 1_000_000, "too deeply")


launch = ["cuda2ir", "validate", "k.cu", "--device=cpu", "--launch", folder / "à faire.toml"]
text = """version = 1 # café
[[run]] # It's "quoted
kernel = '''k''' # café
grid = 1
block = 1
[run.args]
p = "[1]:zeros"
n = 1234
"""
try_forms([*launch, "--write-launch=/dev/stdout"], "à faire.toml", text, "1234")
refuses(launch, "à faire.toml", text.replace("[1]:zeros", "@a#b.npy").encode(), "a#b.npy")
refuses(launch, "à faire.toml", text.replace("[1]", "[2000000000]").encode(), "limit of 4 GiB")
refuses(launch, "à faire.toml", b"a." * 500_000 + b"a = 1", "too deeply")
refuses(launch, "à faire.toml", "a\ufcbf = 1".encode(), "not ASCII")
refuses(launch, "à faire.toml", b"a = " + b"[" * 500_000, "nested")

try_forms(["cuda2ir", "k.cu", "-optf", folder / "à lire"], "à lire", "-DN=4321\n-O2\n", "4321")

database = f'[{{"directory": "{folder}",\n"file": "k.cu",\n"command": "nvcc -DN=4321 -c k.cu"}}]\n'
try_json(["cuda2ir", "-p", folder], "compile_commands.json", database, "4321")

check = ["cuda2ir", "check", "k.cu", "--baseline=known.json"]
run(*check[:3], "--write-baseline=known.json")
known = Path("known.json").read_text().replace('"_Z1k', '"_Z1j')
try_json(check, "known.json", known, "is gone")
refuses(
    check, "known.json", known.replace('"registers": ', '"registers": -').encode(), "whole number"
)

# Choosing a kernel comes after reading, and before a GPU is needed.
for name, option in [("bundle.json", "--reference=O0"), ("program.json", "--program")]:
    job = name.removesuffix(".json")
    run("cuda2ir", "validate", "k.cu", f"--bundle={job}", option)
    path = f"{job}/{name}"
    try_json(["cuda2ir-run", job, "--kernel=j"], path, Path(path).read_text(), "no kernel 'j'")

run("cuda2ir", "validate", "k.cu", "--bundle=cut", "--reference=O0")
ptx = Path("cut/0.ours.ptx").read_bytes()
for end in [0, ptx.rindex(b"ret;")]:
    refuses(["cuda2ir-run", "cut"], "cut/0.ours.ptx", ptx[:end], "truncated")

# A file beyond its limit is not read first.
with open("huge.npy", "wb") as file:
    file.truncate(8 << 30)
status, _, errors = run(*launch[:4], "--arg=p=@huge.npy")
os.remove("huge.npy")
assert status == 2 and "larger than the limit" in errors, errors
assert resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss < 800 << 10
