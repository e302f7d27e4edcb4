/** Find and run other programs, with no shell in between. */

import { spawn } from "node:child_process";
import { readdirSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import { createInterface } from "node:readline";

export interface Runtime {
  /** Never the workspace, whose files would then configure pip, uv and pyenv. */
  cwd: string;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  log: (line: string) => void;
}

/** A program could not be started, or ended with a status other than 0. */
export class ProgramError extends Error {
  constructor(
    message: string,
    readonly output: string,
  ) {
    super(message);
  }
}

/** Run a program and return its standard output. When aborted, it waits for the program's end. */
export async function run(
  [program, ...args]: readonly [string, ...string[]],
  { cwd, env, signal, log }: Runtime,
  hear?: (line: string) => void,
): Promise<string> {
  signal.throwIfAborted();
  const child = spawn(program, args, { cwd, env, signal, stdio: "pipe", windowsHide: true });
  child.stdin.end();
  const [answer, output]: [string[], string[]] = [[], []];
  for (const input of [child.stdout, child.stderr]) {
    createInterface({ input }).on("line", (line) => {
      if (input === child.stdout) answer.push(line);
      output.push(line);
      log(line);
      hear?.(line);
    });
  }
  child.on("error", (error) => output.push(error.message));
  const status = await new Promise<number | null>((resolve) => child.on("close", resolve));
  signal.throwIfAborted();
  if (status !== 0) throw new ProgramError(`${program} failed`, output.join("\n"));
  return answer.join("\n");
}

/** Tell whether a program runs to a good end. */
export async function succeeds(
  command: readonly [string, ...string[]],
  runtime: Runtime,
): Promise<boolean> {
  try {
    await run(command, runtime);
    return true;
  } catch (error) {
    if (error instanceof ProgramError) return false;
    throw error;
  }
}

/** Return PATH, and the usual places that an editor started from the desktop may lack on it. */
export function programFolders(env: NodeJS.ProcessEnv): string[] {
  const path = Object.entries(env).find(([name]) => name.toUpperCase() === "PATH")?.[1] ?? "";
  const personal = [".local", ".cargo"].map((folder) => join(homedir(), folder, "bin"));
  const shared = process.platform === "win32" ? [] : ["/opt/homebrew/bin", "/usr/local/bin"];
  // A relative entry would let the current folder supply the program.
  return [...new Set([...path.split(delimiter), ...personal, ...shared])].filter(isAbsolute);
}

/** Return the programs whose names match, folder by folder, and in each the shortest name first. */
export function findPrograms(name: RegExp, folders: readonly string[]): string[] {
  return folders.flatMap((folder) =>
    filesIn(folder)
      .filter((file) => process.platform !== "win32" || /\.exe$/i.test(file))
      .filter((file) => name.test(file.replace(/\.exe$/i, "")))
      .sort((one, other) => one.length - other.length)
      .map((file) => join(folder, file)),
  );
}

function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** Return an environment without what would mix other packages into ours, or ours into others. */
export function isolated(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const mixing = /^(PYTHON(PATH|HOME)|VIRTUAL_ENV|CONDA_PREFIX|PIP_(TARGET|PREFIX|ROOT|PYTHON))$/i;
  return Object.fromEntries(Object.entries(env).filter(([name]) => !mixing.test(name)));
}
