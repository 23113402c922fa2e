// The TextMate grammar, in the tokeniser that VS Code uses.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";
import { expectations, sample } from "./highlights.js";
import { inRepository } from "./support.js";

await oniguruma.loadWASM(readFileSync(createRequire(import.meta.url).resolve("vscode-oniguruma/release/onig.wasm")));
const grammar = await new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async () =>
    JSON.parse(readFileSync(inRepository("editors/vscode/syntaxes/tcc.tmLanguage.json"), "utf8")),
}).loadGrammar("source.tcc");

/** Each line's tokens. Fails if any rule is still open at a line's end. */
function tokenise(lines) {
  let state = textmate.INITIAL;
  return lines.map((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    assert.equal(ruleStack.depth, 1, `state leaks past: ${line}`);
    state = ruleStack;
    return tokens;
  });
}

const specs = readdirSync(inRepository("specs"), { recursive: true })
  .filter((file) => file.endsWith(".tcc"))
  .map((file) => readFileSync(inRepository("specs", file), "utf8").split("\n"));

test("chosen tokens have their scopes", () => {
  const rows = tokenise(sample);
  for (const { row, column, token, scope, label } of expectations) {
    const found = rows[row].find(
      ({ startIndex, endIndex }) => startIndex <= column && column + token.length <= endIndex,
    );
    assert.equal(found?.scopes.at(-1), scope, label);
  }
});

test("in the shipped specs, every word has a scope and every declaration its keyword", () => {
  assert.notEqual(specs.length, 0);
  for (const lines of specs) {
    tokenise(lines).forEach((tokens, row) => {
      const line = lines[row];
      for (const { startIndex, endIndex, scopes } of tokens) {
        const text = line.slice(startIndex, endIndex);
        assert.ok(scopes.length > 1 || !/\w/.test(text), `${text} has no scope in: ${line}`);
        assert.notEqual(scopes.at(-1), "invalid.illegal.tcc", line);
      }
      if (/^\w/.test(line)) {
        assert.match(tokens[0].scopes.at(-1), /^(storage\.type|keyword\.control)\./, line);
      }
    });
  }
});

test("no half-typed line leaks state", () => {
  for (const line of [...specs.flat(), ...sample]) {
    tokenise(Array.from(line, (_, length) => line.slice(0, length)));
  }
});
