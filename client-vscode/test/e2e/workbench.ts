/** Drive the VS Code window as a user does: with keys, the mouse, and what is on the screen. */

import assert from "node:assert/strict";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { type Browser, chromium, type Locator, type Page } from "playwright-core";

import { program, ROOT } from "./codeServer";

export const RESULTS = join(ROOT, "client-vscode/.test");
const PATIENCE_MS = 90_000;

/** Repeat a check until it passes, and fail with its last error if it never does. */
export async function eventually<T>(check: () => Promise<T> | T, ms = PATIENCE_MS): Promise<T> {
  const deadline = Date.now() + ms;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await sleep(150);
  }
}

export class Workbench {
  private constructor(
    private readonly browser: Browser,
    readonly page: Page,
    private readonly origin: string,
  ) {}

  static async launch(origin: string): Promise<Workbench> {
    const browser = await chromium.launch({
      executablePath: process.env.CHROMIUM ?? program(/^chromium$/, "chromium on PATH"),
      args: ["--disable-gpu", "--disable-quic"],
    });
    const context = await browser.newContext({
      viewport: { width: 1100, height: 760 },
      reducedMotion: "reduce",
    });
    await context.route(
      (url) => url.origin !== origin,
      (route) => route.abort(),
    );
    context.setDefaultTimeout(PATIENCE_MS);
    const page = await context.newPage();
    // Drawn without a GPU, a spinner takes much of the processor time that the model needs.
    page.on("load", () => {
      page.addStyleTag({ content: "* { animation: none !important }" }).catch(() => undefined);
    });
    page.on("dialog", (dialog) => void dialog.accept());
    return new Workbench(browser, page, origin);
  }

  get status(): Locator {
    return this.page.locator('.statusbar-item[id="defscribe.defscribe.status"]');
  }

  get editor(): Locator {
    return this.page.locator(":is(.part.editor, .notebook-editor) .monaco-editor.focused");
  }

  get hover(): Locator {
    return this.page.locator(".monaco-editor .monaco-hover:visible");
  }

  get ghostText(): Locator {
    return this.editor.locator(".ghost-text-decoration, .ghost-text-decoration-preview").first();
  }

  get rows(): Locator {
    return this.page.locator(".quick-input-list .monaco-list-row:visible");
  }

  notification(text: string | RegExp): Locator {
    return this.page.locator(".notification-toast").filter({ hasText: text });
  }

  async answer(text: string | RegExp, button: string): Promise<void> {
    await this.notification(text).getByRole("button", { name: button, exact: true }).click();
  }

  async open(kind: "folder" | "workspace", path: string, trusted: boolean): Promise<void> {
    // On its first visit, code-server may show a workspace file with none of its folders.
    await eventually(async () => {
      await this.page.goto(`${this.origin}/?${kind}=${encodeURIComponent(path)}`);
      await this.page.locator(".explorer-item").first().waitFor({ timeout: 15_000 });
    });
    await this.page.getByRole("button", { name: trusted ? /^Yes, I trust/ : /^No, I don/ }).click();
  }

  /** Reload the window, which brings its editors back. */
  async reload(): Promise<void> {
    await Promise.all([this.page.waitForEvent("load"), this.command("Developer: Reload Window")]);
    await this.status.waitFor();
  }

  async command(title: string): Promise<void> {
    await this.pick(`>${title}`, title);
  }

  async openFile(name: string): Promise<void> {
    await this.pick(name, name);
    await this.page.locator(".tab.active", { hasText: name }).waitFor();
    await this.editor.waitFor();
  }

  /** Put the cursor at the end of the first line that holds a text. */
  async goTo(text: string): Promise<void> {
    await this.editor.locator(".view-line", { hasText: text }).first().click();
    await this.press("End");
  }

  async pointAt(word: string): Promise<void> {
    await this.page.mouse.move(0, 0);
    await this.editor.getByText(word, { exact: true }).first().hover();
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** Return the lines on the screen of the editor that has the focus. */
  async text(): Promise<string> {
    const lines = await this.editor
      .locator(".view-lines > .view-line")
      .evaluateAll((elements) =>
        elements
          .sort((a, b) => parseInt(a.style.top) - parseInt(b.style.top))
          .map((element) => element.textContent),
      );
    return lines.join("\n").replaceAll("\u00a0", " ");
  }

  async expectText(expected: RegExp | string): Promise<string> {
    return eventually(async () => {
      const text = await this.text();
      if (typeof expected === "string") assert.equal(text, expected);
      else assert.match(text, expected);
      return text;
    });
  }

  async expectStatus(expected: RegExp): Promise<void> {
    await eventually(async () => assert.match((await this.status.innerText()).trim(), expected));
  }

  async screenshot(name: string): Promise<void> {
    await this.page.screenshot({ path: join(RESULTS, `${name}.png`), animations: "disabled" });
  }

  async close(): Promise<void> {
    await this.browser.close();
  }

  /** The list is filled as extensions load, so the typing is repeated until the row is on top. */
  private async pick(typed: string, label: string): Promise<void> {
    await eventually(async () => {
      const timeout = 3000;
      await this.press("Control+p");
      await this.page.locator(".quick-input-box input").fill(typed, { timeout });
      const top = this.rows.locator(".label-name").getByText(label, { exact: true }).first();
      try {
        await top.click({ timeout });
      } catch (error) {
        await this.press("Escape");
        throw error;
      }
    });
  }
}
