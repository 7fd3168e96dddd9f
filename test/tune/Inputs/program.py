"""Runs the mock program of test/unit/runtime/MockProgram.cpp."""

import ctypes
import sys

sys.exit(ctypes.CDLL(sys.argv[1]).runProgram())
