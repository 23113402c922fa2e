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

/** Opens a new spec beside a copy of the shipped ones, and returns what a function of probes.lua sees there. */
function probe(name, lines, argument) {
  const cwd = scratch();
  cpSync(inRepository("specs"), join(cwd, "specs"), { recursive: true });
  writeFileSync(join(cwd, "specs/probe.tcc"), lines.join("\n") + "\n");
  const output = execFileSync(
    program("NVIM_BINARY"),
    ["--headless", "-n", "specs/probe.tcc", "-c", "lua dofile(vim.env.PROBES)"],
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
