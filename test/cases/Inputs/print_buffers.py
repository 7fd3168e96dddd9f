"""Print each buffer that `validate --save FOLDER` wrote, in the order of their names.

Floats are rounded to five digits, so that a test can state a result of a math function.
"""

import os
import struct
import sys

FORMATS = {
    "i1": "b", "i2": "h", "i4": "i", "i8": "q",
    "u1": "B", "u2": "H", "u4": "I", "u8": "Q",
    "f2": "e", "f4": "f", "f8": "d",
}  # fmt: skip

folder = sys.argv[1]
for name in sorted(os.listdir(folder)):
    with open(os.path.join(folder, name), "rb") as file:
        file.seek(10)  # The magic string, the version and the header's length.
        header, data = file.readline().decode(), file.read()
    dtype = header.split("'")[3][1:]  # As in {'descr': '<f4', ...}.
    values = struct.iter_unpack("<" + FORMATS[dtype], data)
    texts = [format(value, ".5g" if dtype[0] == "f" else "d") for (value,) in values]
    print(f"{name.removesuffix('.npy')} = [{', '.join(texts)}]")
