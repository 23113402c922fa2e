import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { commands, type ExtensionContext, type OutputChannel, type TextDocument, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

/** The last start or stop asked for. Each waits for the one before, so that two servers never run at once. */
let pending: Promise<void> = Promise.resolve();

/** Why there is no server, until that has been said. */
let untold: string | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const output = window.createOutputChannel("tcc");
  const restart = () => (pending = pending.then(stop).then(() => start(output)));

  context.subscriptions.push(
    output,
    commands.registerCommand("tcc.restart", () => restart().then(tellFailure)),
    workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("tcc.path")) {
        void restart().then(tellFailureWhereItMatters);
      }
    }),
    workspace.onDidOpenTextDocument((document) => {
      if (untold !== undefined && needsServer(document)) {
        tellFailure();
      }
    }),
  );
  await restart().then(tellFailureWhereItMatters);
}

export function deactivate(): Promise<void> {
  return pending.then(stop);
}

async function start(output: OutputChannel): Promise<void> {
  const command = workspace.getConfiguration("tcc").get<string>("path") || "tcc";
  const starting = new LanguageClient(
    "tcc",
    "tcc",
    // No `transport`: stdio is the default, and naming it would add `--stdio` to the arguments.
    { command, args: ["lsp"] },
    {
      documentSelector: [
        { scheme: "file", language: "tcc" },
        // The server tells its own from all others by their content and their place.
        { scheme: "file", pattern: "**/*.{yaml,yml,txt}" },
        { scheme: "file", pattern: "**/defs/**/*.py" },
      ],
      outputChannel: output,
    },
  );
  untold = undefined;
  try {
    // A client that cannot start its program shows messages of its own, so the program is tried first.
    await promisify(execFile)(command, ["lsp", "--help"], { timeout: 30_000 });
    await starting.start();
    client = starting;
  } catch (error) {
    untold = `Could not start "${command} lsp". Put tcc on PATH, or set tcc.path to where it is.`;
    output.appendLine(`${untold} (${String(error)})`);
  }
}

async function stop(): Promise<void> {
  const running = client;
  client = undefined;
  // A server that has died cannot be shut down, and must not keep the next one from starting.
  await running?.dispose().catch((error: unknown) => running.error("Stopping tcc lsp failed.", error, false));
}

/** Whether a file is a spec, and no C++ template, or lies among the tests' lists. */
function needsServer(document: TextDocument): boolean {
  const declaration = /^(project|model|list|suite|profile|test)\b.*\{/m;
  return document.languageId === "tcc"
    ? declaration.test(document.getText())
    : /\/(test_lists|tests\/integration\/defs)\//.test(document.uri.path);
}

/** Any YAML, text or Python file activates the extension, so most windows have no use for the server. */
async function tellFailureWhereItMatters(): Promise<void> {
  const hasTests = async () => (await workspace.findFiles("{**/specs/**/*.tcc,**/test_lists/**}", undefined, 1)).length > 0;
  if (untold !== undefined && (workspace.textDocuments.some(needsServer) || (await hasTests()))) {
    tellFailure();
  }
}

function tellFailure(): void {
  if (untold !== undefined) {
    void window.showErrorMessage(untold, "Open Settings").then((choice) => {
      return choice && commands.executeCommand("workbench.action.openSettings", "tcc.path");
    });
    untold = undefined;
  }
}
