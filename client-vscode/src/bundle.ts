/** The server's wheel that the extension carries, and the environment that it goes into. */

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type * as vscode from "vscode";

import { Environment, type Wheel } from "./install/environment";
import { programFolders } from "./install/programs";
import { knownPythons } from "./pythonExtension";
import { processEnvironment, programSetting, userSetting } from "./settings";

export async function bundledEnvironment(
  context: vscode.ExtensionContext,
  log: vscode.LogOutputChannel,
  signal: AbortSignal,
): Promise<Environment> {
  const bundle = context.asAbsolutePath("dist");
  const wheel = JSON.parse(await readFile(join(bundle, "wheel.json"), "utf8")) as Wheel;
  const storage = context.globalStorageUri.fsPath;
  const env = processEnvironment();
  // The CUDA library is a large download, so only a user who asks for the GPU gets it.
  const extras = userSetting("device") === "cuda" ? "[gpu]" : "";
  return new Environment(
    storage,
    { ...wheel, path: join(bundle, wheel.path), extras },
    {
      chosen: programSetting("python"),
      folders: programFolders(env),
      others: () => knownPythons(log),
    },
    { cwd: storage, env, signal, log: (line) => log.info(line) },
  );
}
