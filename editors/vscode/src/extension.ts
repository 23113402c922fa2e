import { commands, type ExtensionContext, type OutputChannel, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

/** The last start or stop asked for. Each waits for the one before, so that two servers never run at once. */
let pending: Promise<void> = Promise.resolve();

export function activate(context: ExtensionContext): Promise<void> {
  const output = window.createOutputChannel("tcc");
  const restart = () => (pending = pending.then(stop).then(() => start(output)));

  context.subscriptions.push(
    output,
    workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("tcc.path")) {
        void restart();
      }
    }),
  );
  return restart();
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
        // The server tells its own from all others by their content.
        { scheme: "file", pattern: "**/*.{yaml,yml,txt}" },
      ],
      outputChannel: output,
    },
  );
  try {
    await starting.start();
    client = starting;
  } catch (error) {
    void reportFailure(command, error);
  }
}

async function stop(): Promise<void> {
  const running = client;
  client = undefined;
  // A server that has died cannot be shut down, and must not keep the next one from starting.
  await running?.dispose().catch((error: unknown) => running.error("Stopping tcc lsp failed.", error, false));
}

async function reportFailure(command: string, error: unknown): Promise<void> {
  const reason = error instanceof Error ? error.message : String(error);
  const choice = await window.showErrorMessage(
    `Could not start "${command} lsp". Put tcc on PATH, or set tcc.path to where it is. (${reason})`,
    "Open Settings",
  );
  if (choice !== undefined) {
    await commands.executeCommand("workbench.action.openSettings", "tcc.path");
  }
}
