# The end-to-end tests. CTest gives every parameter; by hand, after a build,
#
#   lit -v test/lowering
#
# is enough. Parameters, each as --param NAME=FOLDER:
#   build    the build folder
#   bin      where cuda2ir and cuda2ir-run are
#   llvm     where FileCheck, opt and llc are
#   toolkit  the CUDA Toolkit, if its programs are not on PATH
#   out      where the tests write, and keep their header cache

import importlib.util
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import lit.formats

tests = Path(__file__).resolve().parent


def folder(name, default):
    return Path(lit_config.params.get(name, default)).resolve()


build = folder("build", tests.parent / "build")
out = folder("out", build / "test" / "lit")
path = [folder("bin", build / "bin"), folder("llvm", "/usr/lib/llvm-22/bin")]
if "toolkit" in lit_config.params:
    path.append(folder("toolkit", "") / "bin")

config.name = "cuda2ir"
config.test_format = lit.formats.ShTest(execute_external=False)
config.suffixes = [".cu", ".ll", ".test"]
config.excludes = ["Inputs", "unit"]
config.test_source_root = str(tests)
config.test_exec_root = str(out)

environment = config.environment
environment["PATH"] = os.pathsep.join([*map(str, path), os.environ["PATH"]])
environment["CUDA2IR_CACHE_DIR"] = str(out / "header-cache")
environment["PYTHONDONTWRITEBYTECODE"] = "1"
for name in ["CUDA_VISIBLE_DEVICES", "LD_LIBRARY_PATH"]:
    if name in os.environ:
        environment[name] = os.environ[name]

program = shutil.which("cuda2ir", path=environment["PATH"])
if not program:
    lit_config.fatal("cuda2ir is not built; run ./dev build")
doctor = subprocess.run([program, "doctor", "--format=json"], env=environment, capture_output=True)
found = {c["name"]: c["detail"] for c in json.loads(doctor.stdout)["components"] if c["found"]}
config.available_features.update(name.lower() for name in ["GPU", "nvcc"] if name in found)
if os.uname().machine == "x86_64":
    config.available_features.add("cpu-runtime")
# So that a test can say `REQUIRES: sm_110`.
config.available_features.update(found.get("architectures", "").split())
config.available_features.update(
    name for name in ["cmake", "make", "ninja"] if shutil.which(name, path=environment["PATH"])
)
mock_program = build / "test" / "unit" / "runtime" / "libcuda2ir-mock-program.so"
if mock_program.exists():
    config.available_features.add("mock-program")

config.available_features.update(
    name
    for name in ["chromedriver", "nvdisasm", *(f"llc-{release}" for release in range(14, 22))]
    if shutil.which(name, path=environment["PATH"])
)
# `./dev test` makes this environment and the wheel.
venv = tests.parent / ".deps" / "venv"
libnvvm = next(venv.glob("lib/*/site-packages/nvidia/*/lib/libnvvm.so*"), None)
wheel = next(build.glob("wheel/*.whl"), None)
config.available_features.update(
    name for name, path in {"libnvvm": libnvvm, "wheel": wheel}.items() if path
)
if libnvvm:
    environment["LIBNVVM"] = str(libnvvm)
if importlib.util.find_spec("triton") and importlib.util.find_spec("torch"):
    config.available_features.add("triton")

python = shlex.quote(sys.executable)
config.substitutions += [
    ("%samples", str(tests.parent / "samples")),
    ("%python", python),
    ("%nvvm", f"{python} {tests / 'export' / 'Inputs' / 'nvvm.py'} {libnvvm}"),
    ("%venv", str(venv)),
    ("%wheel", str(wheel)),
    ("%mock_driver", str(build / "test" / "unit" / "runtime" / "mock")),
    ("%mock_program", str(mock_program)),
    ("%plugin", str(build / "lib" / "cuda2ir-test-plugin.so")),
    ("%launch_pass", str(build / "lib" / "print-launches.so")),
    ("%build", shlex.quote(str(build))),
    ("%exits", f"sh {shlex.quote(str(tests / 'Inputs' / 'exits.sh'))}"),
]
