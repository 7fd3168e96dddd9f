"""Drives the pages in the current folder through WebDriver."""

import json
import re
import subprocess
import unittest
import urllib.request
from pathlib import Path

DOWN, TAB = "\ue015", "\ue004"


class Page(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        driver = subprocess.Popen(["chromedriver", "--port=0"], stdout=subprocess.PIPE, text=True)
        cls.addClassCleanup(driver.communicate)
        cls.addClassCleanup(driver.terminate)
        started = next(line for line in driver.stdout if "successfully" in line)
        cls.url = f"http://127.0.0.1:{re.search(r'port (.[0-9]*)', started)[1]}/session"
        flags = ["--headless", "--no-sandbox", "--disable-dev-shm-usage", "--window-size=1600,900"]
        wanted = {"goog:chromeOptions": {"args": flags}, "goog:loggingPrefs": {"browser": "ALL"}}
        cls.url += "/" + cls.call("", capabilities={"alwaysMatch": wanted})["sessionId"]
        cls.addClassCleanup(cls.call, "", "DELETE")

    @classmethod
    def call(cls, path, method="POST", **body):
        request = urllib.request.Request(cls.url + path, json.dumps(body).encode(), method=method)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return json.load(reply)["value"]

    def tearDown(self):
        # An error in a script shows here, and so does an attempt to load anything.
        self.assertEqual(self.call("/se/log", type="browser"), [])

    def open(self, name):
        self.call("/url", url=Path(name).resolve().as_uri())

    def evaluate(self, expression):
        return self.call("/execute/sync", script="return " + expression, args=[])

    def texts(self, selector):
        return self.evaluate(
            f"[...document.querySelectorAll('{selector}')].map(e => e.textContent)"
        )

    def point_at(self, selector, text):
        rows = f"[...document.querySelectorAll('{selector}')]"
        row = self.evaluate(f"{rows}.find(e => e.textContent.includes('{text}'))")
        move = {"type": "pointerMove", "origin": row, "x": 0, "y": 0}
        self.call("/actions", actions=[{"type": "pointer", "id": "mouse", "actions": [move]}])

    def press(self, *keys):
        steps = [{"type": way, "value": key} for key in keys for way in ("keyDown", "keyUp")]
        self.call("/actions", actions=[{"type": "key", "id": "keys", "actions": steps}])

    def test_pointing_lights_the_other_panes(self):
        self.open("slow.html")
        self.point_at(".source .row", "v * 0.1")
        self.assertRegex("\n".join(self.texts(".ir .lit")), r"fmul contract double")
        self.assertRegex("\n".join(self.texts(".ptx .lit")), r"mul.f64[\s\S]*st.global")
        self.assertNotIn("ld.global", "\n".join(self.texts(".ptx .lit")))

    def test_keys_reach_remarks_panes_and_kernels(self):
        self.open("slow.html")
        causes = ["≈ uncoalesced", "≈ bank-conflict", "≈ bank-conflict", "≈ divergence", "double"]
        self.assertEqual(self.texts(".source .remark:not(.mild) .tag"), causes)
        self.press("n", DOWN)
        self.assertIn("__syncthreads", self.texts(".chosen")[0])
        self.press(TAB, DOWN)
        self.assertIn("llvm.nvvm.barrier", self.texts(".ir .chosen")[0])
        self.assertIn("as __syncthreads does", self.texts("#status")[0])
        self.press("]")
        self.assertIn("spill", self.texts(".source .tag"))

    def test_theme(self):
        self.open("slow.html")
        background = "getComputedStyle(document.body).backgroundColor"
        before = self.evaluate(background)
        self.press(TAB, TAB, " ")
        self.assertNotEqual(self.evaluate(background), before)

    def test_inlining_findings_and_text(self):
        self.open("awkward.html")
        self.assertRegex(self.texts("h1")[0], "^<img src=x>.cu for sm_")
        self.assertEqual(self.texts("option"), ["outer<1>"])
        self.assertIsNone(self.evaluate("window.broken ?? document.querySelector('img')"))
        self.assertIn("2048", self.texts(".source .remark")[0])
        self.assertIn("@outer<1>(", self.texts(".ir .row")[0])
        self.point_at(".ptx .row", "shfl.sync")
        inner, outer = self.texts(".source .lit")
        self.assertIn("</script><!-- {{data}} <script>", inner)
        self.assertIn("inner<N>(v[0])", outer)


unittest.main()
