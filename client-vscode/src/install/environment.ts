/** The private Python environment that holds the server. */

import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";

import { explain } from "./failures";
import { withLock } from "./lock";
import { findPrograms, run, succeeds, type Runtime } from "./programs";
import { findPython, type PythonSources } from "./python";

export interface Wheel {
  path: string;
  /** Tells builds apart even when their version numbers are equal. */
  sha256: string;
  /** The optional packages to install with it, as "[gpu]". */
  extras?: string;
}

type Report = (step: string) => void;

const PIP_OPTIONS = ["--no-user", "--no-input", "--no-compile", "--disable-pip-version-check"];

// pip and uv take a package whose installation was cut short for a whole one.
const CHECK_FILES = `
import csv, sys
from importlib.metadata import distributions
for package in distributions():
    record = package.read_text("RECORD") or sys.exit("A package has no list of its files.")
    for path, digest, _ in filter(None, csv.reader(record.splitlines())):
        if digest and not package.locate_file(path).exists():
            sys.exit(path + " is missing.")
`;

export class Environment {
  /** The server's console script. */
  readonly server: string;
  private readonly folder: string;
  private readonly python: string;

  constructor(
    private readonly storage: string,
    private readonly wheel: Wheel,
    private readonly sources: PythonSources,
    private readonly runtime: Runtime,
  ) {
    this.folder = join(storage, "environment");
    const [programs, suffix] = process.platform === "win32" ? ["Scripts", ".exe"] : ["bin", ""];
    this.python = join(this.folder, programs, `python${suffix}`);
    this.server = join(this.folder, programs, `defscribe${suffix}`);
  }

  /** Tell whether it holds this very wheel, and whether the Python under it is still there. */
  async isCurrent(): Promise<boolean> {
    const installed = (await this.note("wheel")) ?? "";
    return installed.startsWith(this.wanted()) && (await this.isUsable("sys"));
  }

  /** Make it current, keeping what an interrupted set-up or an earlier version left in it. */
  async install(report: Report): Promise<void> {
    const waiting = () => report("Waiting for another window");
    try {
      await withLock(`${this.folder}.lock`, this.runtime.signal, waiting, async () => {
        if (!(await this.isCurrent())) await this.update(report);
      });
    } catch (error) {
      this.runtime.signal.throwIfAborted();
      throw explain(error, this.storage);
    }
  }

  /** Have the next `install` check and mend it. */
  async distrust(): Promise<void> {
    await rm(this.notePath("wheel"), { force: true });
  }

  private wanted(): string {
    return this.wheel.sha256 + (this.wheel.extras ?? "");
  }

  private async update(report: Report): Promise<void> {
    await this.distrust();
    const [uv] = this.sources.chosen ? [] : findPrograms(/^uv$/, this.sources.folders);
    if (!(await this.reuse(uv, report))) {
      report("Making a private Python environment");
      await this.fill(await this.create(uv), report);
    }
    await writeFile(this.notePath("wheel"), this.wanted());
  }

  private async reuse(found: string | undefined, report: Report): Promise<boolean> {
    const isWhole = () => succeeds([this.python, "-I", "-c", CHECK_FILES], this.runtime);
    const hasPip = await this.isUsable("pip");
    const uv = hasPip ? undefined : found;
    if (!(hasPip || (uv && (await this.isUsable("sys")))) || !(await isWhole())) return false;
    report("Installing the server");
    await this.installWheel(uv, ["--force-reinstall", "--no-deps"]);
    await this.fill(uv, report);
    return true;
  }

  /** Make an empty environment, and return uv if that is what made it. */
  private async create(uv: string | undefined): Promise<string | undefined> {
    const clear = () => rm(this.folder, { recursive: true, force: true });
    await clear();
    const options = ["--no-project", "--python", ">=3.11", this.folder];
    const byUv = uv && (await succeeds([uv, "venv", ...options], this.runtime));
    if (byUv) {
      this.runtime.log(`Using ${uv}.`);
    } else {
      await clear();
      const python = await findPython(this.sources, this.runtime);
      await run([python, "-I", "-m", "venv", this.folder], this.runtime);
    }
    await writeFile(this.notePath("python"), this.sources.chosen);
    return byUv ? uv : undefined;
  }

  private async fill(uv: string | undefined, report: Report): Promise<void> {
    report("Downloading Python packages");
    await this.installWheel(uv, [], (line) => {
      const name = /^(?:Collecting|Downloading) ([\w.-]+)/.exec(line)?.[1];
      if (name) report(`Downloading ${name}`);
      if (line.startsWith("Installing collected")) report("Installing Python packages");
    });
  }

  /** The server is given by its path alone: in a registry, its name may be anyone's. */
  private async installWheel(uv: string | undefined, options: string[], hear?: Report) {
    const installer = uv
      ? ([uv, "pip", "install", "--python", this.python] as const)
      : ([this.python, "-I", "-u", "-m", "pip", "install", ...PIP_OPTIONS] as const);
    const wheel = this.wheel.path + (this.wheel.extras ?? "");
    const command = [...installer, "--only-binary", ":all:", ...options, wheel] as const;
    this.runtime.log(command.join(" "));
    await run(command, this.runtime, hear);
  }

  private async isUsable(module: string): Promise<boolean> {
    if ((await this.note("python")) !== this.sources.chosen) return false;
    return succeeds([this.python, "-I", "-c", `import ${module}`], { ...this.runtime, log() {} });
  }

  /** Each note is written when its step is complete, so a missing one marks where to resume. */
  private note(step: "python" | "wheel"): Promise<string | undefined> {
    return readFile(this.notePath(step), "utf8").catch(() => undefined);
  }

  private notePath(step: "python" | "wheel"): string {
    return join(this.folder, `defscribe-${step}.txt`);
  }
}
