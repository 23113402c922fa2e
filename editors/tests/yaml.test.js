// The output of `tcc schema` in yaml-language-server, on the manual's own example.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import rpc from "vscode-jsonrpc/node.js";
import { documented, inRepository, program, scratch } from "./support.js";

const example = documented("yaml");
const folder = scratch();
const uri = pathToFileURL(join(folder, "config.yaml")).href;
const schema = execFileSync(program("TCC_BINARY"), ["schema"], { cwd: folder, maxBuffer: Infinity });
writeFileSync(join(folder, "disagg.schema.json"), schema);

/** With both catalogues of schemas off, the server has no reason to use the network. */
const settings = {
  validate: true,
  completion: true,
  schemaStore: { enable: false },
  kubernetesCRDStore: { enable: false },
};

/** Opens a config in a new server, which ends with the test. */
async function open(t, text) {
  const entry = inRepository("editors/tests/node_modules/yaml-language-server/bin/yaml-language-server");
  const server = spawn(process.execPath, [entry, "--stdio"], { stdio: ["pipe", "pipe", "inherit"] });
  const connection = rpc.createMessageConnection(server.stdout, server.stdin);
  server.on("exit", () => connection.dispose());
  t.after(() => server.kill());

  const configured = new Promise((resolve) => {
    connection.onRequest("workspace/configuration", ({ items }) => {
      setImmediate(resolve);
      return items.map(({ section }) => (section === "yaml" ? settings : {}));
    });
  });
  const published = new Promise((resolve) => connection.onNotification("textDocument/publishDiagnostics", resolve));
  connection.listen();

  await connection.sendRequest("initialize", {
    processId: process.pid,
    rootUri: pathToFileURL(folder).href,
    capabilities: { workspace: { configuration: true } },
  });
  await connection.sendNotification("initialized", {});
  await configured;
  await connection.sendNotification("textDocument/didOpen", {
    textDocument: { uri, languageId: "yaml", version: 1, text },
  });
  return { connection, diagnostics: (await published).diagnostics };
}

test("the manual's config is valid", async (t) => {
  assert.deepEqual((await open(t, example)).diagnostics, []);
});

test("a worker's options are completed", async (t) => {
  const text = example.replace("max_batch_size: 128", "max_b");
  const position = { line: text.split("\n").indexOf("  max_b"), character: "  max_b".length };
  const { connection } = await open(t, text);
  const { items } = await connection.sendRequest("textDocument/completion", { textDocument: { uri }, position });
  const labels = items.map(({ label }) => label);
  assert.ok(labels.includes("max_batch_size"), `got: ${labels}`);
});

for (const key of ["hostname", "max_batch_size", "free_gpu_memory_fraction"]) {
  test(`a misspelt ${key} is an error`, async (t) => {
    const typo = key.slice(0, -1);
    const text = example.replace(key, typo);
    const { diagnostics } = await open(t, text);
    assert.deepEqual(
      diagnostics.map(({ range, message }) => [range.start.line, message]),
      [[text.split("\n").findIndex((line) => line.includes(typo)), `Property ${typo} is not allowed.`]],
    );
  });
}
