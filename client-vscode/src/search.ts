/** "Search code by description": a quick pick that asks the server as the user types. */

import * as vscode from "vscode";

import type { Connection } from "./connection";
import { SEARCH, type SearchHit } from "./protocol";
import { plainLabel } from "./text";

const LIMIT = 30;

/** A row with no location is a message. */
type Row = vscode.QuickPickItem & { location?: vscode.Location };

export function search(connection: Connection): void {
  const pick = vscode.window.createQuickPick<Row>();
  pick.title = "Search code by description";
  pick.placeholder = "What does the function do? For example: read settings from a file";
  // Otherwise names that contain the query move to the top. The API's typings leave this out.
  Object.assign(pick, { sortByLabel: false });
  let request: vscode.CancellationTokenSource | undefined;

  pick.onDidChangeValue(async (value) => {
    request?.cancel();
    const { token } = (request = new vscode.CancellationTokenSource());
    pick.busy = true;
    const rows = value.trim() ? await rowsFor(connection, value.trim(), token) : [];
    if (token.isCancellationRequested) return;
    pick.items = rows;
    pick.busy = false;
  });
  pick.onDidAccept(async () => {
    const location = pick.selectedItems[0]?.location;
    if (!location) return;
    pick.hide();
    const { start } = location.range;
    await vscode.window.showTextDocument(location.uri, {
      selection: new vscode.Range(start, start),
    });
  });
  pick.onDidHide(() => {
    request?.cancel();
    pick.dispose();
  });
  pick.show();
}

async function rowsFor(
  connection: Connection,
  query: string,
  token: vscode.CancellationToken,
): Promise<Row[]> {
  try {
    const hits = await connection.sendRequest(SEARCH, { query, limit: LIMIT }, token);
    return hits.length ? hits.map((hit) => rowOf(hit, connection)) : [message(whyNothing())];
  } catch (error) {
    return [message(`The search failed: ${error instanceof Error ? error.message : "no reason"}`)];
  }
}

function rowOf(hit: SearchHit, connection: Connection): Row {
  const location = connection.protocol2CodeConverter.asLocation(hit.location);
  const file = vscode.workspace.asRelativePath(location.uri);
  return {
    label: plainLabel(hit.name),
    description: plainLabel(`${file}:${location.range.start.line + 1}`),
    detail: plainLabel(hit.summary ?? "") || undefined,
    // VS Code would hide a name that lacks the query's letters.
    alwaysShow: true,
    location,
  };
}

function whyNothing(): string {
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (!folders.length) return "Open a folder to search its code";
  const isIndexed = ({ uri }: vscode.WorkspaceFolder) =>
    vscode.workspace.getConfiguration("defscribe", uri).get("index");
  return folders.some(isIndexed) ? "No function matches" : "Turn on defscribe.index to search";
}

function message(text: string): Row {
  return { label: `$(info) ${plainLabel(text)}`, alwaysShow: true };
}
