"""Launches the kernels of compiled modules, on the GPU or on the host, in a process of its own.

A fault spoils the process, so the worker ends after one, and Worker starts another.
"""

import ctypes
import mmap
import pickle
import signal
import subprocess
import sys
import threading
from pathlib import Path

import launch

# For starting the driver or loading a module, and for one kernel.
LOAD_SECONDS, LAUNCH_SECONDS = 60, 5
STACK_SIZE_LIMIT = 0


class DriverError(Exception):
    pass


def argument_list(buffers: list[ctypes.c_uint64], seed: int):
    """The list that cuLaunchKernel takes. It keeps the values alive."""
    values = [*buffers, *(ctypes.create_string_buffer(s, 32) for s in launch.scalars(seed))]
    pointers = (ctypes.c_void_p * len(values))(*map(ctypes.addressof, values))
    pointers.values = values
    return pointers


class Gpu:
    def __init__(self):
        self.driver = ctypes.CDLL("libcuda.so.1")
        device, context = ctypes.c_int(), ctypes.c_void_p()
        self.call("cuInit", 0)
        self.call("cuDeviceGet", ctypes.byref(device), 0)
        self.call("cuDevicePrimaryCtxRetain", ctypes.byref(context), device)
        self.call("cuCtxSetCurrent", context)
        # The driver cannot know how much stack a call through a pointer needs.
        self.call("cuCtxSetLimit", STACK_SIZE_LIMIT, ctypes.c_size_t(4096))
        self.module = ctypes.c_void_p()
        self.buffers = [ctypes.c_uint64(), ctypes.c_uint64()]
        for buffer, data in zip(self.buffers, [launch.INPUT, launch.OUTPUT], strict=True):
            self.call("cuMemAlloc_v2", ctypes.byref(buffer), ctypes.c_size_t(len(data)))

    def call(self, name: str, *arguments) -> None:
        if status := getattr(self.driver, name)(*arguments):
            raise DriverError(f"{name} gave error {status}")

    def load(self, path: str) -> None:
        if self.module:
            self.call("cuModuleUnload", self.module)
        self.call("cuModuleLoad", ctypes.byref(self.module), path.encode())

    def run(self, name: str, seed: int) -> bytes:
        function = ctypes.c_void_p()
        self.call("cuModuleGetFunction", ctypes.byref(function), self.module, name.encode())
        for buffer, data in zip(self.buffers, [launch.INPUT, launch.OUTPUT], strict=True):
            self.call("cuMemcpyHtoD_v2", buffer, data, ctypes.c_size_t(len(data)))
        geometry = [launch.BLOCKS, 1, 1, launch.THREADS, 1, 1, 8 * launch.THREADS]
        arguments = argument_list(self.buffers, seed)
        self.call("cuLaunchKernel", function, *geometry, None, arguments, None)
        self.call("cuCtxSynchronize")
        result = ctypes.create_string_buffer(len(launch.OUTPUT))
        self.call("cuMemcpyDtoH_v2", result, self.buffers[1], ctypes.c_size_t(len(result)))
        return result.raw


class Host:
    def __init__(self):
        self.memory = [mmap.mmap(-1, len(data)) for data in [launch.INPUT, launch.OUTPUT]]
        starts = [ctypes.addressof(ctypes.c_char.from_buffer(m)) for m in self.memory]
        self.buffers = [ctypes.c_uint64(start) for start in starts]

    def load(self, path: str) -> None:
        self.module = ctypes.CDLL(path)

    def run(self, name: str, seed: int) -> bytes:
        self.memory[0][:], self.memory[1][:] = launch.INPUT, launch.OUTPUT
        self.module.launch(self.module[name], argument_list(self.buffers, seed))
        return self.memory[1][:]


def serve(kind: str) -> None:
    """Answers once when it is ready, and then once for each kernel: bytes, or an error's text."""

    def answer(value) -> None:
        pickle.dump(value, sys.stdout.buffer)
        sys.stdout.buffer.flush()

    try:
        signal.alarm(LOAD_SECONDS)
        device = Gpu() if kind == "gpu" else Host()
        answer(b"")
        while True:
            signal.alarm(0)
            path, kernels = pickle.load(sys.stdin.buffer)
            signal.alarm(LOAD_SECONDS)
            device.load(path)
            for name, seed in kernels:
                signal.alarm(LAUNCH_SECONDS)
                answer(device.run(name, seed))
    except (DriverError, OSError) as error:
        answer(str(error))
    except EOFError:
        pass


class Worker:
    """The other end of serve. Threads take turns at it."""

    def __init__(self, kind: str):
        self.kind, self.lock, self.process = kind, threading.Lock(), None

    def start(self) -> None:
        command = [sys.executable, "-B", __file__, self.kind]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        if error := self.receive():
            raise DriverError(f"cannot use the {self.kind}: {error}")

    def stop(self) -> None:
        if self.process:
            self.process.kill()
            self.process.communicate()
        self.process = None

    def receive(self) -> bytes | str:
        try:
            result = pickle.load(self.process.stdout)
        except (EOFError, pickle.UnpicklingError):
            status = self.process.wait()
            result = "hung" if status == -signal.SIGALRM else f"ended with status {status}"
        if isinstance(result, str):
            self.stop()
        return result

    def run(self, module: Path, kernels: list[tuple[str, int]], check_time) -> list[bytes | str]:
        results: list[bytes | str] = []
        with self.lock:
            while len(results) < len(kernels):
                check_time()
                if not self.process:
                    self.start()
                pickle.dump((str(module), kernels[len(results) :]), self.process.stdin)
                self.process.stdin.flush()
                while self.process and len(results) < len(kernels):
                    results.append(self.receive())
        return results


if __name__ == "__main__":
    serve(sys.argv[1])
