/** Open the walkthrough, and the example that goes with it. */

import { readFile } from "node:fs/promises";
import * as vscode from "vscode";

export async function openWalkthrough(context: vscode.ExtensionContext): Promise<void> {
  const open = () =>
    vscode.commands.executeCommand(
      "workbench.action.openWalkthrough",
      `${context.extension.id}#start`,
    );
  // VS Code reads extensions' walkthroughs when the first is opened, and shows its own meanwhile.
  await open();
  await open();
}

export async function openExample(context: vscode.ExtensionContext): Promise<void> {
  const content = await readFile(context.asAbsolutePath("walkthrough/example.txt"), "utf8");
  const document = await vscode.workspace.openTextDocument({ language: "python", content });
  await vscode.window.showTextDocument(document, { selection: new vscode.Range(1, 4, 1, 4) });
}
