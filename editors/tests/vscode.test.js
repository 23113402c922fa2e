// The packaged extension in real VS Code.

import assert from "node:assert/strict";
import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { after, beforeEach, test } from "node:test";
import { startVsCode } from "./code-server.js";
import { program, scratch } from "./support.js";

const tcc = join(scratch(), "tcc");
const install = () => symlinkSync(program("TCC_BINARY"), tcc);
const code = await startVsCode(tcc);
after(() => code.close());
beforeEach(() => rmSync(tcc, { force: true }));

const checkout = {
  "specs/a.tcc": 'test a { workers { max_bach_size = 8, cache_transceiver_config.backend = "NIXL" } }\n',
  "b.yaml": "context_servers:\n  num_instances: 1\n  max_bach_size: 8\ngeneration_servers:\n  num_instances: 1\n",
  "defs/test_x.py": "import pytest\n\n\n@pytest.mark.skip_less_devices(1)\ndef test_serving():\n    pass\n",
  "test_lists/qa/nightly.txt": "test_x.py::test_serving\n",
  "test_lists/qa/weekly.txt": "",
  "test_lists/waives.txt": "test_x.py::test_serving SKIP (too slow)\n",
};

/** Runs a test in a window of its own. */
const inWindow = (files, run) => async () => {
  const window = await code.open(files);
  await run(window).finally(() => window.page.close());
};

const complaints = (window) => window.find(".notification-list-item", "tcc");

test(
  "a spec, a config, a Python test and a list are served",
  inWindow(checkout, async (window) => {
    install();
    for (const file of ["a.tcc", "b.yaml"]) {
      await window.openFile(file);
      await window.quickFix("max_bach_size", "Write max_batch_size");
      await window.hover("max_batch_size", "The most requests");
    }

    await window.openFile("test_x.py");
    await window.quickFix("skip_less_devices", "Write skip_less_device");
    await window.hover("test_serving", /test_x.py::test_serving.*too.slow/s);
    await window.page.keyboard.type("zzzzzzzz");
    await window.hover("zzzzzzzz", /nightly.txt:1.*has no test/);

    await window.openFile("weekly.txt");
    await window.until(window.find(".suggest-widget .monaco-list-row", "zzzzzzzz"), async () => {
      await window.page.locator(".editor-instance .view-lines").click({ timeout: 3000 });
      await window.page.keyboard.press("Control+a");
      await window.page.keyboard.type("test_x.py::");
    });
    assert.equal(await complaints(window).count(), 0);
  }),
);

test(
  "without the program it says so once, and a restart finds it",
  inWindow(checkout, async (window) => {
    await window.openFile("b.yaml");
    await complaints(window).getByText("Could not start").waitFor();
    assert.equal(await complaints(window).count(), 1);
    await window.pick(">Notifications: Clear All Notifications");
    await window.openFile("test_x.py");
    await window.openFile("a.tcc");

    install();
    await window.pick(">tcc: Restart Server");
    await window.quickFix("max_bach_size", "Write max_batch_size");
    await window.pick(">Notifications: Show Notifications");
    assert.equal(await complaints(window).count(), 0);
  }),
);

test(
  "without the program it says nothing where there are no specs or tests",
  inWindow({ "app.py": "print(1)\n", "ring.tcc": "template <typename T>\nvoid clear() {}\n" }, async (window) => {
    await window.openFile("app.py");
    await window.openFile("ring.tcc");
    // The log shows that the start has been tried.
    await window.pick(">Output: Show Output Channels");
    await window.find(".quick-input-list .monaco-list-row", /^tcc/).click();
    await window.find(".view-line", /Could.not.start/).waitFor();
    await window.pick(">Notifications: Show Notifications");
    assert.equal(await complaints(window).count(), 0);
  }),
);
