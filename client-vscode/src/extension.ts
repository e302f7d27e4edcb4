/** The entry point: put the parts together and register the commands. */

import * as vscode from "vscode";

import * as protocol from "./protocol";
import { search } from "./search";
import { Server } from "./server";
import { SHOW_MENU, Status } from "./status";
import { openExample, openWalkthrough } from "./walkthrough";
import { writeAtCursor } from "./write";

let stop: (() => Promise<void>) | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("defscribe", { log: true });
  const status = new Status();
  const server = new Server(context, log, status);
  stop = () => server.stop();

  // The language client registers the server's own commands, so these have other names.
  const commands = {
    "defscribe.writeDocstringAtCursor": () => writeAtCursor(server, protocol.WRITE_DOCSTRING),
    "defscribe.writeBodyAtCursor": () => writeAtCursor(server, protocol.WRITE_BODY),
    "defscribe.writeTestedBodyAtCursor": () => writeAtCursor(server, protocol.WRITE_TESTED_BODY),
    "defscribe.writeFunctionAtCursor": () => writeAtCursor(server, protocol.WRITE_FUNCTION),
    "defscribe.documentActiveFile": () => writeAtCursor(server, protocol.DOCUMENT_FILE),
    "defscribe.documentAllFiles": async () => {
      if (await server.demand()) await vscode.commands.executeCommand(protocol.DOCUMENT_WORKSPACE);
    },
    "defscribe.searchByDescription": async () => {
      const connection = await server.demand();
      if (connection) search(connection);
    },
    "defscribe.start": () => server.setUp(),
    "defscribe.restart": () => server.restart(),
    "defscribe.showLog": () => log.show(true),
    "defscribe.openExample": () => openExample(context),
    "defscribe.openWalkthrough": () => openWalkthrough(context),
    [SHOW_MENU]: () => status.showMenu(),
  };
  context.subscriptions.push(
    log,
    status,
    vscode.workspace.onDidChangeConfiguration((event) => server.settingsChanged(event)),
    ...Object.entries(commands).map(([id, run]) => vscode.commands.registerCommand(id, run)),
  );
  void server.resume();
}

export async function deactivate(): Promise<void> {
  await stop?.();
}
