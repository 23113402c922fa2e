import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** The absolute path of something in the repository. */
export const inRepository = (...parts) => join(fileURLToPath(new URL("../..", import.meta.url)), ...parts);

/** The path of something that `run` found or built. */
export function program(variable) {
  assert.ok(process.env[variable], `${variable} is not set: start the tests with editors/tests/run`);
  return process.env[variable];
}

const scratches = [];
process.on("exit", () => scratches.forEach((folder) => rmSync(folder, { recursive: true, force: true })));

/** A new folder that lasts as long as this process. */
export function scratch() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "tcc-editors-")));
  scratches.push(folder);
  return folder;
}

/** The manual's one code block in this language that holds this text. */
export function documented(language, text = "") {
  const manual = readFileSync(inRepository("docs/editors.md"), "utf8");
  const blocks = [...manual.matchAll(/^```(\w+)\n(.*?)^```$/gms)].filter(
    ([, tag, code]) => tag === language && code.includes(text),
  );
  assert.equal(blocks.length, 1, `docs/editors.md should have one such ${language} block`);
  return blocks[0][2];
}
