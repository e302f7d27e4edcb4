/** Notifications: the set-up's question, progress and outcome, and the server's messages. */

import * as vscode from "vscode";
import { MessageType, type ShowMessageParams } from "vscode-languageclient/node";

import type { Failure } from "./install/failures";
import { userSetting } from "./settings";
import { withoutLinks } from "./text";

export type Report = (step: string, percentage?: number) => void;
export type Command = readonly [id: string, ...args: unknown[]];

// In a remote window, only the Remote tab has the settings that name a program or a model.
export const OPEN_SETTINGS: Command = [
  vscode.env.remoteName ? "workbench.action.openRemoteSettings" : "workbench.action.openSettings",
  { query: "@ext:defscribe.defscribe" },
];

/** Ask for consent to the downloads; the answer is undefined if the question was only closed. */
export async function askToSetUp(): Promise<boolean | undefined> {
  const chosen = userSetting("model");
  // The server knows the models' exact sizes, but it is not installed yet. It offers `best` itself.
  const model = chosen ? `the model that you chose (${chosen})` : "its model (under 1 GB)";
  const answer = await vscode.window.showInformationMessage(
    withoutLinks(
      `defscribe needs to download ${model} from huggingface.co, and Python packages ` +
        "(about 300 MB on disk) into a folder of its own. After that it works offline; " +
        "your code is never sent anywhere.",
    ),
    "Set up",
    "Not now",
  );
  return answer && answer === "Set up";
}

/** Do some work under a notification with a progress bar and a Cancel button. */
export async function withProgress<T>(
  cancel: () => void,
  work: (report: Report) => Promise<T>,
): Promise<T> {
  const options = {
    location: vscode.ProgressLocation.Notification,
    title: "Setting up defscribe",
    cancellable: true,
  };
  return vscode.window.withProgress(options, (progress, token) => {
    token.onCancellationRequested(cancel);
    // The bar cannot go back for the next step, so each step's share is given as a number.
    return work((step, percentage) => {
      const share = percentage === undefined ? "" : ` (${percentage}%)`;
      progress.report({ message: withoutLinks(step) + share });
    });
  });
}

export function showReady(): Promise<void> {
  return offer(
    vscode.window.showInformationMessage,
    "defscribe is ready. Put the cursor in a Python function and press Shift+Alt+W to write " +
      "its docstring.",
    { "Try an example": ["defscribe.openExample"] },
  );
}

export function showFailure({ message, remedy }: Failure): Promise<void> {
  const downloads = vscode.Uri.parse("https://www.python.org/downloads/");
  return offer(vscode.window.showErrorMessage, `defscribe: ${message}`, {
    ...(remedy === "python" && { "Get Python": ["vscode.open", downloads] }),
    ...(remedy === "settings" && { "Open settings": OPEN_SETTINGS }),
    "Try again": ["defscribe.start"],
    "Show log": ["defscribe.showLog"],
  });
}

/** Show one of the server's messages, which may quote the project's files, as plain text. */
export function showServerMessage({ type, message }: ShowMessageParams): Promise<void> {
  const { showErrorMessage, showWarningMessage, showInformationMessage } = vscode.window;
  if (type > MessageType.Warning) return offer(showInformationMessage, message, {});
  // Without a button, VS Code cuts a message off after one line.
  const show = type === MessageType.Error ? showErrorMessage : showWarningMessage;
  return offer(show, message, { "Show log": ["defscribe.showLog"] });
}

async function offer(
  show: (message: string, ...buttons: string[]) => Thenable<string | undefined>,
  message: string,
  buttons: Record<string, Command>,
): Promise<void> {
  const command = buttons[(await show(withoutLinks(message), ...Object.keys(buttons))) ?? ""];
  if (command) await vscode.commands.executeCommand(...command);
}
