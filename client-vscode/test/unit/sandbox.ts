/** A temporary folder with small wheels in it, from which the real pip and uv install. */

import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { devNull, tmpdir } from "node:os";
import { join } from "node:path";
import type { TestContext } from "node:test";

import { Environment, type Wheel } from "../../src/install/environment";
import { isolated, programFolders, type Runtime } from "../../src/install/programs";
import { findPython, type PythonSources } from "../../src/install/python";

const WRITE_WHEEL = `
import sys, zipfile
path, name, code, *needs = sys.argv[1:]
info = name + "-1.0.dist-info/"
files = {
    name + ".py": code,
    info + "METADATA": f"Metadata-Version: 2.1\\nName: {name}\\nVersion: 1.0\\n"
    + "".join(f"Requires-Dist: {need}\\n" for need in needs),
    info + "WHEEL": "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n",
    info + "entry_points.txt": f"[console_scripts]\\n{name} = {name}:main\\n",
}
files[info + "RECORD"] = "".join(f"{file},sha256=unchecked,1\\n" for file in files)
with zipfile.ZipFile(path, "w") as wheel:
    for file, text in files.items():
        wheel.writestr(file, text)
`;

export class Sandbox {
  readonly folder = fs.mkdtempSync(join(tmpdir(), "defscribe unit é-"));
  readonly storage = this.subfolder("storage");
  /** The only folder in which programs are looked for. */
  readonly bin = this.subfolder("bin");
  /** Stands in for the package index. */
  readonly index = this.subfolder("index");
  readonly log: string[] = [];
  readonly sources: PythonSources = {
    chosen: "",
    folders: [this.bin],
    others: () => Promise.resolve([]),
  };
  readonly env: NodeJS.ProcessEnv = {
    PATH: process.env.PATH,
    HOME: this.folder,
    PIP_CONFIG_FILE: devNull,
    PIP_NO_INDEX: "1",
    PIP_FIND_LINKS: "../index",
  };
  /** The real interpreter, past any version manager's shim. */
  python = "";

  static async make(context: TestContext): Promise<Sandbox> {
    const sandbox = new Sandbox();
    context.after(() => fs.rmSync(sandbox.folder, { recursive: true, force: true }));
    const runtime = { ...sandbox.runtime(), env: process.env, log() {} };
    const sources = { ...sandbox.sources, folders: programFolders(process.env) };
    const ask = ["-c", "import sys; print(sys.executable, end='')"];
    sandbox.python = execFileSync(await findPython(sources, runtime), ask, { encoding: "utf8" });
    return sandbox;
  }

  runtime(signal = new AbortController().signal): Runtime {
    return { cwd: this.storage, env: isolated(this.env), signal, log: (l) => this.log.push(l) };
  }

  environment(wheel: Wheel, signal?: AbortSignal): Environment {
    return new Environment(this.storage, wheel, this.sources, this.runtime(signal));
  }

  /** Put a shell script among the programs. */
  program(name: string, script: string): string {
    const path = join(this.bin, name);
    fs.writeFileSync(path, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    return path;
  }

  /** Put the real Python among the programs, after some code that alters what it reports. */
  addPython(name = "python3", pretence = ""): string {
    const start = `exec "${this.python}"`;
    return this.program(name, pretence ? `${start} -c "${pretence}; $3"` : `${start} "$@"`);
  }

  /** Return a wheel of a server that prints its edition, and that needs the given packages. */
  server(edition: string, ...needs: string[]): Wheel {
    const code = [...needs.map((need) => `import ${need}`), `def main(): print("${edition}")`];
    const folder = this.subfolder(edition);
    return { path: this.wheel(folder, "defscribe", code.join("\n"), needs), sha256: edition };
  }

  publish(name: string, code = ""): void {
    this.wheel(this.index, name, code, []);
  }

  private wheel(folder: string, name: string, code: string, needs: string[]): string {
    const path = join(folder, `${name}-1.0-py3-none-any.whl`);
    execFileSync(this.python, ["-c", WRITE_WHEEL, path, name, code, ...needs]);
    return path;
  }

  private subfolder(name: string): string {
    fs.mkdirSync(join(this.folder, name), { recursive: true });
    return join(this.folder, name);
  }
}
