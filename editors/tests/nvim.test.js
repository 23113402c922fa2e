// Headless Neovim in an empty home folder, set up by the manual's own lines.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { expectations, sample } from "./highlights.js";
import { documented, inRepository, program, scratch } from "./support.js";

const home = scratch();
const env = { HOME: home, PATH: join(home, "bin") + delimiter + process.env.PATH };

mkdirSync(join(home, "bin"));
symlinkSync(program("TCC_BINARY"), join(home, "bin/tcc"));
execFileSync("sh", ["-ec", documented("sh", "editors/nvim")], { cwd: inRepository(), env });
mkdirSync(join(home, ".config/nvim"), { recursive: true });
writeFileSync(join(home, ".config/nvim/init.lua"), documented("lua"));

/** Opens a new file beside a copy of the shipped specs, and returns what a function of probes.lua sees there. */
function probe(name, lines, argument, file = "specs/probe.tcc") {
  const cwd = scratch();
  cpSync(inRepository("specs"), join(cwd, "specs"), { recursive: true });
  mkdirSync(join(cwd, "defs"));
  mkdirSync(join(cwd, "test_lists"));
  writeFileSync(join(cwd, file), lines.join("\n") + "\n");
  const output = execFileSync(
    program("NVIM_BINARY"),
    ["--headless", "-n", file, "-c", "lua dofile(vim.env.PROBES)"],
    {
      cwd,
      env: { ...env, PROBES: inRepository("editors/tests/probes.lua"), PROBE: JSON.stringify({ name, argument }) },
      encoding: "utf8",
      stdio: "pipe",
      timeout: 60_000,
    },
  );
  return JSON.parse(output);
}

const spec = ["test probe {", "  use qwen3_32b", "  workers {", "    ", "  }", "}"];
const insideWorkers = 3;

test("a .tcc file is a spec, with # comments", () => {
  assert.deepEqual(probe("options", spec), { filetype: "tcc", commentstring: "# %s" });
});

test("a C++ template stays C++", () => {
  const template = ["template <typename T>", "void Ring<T>::clear() {}"];
  assert.equal(probe("options", template, undefined, "ring.tcc").filetype, "cpp");
});

test("chosen tokens have their syntax groups", () => {
  const groups = probe("groups", sample, expectations);
  expectations.forEach(({ group, label }, index) => assert.equal(groups[index], group, label));
});

test("engine options are completed inside workers { }", () => {
  const labels = probe("complete", spec, { line: insideWorkers, character: 4 });
  assert.ok(labels.includes("max_batch_size"), `got: ${labels}`);
  assert.ok(!labels.includes("timeout_minutes"), "a test's own key is no engine option");
});

test("a typo draws a finding before it is saved, and undoing it clears that", () => {
  const findings = probe("type_and_undo", spec, { line: insideWorkers, text: "max_batch_sise = 8" });
  assert.deepEqual(findings, [{ code: "unknown_option", line: insideWorkers, text: "max_batch_sise" }]);
});

const config = ["generation_servers: {}", "context_servers:", "  num_instances: 1", "  "];

test("a YAML config gets completion and findings", () => {
  assert.ok(probe("complete", config, { line: 3, character: 2 }, "a.yaml").includes("max_batch_size"));
  const findings = probe("findings", [...config, "  max_batch_sise: 8"], undefined, "a.yaml");
  assert.ok(findings.includes("unknown_option"), `got: ${findings}`);
});

test("a list gets findings", () => {
  const list = ["test_x.py::test_a", "test_x.py::test_a"];
  assert.deepEqual(probe("findings", list, undefined, "qa.txt"), ["duplicate_entry"]);
});

const python = ["@skip_pre_hopper", "def test_a(): ..."];

test("a Python test gets findings", () => {
  assert.deepEqual(probe("findings", python, undefined, "defs/test_x.py"), ["unbound_mark"]);
});

test("the server is the formatter of specs alone", () => {
  assert.equal(probe("formats", python, undefined, "defs/test_x.py"), false);
  assert.equal(probe("formats", spec), true);
  assert.equal(probe("formats", config, undefined, "a.yaml"), false);
});
