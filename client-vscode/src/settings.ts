/** Read the settings, taking those that name a program or a model from the user alone. */

import { homedir } from "node:os";
import * as vscode from "vscode";

import { isolated } from "./install/programs";

const SHARED_KEYS = [
  "style",
  "lineLength",
  "device",
  "hover",
  "completion",
  "lines",
  "prefetch",
  "index",
  "diagnostics",
];
const PROGRAM_KEYS = ["python", "serverPath"] as const;

/** Return a setting that no workspace may give, or "". */
export function userSetting(key: string, section = "defscribe"): string {
  const value = vscode.workspace.getConfiguration(section).inspect(key)?.globalValue;
  return typeof value === "string" ? value.trim() : "";
}

/** Return the path of a program that the user chose, or "". */
export function programSetting(key: (typeof PROGRAM_KEYS)[number]): string {
  return userSetting(key).replace(/^~(?=[/\\])/, homedir);
}

/** Tell whether a change of settings calls for another server process. */
export function changesProgram(event: vscode.ConfigurationChangeEvent): boolean {
  const keys = [...PROGRAM_KEYS, ...(userSetting("device") === "cuda" ? ["device"] : [])];
  return keys.some((key) => event.affectsConfiguration(`defscribe.${key}`));
}

/** Return the server's settings. Defaults are left out, since they would beat pyproject.toml. */
export function serverSettings(document: vscode.Uri | undefined): Record<string, unknown> {
  const settings = vscode.workspace.getConfiguration("defscribe", notebookOf(document) ?? document);
  const chosen = SHARED_KEYS.filter((key) => {
    const { globalValue, workspaceValue, workspaceFolderValue } = settings.inspect(key) ?? {};
    return (workspaceFolderValue ?? workspaceValue ?? globalValue) !== undefined;
  });
  const model = userSetting("model");
  return {
    ...Object.fromEntries(chosen.map((key) => [key, settings.get(key)])),
    ...(model && { model }),
    trusted: vscode.workspace.isTrusted,
  };
}

/** A cell's own address lies in no workspace folder. */
function notebookOf(cell: vscode.Uri | undefined): vscode.Uri | undefined {
  if (cell?.scheme !== "vscode-notebook-cell") return undefined;
  return vscode.workspace.notebookDocuments.find(({ uri }) => uri.path === cell.path)?.uri;
}

/** Return the environment variables for the installer and for the bundled server. */
export function processEnvironment(): NodeJS.ProcessEnv {
  const proxy = userSetting("proxy", "http");
  return { ...(proxy && { HTTP_PROXY: proxy, HTTPS_PROXY: proxy }), ...isolated(process.env) };
}
