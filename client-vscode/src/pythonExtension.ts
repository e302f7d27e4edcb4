/** Ask Microsoft's Python extension, if it is installed, which interpreters it knows. */

import * as vscode from "vscode";

/** The part of `@vscode/python-extension` that is used here. */
interface PythonApi {
  environments: {
    refreshEnvironments(): Promise<void>;
    known: readonly { executable: { uri: vscode.Uri | undefined } }[];
  };
}

/** Return the known interpreters, except those that the workspace itself supplies. */
export async function knownPythons(log: vscode.LogOutputChannel): Promise<string[]> {
  const extension = vscode.extensions.getExtension<PythonApi>("ms-python.python");
  if (!extension || !vscode.workspace.isTrusted) return [];
  try {
    const { environments } = await extension.activate();
    await environments.refreshEnvironments();
    return environments.known.flatMap(({ executable: { uri } }) =>
      uri && !vscode.workspace.getWorkspaceFolder(uri) ? [uri.fsPath] : [],
    );
  } catch (error) {
    log.warn(`The Python extension gave no interpreters: ${String(error)}`);
    return [];
  }
}
