import sys
import unittest
from pathlib import Path

import cuda2ir
import numpy
from cuda2ir._program import program

SCALE = """
__global__ void scale(float *v, float by, int n, bool on) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (on && i < n) v[i] *= by;
}
void run(float *v) { scale<<<2, 64>>>(v, 2, 100, true); }
"""
BROKEN = "__global__ void k() {\n  missing();\n}\n"


class Module(unittest.TestCase):
    def test_runs_its_own_program(self):
        self.assertEqual(Path(program()).resolve().parent, Path(sys.prefix, "bin").resolve())

    def test_translates_a_string_and_a_path(self):
        self.assertIn("define dso_local ptx_kernel", cuda2ir.translate(source=SCALE).text)
        Path("check").write_text(SCALE)
        self.assertIn(".target sm_90", cuda2ir.translate("check", arch="sm_90", emit="ptx").text)
        self.assertEqual(cuda2ir.translate(Path("check"), emit="bc").data[:2], b"BC")
        self.assertIn("i8* ", cuda2ir.translate(source=SCALE, consumer="libnvvm").text)

    def test_each_command_raises_with_the_diagnostics(self):
        for command in (cuda2ir.translate, cuda2ir.inspect, cuda2ir.check, cuda2ir.validate):
            with self.subTest(command), self.assertRaises(cuda2ir.CompileError) as caught:
                command(source=BROKEN)
            self.assertEqual(caught.exception.diagnostics[0].line, 2)
            self.assertIn("missing", str(caught.exception))
            with self.subTest(command), self.assertRaisesRegex(cuda2ir.UsageError, "sm_1"):
                command(source=SCALE, arch="sm_1")

    def test_inspects(self):
        (kernel,) = cuda2ir.inspect(source=SCALE, arch="sm_90").kernels
        self.assertEqual([each.name for each in kernel.parameters], ["v", "by", "n", "on"])
        self.assertEqual(kernel.launches[0].block, (64, 1, 1))
        self.assertEqual(kernel.occupancy[32], 0.5)

    def test_a_finding_is_a_result(self):
        self.assertTrue(cuda2ir.check(source=SCALE).ok)
        report = cuda2ir.check(source=SCALE.replace("64>>>", "2048>>>"))
        self.assertFalse(report.ok)
        self.assertEqual([each.line for each in report.findings], [6])

    def test_arrays_go_in_and_come_out(self):
        v = numpy.arange(12, dtype=numpy.float32).reshape(3, 4).T
        options = {"source": SCALE, "grid": 1, "block": (16, 1), "device": "cpu"}
        args = {"v": v, "by": numpy.float32(3), "n": v.size, "on": True}
        done = cuda2ir.validate(**options, args=args, expect={"v": 3 * v})
        self.assertTrue(done.ok)
        numpy.testing.assert_array_equal(done.runs[0].outputs["v"], 3 * v)

        (run,) = cuda2ir.validate(**options, args=args, expect={"v": v}).runs
        self.assertEqual((run.verdict, run.mismatches[0].count), ("mismatch", 11))
        (run,) = cuda2ir.validate(**options, args=args | {"n": 13}).runs
        self.assertEqual((run.verdict, run.findings[0].rule), ("fault", "out-of-bounds"))


unittest.main()
