#!/usr/bin/env python3
"""Read PTX, and print for each kernel the constants that it stores, in order of address."""

import re
import sys

for name, body in re.findall(r"\.entry (\w+)\((.*?)\n}", sys.stdin.read(), re.S):
    constants = dict(re.findall(r"mov\.\w+\s+(%\w+), (-?\d+);", body))
    stores = re.findall(r"st\.global\.\w32\s+\[%\w+\+?(\d*)\], (\S+);", body)
    stores.sort(key=lambda store: int(store[0] or 0))
    print(name + ":", *(constants.get(value, value) for _, value in stores))
