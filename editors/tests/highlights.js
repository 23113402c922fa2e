// What both editors must make of chosen tokens.

/** Each kind of token: its innermost TextMate scope, less `.tcc`, and its Neovim syntax group. */
const kinds = {
  comment: ["comment.line.number-sign", "tccComment"],
  conditional: ["keyword.control", "tccConditional"],
  constant: ["constant.language", "tccConstant"],
  declaration: ["storage.type", "tccDeclaration"],
  escape: ["constant.character.escape", "tccEscape"],
  function: ["support.function", "tccFunction"],
  interpolation: ["punctuation.section.embedded", "tccBrace"],
  key: ["support.type.property-name", "tccKey"],
  member: ["variable.other.property", ""],
  number: ["constant.numeric", "tccNumber"],
  operator: ["keyword.operator.word", "tccOperator"],
  profile: ["entity.name.function", "tccName"],
  raw: ["string.quoted.single", "tccRawString"],
  statement: ["keyword.control", "tccStatement"],
  string: ["string.quoted.double", "tccString"],
  type: ["entity.name.type", "tccType"],
  variable: ["variable.other", ""],
};

/** Lines, each with the kind of the first occurrence of some of its tokens. */
const lines = [
  ['project { release = "1.3" } # a "note', { project: "declaration", release: "key", 1.3: "string", note: "comment" }],
  ["model glm { heads = 35_000 }", { model: "declaration", heads: "key", "35_000": "number" }],
  ["profile eagle3(draft) {", { profile: "declaration", eagle3: "profile", draft: "variable" }],
  ['test "a_{lower(m)}": stress {', { test: "declaration", "{": "interpolation", lower: "function", stress: "type" }],
  ["for a, b in rows {", { for: "statement", b: "variable", in: "operator", rows: "variable" }],
  ["let rate = 1e-5", { let: "declaration", "1e-5": "number" }],
  ["  workers { use fast, unset x }", { workers: "key", use: "statement", fast: "profile", unset: "statement" }],
  ['  assert not dp, "why"', { assert: "statement", not: "operator", dp: "variable" }],
  ['  use "tp-{n}", lists += [more]', { use: "statement", tp: "string", lists: "key", more: "variable" }],
  ["  a.sizes+=[1], assert += [2], user = 3", { a: "key", sizes: "key", assert: "key", user: "key" }],
  ['  allow some_rule "why"', { allow: "statement", why: "string" }],
  ["  if tp == 4 and ready {", { if: "conditional", tp: "variable", and: "operator", ready: "variable" }],
  ["  else { x = null }", { else: "conditional", null: "constant" }],
  ["  count: int", { count: "key", int: "type" }],
  ["  moe.backend = steps(1, 0.5)", { moe: "key", backend: "key", steps: "function", 0.5: "number" }],
  [
    "  model = fp8, use = 1, if = 2, assert.x = 3",
    { model: "key", fp8: "variable", use: "key", if: "key", assert: "key" },
  ],
  ["  project { list { test: int } }", { project: "key", list: "key", test: "key" }],
  ["  x = [y, model if a.in else list]", { model: "variable", if: "conditional", in: "member", list: "variable" }],
  [
    String.raw`  x = "{{a}} \" \u{1F} # b"`,
    { "{{": "escape", a: "string", '\\"': "escape", "1F": "escape", b: "string" },
  ],
  [String.raw`  x = '{a}\', y = 1`, { "{a}": "raw", "\\": "raw", y: "key" }],
  ['  x = "{ { k = "}}" }.k + 7 } tail", y = 1', { 7: "number", tail: "string", y: "key" }],
  ['  x = "open {upper("inner', { open: "string", upper: "function", inner: "string" }],
  ["  after = 'open", { after: "key", open: "raw" }],
  ["  last = true", { last: "key", true: "constant" }],
];

export const sample = lines.map(([line]) => line);

/** Rows and columns count from 0. */
export const expectations = lines.flatMap(([line, tokens], row) =>
  Object.entries(tokens).map(([token, kind]) => {
    const [scope, group] = kinds[kind];
    return { row, column: line.indexOf(token), token, scope: `${scope}.tcc`, group, label: `${token} in: ${line}` };
  }),
);
