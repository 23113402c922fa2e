// Real VS Code with the packaged extension: code-server on loopback, seen through Chromium.

import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";
import { program, scratch } from "./support.js";

/** Starts both, with `tcc.path` set to `tcc`. They end with `close`, or else with this process. */
export async function startVsCode(tcc) {
  const home = scratch();
  const settings = {
    "tcc.path": tcc,
    "chat.disableAIFeatures": true,
    "editor.stickyScroll.enabled": false,
    "workbench.startupEditor": "none",
  };
  writeFiles(home, { "data/Machine/settings.json": JSON.stringify(settings) });
  const password = randomUUID();
  const env = { PATH: process.env.PATH, HOME: home, EXTENSIONS_GALLERY: "{}", PASSWORD: password };
  // The wrapper script of conda-forge's package neither execs nor quotes.
  const node = join(program("CODE_SERVER"), "bin/node");
  const entry = join(program("CODE_SERVER"), "share/code-server/out/node/entry.js");
  const code = [entry, "--user-data-dir", join(home, "data"), "--extensions-dir", join(home, "extensions")];
  execFileSync(node, [...code, "--install-extension", program("TCC_VSIX")], { env, stdio: "pipe" });

  const off = ["telemetry", "update-check", "proxy", "workspace-trust"].map((feature) => `--disable-${feature}`);
  const options = { env, detached: true, stdio: ["ignore", "pipe", "ignore"] };
  const server = spawn(node, [...code, "--bind-addr", "127.0.0.1:0", ...off], options);
  const stop = endsWithThisProcess(server);
  try {
    const url = await addressOf(server);
    const browser = await chromium.launch({
      executablePath: program("CHROMIUM"),
      chromiumSandbox: process.getuid?.() !== 0,
      args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    });
    return {
      open: (files) => openWindow(browser, url, password, files),
      close: () => browser.close().finally(stop),
    };
  } catch (error) {
    stop();
    throw error;
  }
}

/** Returns a function that ends the child's process group, which has the extension hosts and tcc too. */
function endsWithThisProcess(child) {
  const stop = () => {
    process.off("exit", stop);
    try {
      process.kill(-child.pid, "SIGKILL");
    } catch (error) {
      if (error.code !== "ESRCH") throw error;
    }
  };
  // It must go before its folder does.
  process.prependListener("exit", stop);
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(1));
  return stop;
}

function addressOf(server) {
  return new Promise((resolve, reject) => {
    server.on("error", reject).on("exit", (status) => reject(new Error(`code-server ended with ${status}`)));
    createInterface({ input: server.stdout }).on("line", (line) => {
      const address = line.match(/http:\/\/127\.0\.0\.1:\d+/);
      if (address) resolve(address[0]);
    });
  });
}

function writeFiles(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

/** Opens a window on a new folder with these files. */
async function openWindow(browser, url, password, files) {
  const folder = scratch();
  writeFiles(folder, files);
  const page = await browser.newPage();
  await page.goto(`${url}/?folder=${encodeURIComponent(folder)}`);
  await page.fill("input[name=password]", password);
  await page.keyboard.press("Enter");
  await page.locator(".explorer-folders-view .monaco-list-row").first().waitFor({ timeout: 120_000 });
  return new Window(page);
}

class Window {
  constructor(page) {
    this.page = page;
  }

  /** What shows `text` within the part that `selector` names. */
  find(selector, text) {
    return this.page.locator(`${selector}:visible`).filter({ hasText: text });
  }

  /** VS Code drops keys while it starts, so this acts until the result shows. */
  async until(result, act) {
    for (let left = 20; ; left--) {
      try {
        await this.page.keyboard.press("Escape");
        await act();
        return await result.first().waitFor({ timeout: 3000 });
      } catch (error) {
        if (left === 0) throw error;
      }
    }
  }

  /** Takes a file, or after `>` a command, from the palette. */
  async pick(text) {
    const label = text.replace(">", "");
    const row = this.find(".quick-input-list .monaco-list-row", label);
    await this.until(row, async () => {
      await this.page.keyboard.press("F1");
      await this.page.locator(".quick-input-box input").fill(text, { timeout: 3000 });
    });
    await row.first().click();
  }

  async openFile(name) {
    await this.pick(name);
    await this.find(".tab.active", name).waitFor();
  }

  /** Presses keys with the cursor in a word of the open file, until `result` shows. */
  async pressIn(word, keys, result) {
    await this.until(result, async () => {
      await this.page.locator(".view-line").getByText(word).first().click({ timeout: 3000 });
      // A pointer that stays would open a hover over the word.
      await this.page.mouse.move(0, 0);
      for (const key of keys) await this.page.keyboard.press(key);
    });
  }

  async quickFix(word, title) {
    await this.pressIn(word, ["Control+."], this.find(".action-widget .monaco-list-row.focused", title));
    await this.page.keyboard.press("Enter");
  }

  async hover(word, text) {
    await this.pressIn(word, ["Control+k", "Control+i"], this.find(".monaco-hover", text));
  }
}
