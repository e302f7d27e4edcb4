/** The status bar item and its menu. */

import * as vscode from "vscode";

import { type Command, OPEN_SETTINGS } from "./dialogs";
import type { ServerStatus } from "./protocol";

/** The server's own states, and "off" while it waits to be set up. */
export type State = ServerStatus["state"] | "off";

export const SHOW_MENU = "defscribe.showMenu";

const MENU: (vscode.QuickPickItem & { command: Command })[] = [
  { label: "$(output) Show log", command: ["defscribe.showLog"] },
  { label: "$(refresh) Restart server", command: ["defscribe.restart"] },
  { label: "$(gear) Settings", command: OPEN_SETTINGS },
  { label: "$(book) Walkthrough", command: ["defscribe.openWalkthrough"] },
];

export class Status implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem(
    "status",
    vscode.StatusBarAlignment.Right,
  );
  private readonly listeners = [
    vscode.window.onDidChangeActiveTextEditor(() => this.showIfRelevant()),
    // This is also how a change of language is announced.
    vscode.workspace.onDidOpenTextDocument(() => this.showIfRelevant()),
  ];
  private state: State = "idle";
  private summary = "";

  set(state: State, detail = "", device: ServerStatus["device"] = null): void {
    const where = device === "cuda" ? "GPU" : "CPU";
    const [text, meaning] = {
      off: ["$(cloud-download) defscribe: set up", "Not set up yet"],
      idle: ["$(edit) defscribe", "Ready; the model loads when it is first needed"],
      loading: ["$(loading~spin) defscribe: loading", "Loading"],
      ready: [`$(edit) defscribe: ${where}`, `Ready on the ${where}`],
      working: ["$(loading~spin) defscribe: working", `Working on the ${where}`],
      error: ["$(error) defscribe: error", "Error"],
    }[state] as [string, string];
    this.state = state;
    this.summary = detail ? `${meaning}: ${detail}` : meaning;
    this.item.name = "defscribe";
    this.item.text = text;
    this.item.tooltip = this.summary;
    this.item.command = state === "off" ? "defscribe.start" : SHOW_MENU;
    this.item.backgroundColor =
      state === "error" ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
    this.showIfRelevant();
  }

  async showMenu(): Promise<void> {
    const options = { title: "defscribe", placeHolder: this.summary };
    const picked = await vscode.window.showQuickPick(MENU, options);
    if (picked) await vscode.commands.executeCommand(...picked.command);
  }

  dispose(): void {
    vscode.Disposable.from(this.item, ...this.listeners).dispose();
  }

  private showIfRelevant(): void {
    const isPython = vscode.window.activeTextEditor?.document.languageId === "python";
    if (isPython || this.state === "loading" || this.state === "error") this.item.show();
    else this.item.hide();
  }
}
