/** Run one of the server's writing commands on the place of the cursor. */

import * as vscode from "vscode";

import type { Server } from "./server";

export async function writeAtCursor(server: Server, command: string): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.languageId !== "python") {
    void vscode.window.showInformationMessage("defscribe: put the cursor in a Python file.");
    return;
  }
  const { document, selection } = editor;
  const { version } = document;
  if (!(await server.demand())) return;
  // After a set-up of some minutes, the position may be in another function.
  if (document.isClosed || document.version !== version) {
    void vscode.window.showInformationMessage(
      "defscribe: the file changed while the server was starting, so nothing was written.",
    );
    return;
  }
  const { line, character } = selection.start;
  const target = { uri: document.uri.toString(), position: { line, character } };
  await vscode.commands.executeCommand(command, target);
}
