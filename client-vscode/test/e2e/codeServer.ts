/** A code-server of its own for the tests: a fresh home, with only the packaged extension in it. */

import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { homedir, tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";

import { findPrograms, programFolders } from "../../src/install/programs";

export const ROOT = resolve(__dirname, "../../..");
const PASSED_ON = /^(PIP_.*|UV_.*|.*(CERT|CA_BUNDLE).*|.*_PROXY|LANG)$/i;

export function program(name: RegExp, advice: string): string {
  const [found] = findPrograms(name, programFolders(process.env));
  if (!found) throw new Error(`The end-to-end tests need ${advice}.`);
  return found;
}

/** Return the folder into which a package from conda-forge is installed, on first use. */
function fromCondaForge(name: string, version: string, ...options: string[]): string {
  const cache = process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache");
  const prefix = join(cache, "defscribe-tests", `${name}-${version}`);
  const done = join(prefix, "complete");
  if (!fs.existsSync(done)) {
    const micromamba = program(/^micromamba$/, "micromamba on PATH");
    fs.rmSync(prefix, { recursive: true, force: true });
    const create = ["create", "-y", "-q", "-p", prefix, "--override-channels", "-c", "conda-forge"];
    execFileSync(micromamba, [...create, ...options, `${name}=${version}`], { stdio: "inherit" });
    fs.writeFileSync(done, "");
  }
  return prefix;
}

export class CodeServer {
  readonly home = fs.mkdtempSync(join(tmpdir(), "defscribe-e2e-"));
  readonly data = join(this.home, "data");
  readonly storage = join(this.data, "User/globalStorage/defscribe.defscribe");
  private child: ChildProcess | undefined;

  /** Install the extension, start with some more environment variables, and return the address. */
  async start(variables: Record<string, string>): Promise<string> {
    const command = join(fromCondaForge("code-server", "4.114"), "bin/code-server");
    const env = {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => PASSED_ON.test(name))),
      // conda-forge's launcher takes its Node from PATH.
      PATH: [dirname(command), process.env.PATH].join(delimiter),
      ...variables,
      HOME: this.home,
      EXTENSIONS_GALLERY: "{}",
    };
    // VS Code takes PATH from a login shell, and /etc/profile would reset it.
    const path = `'${env.PATH.replaceAll("'", "'\\''")}'`;
    fs.writeFileSync(join(this.home, ".profile"), `export PATH=${path}\n`);
    const folders = ["--user-data-dir", this.data, "--extensions-dir", join(this.home, "ext")];
    const vsix = join(ROOT, "dist/defscribe.vsix");
    execFileSync(command, [...folders, "--install-extension", vsix], { env });
    this.configure({});
    const quiet = ["telemetry", "update-check", "proxy", "getting-started-override"];
    const address = ["--bind-addr", "127.0.0.1:0", "--auth", "none"];
    const child = spawn(command, [...folders, ...address, ...quiet.map((q) => `--disable-${q}`)], {
      env,
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    });
    this.child = child;
    process.once("exit", () => {
      if (this.kill()) fs.rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
    });
    for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));
    return new Promise((resolve, reject) => {
      createInterface({ input: child.stdout }).on("line", (line) => {
        const url = /listening on (http:\/\/127\.0\.0\.1:\d+)/.exec(line)?.[1];
        if (url) resolve(url);
      });
      child.on("exit", () => reject(new Error("code-server ended before it listened")));
    });
  }

  /** Add Microsoft's Python extension, whose language server is Jedi, for windows opened later. */
  addPythonExtension(): void {
    const version = "2023.14.0";
    const prefix = fromCondaForge("vscode-python", version, "--no-deps");
    const path = join(prefix, `share/code-server/extensions/ms-python.python-${version}`);
    // conda-forge's build leaves Jedi out.
    const jedi = join(path, "pythonFiles/lib/jedilsp");
    if (!fs.existsSync(jedi)) {
      const install = ["install", "--quiet", "--target", jedi, "jedi-language-server==0.41.4"];
      execFileSync(program(/^python3$/, "python3 on PATH"), ["-m", "pip", ...install], {
        stdio: "pipe",
      });
    }
    const list = join(this.home, "ext/extensions.json");
    const installed = JSON.parse(fs.readFileSync(list, "utf8")) as unknown[];
    const added = {
      identifier: { id: "ms-python.python" },
      version,
      location: { scheme: "file", path },
    };
    fs.writeFileSync(list, JSON.stringify([...installed, added]));
  }

  /** Replace the user's settings. Those always there only quieten VS Code itself. */
  configure(settings: Record<string, unknown>): void {
    const quiet = {
      "chat.disableAIFeatures": true,
      "extensions.ignoreRecommendations": true,
      "files.autoSave": "off",
      "editor.minimap.enabled": false,
      "python.experiments.enabled": false,
      "python.languageServer": "Jedi",
      "telemetry.telemetryLevel": "off",
      "workbench.colorTheme": "Dark Modern",
      "workbench.secondarySideBar.defaultVisibility": "hidden",
      "workbench.startupEditor": "none",
      "security.workspace.trust.startupPrompt": "always",
    };
    // In a remote window, as this is, the user keeps machine-scoped settings in the second file.
    for (const [owner, values] of Object.entries({ User: quiet, Machine: settings })) {
      fs.mkdirSync(join(this.data, owner), { recursive: true });
      fs.writeFileSync(join(this.data, owner, "settings.json"), JSON.stringify(values));
    }
  }

  /** Make a folder in the home from names and contents; what is not a string is written as JSON. */
  folder(name: string, files: Record<string, unknown>): string {
    for (const [file, content] of Object.entries(files)) {
      const path = join(this.home, name, file);
      fs.mkdirSync(dirname(path), { recursive: true });
      fs.writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
    }
    return join(this.home, name);
  }

  /** Return the extension's log, of all windows so far. */
  log(): string {
    const logs = join(this.data, "logs");
    const files = fs.existsSync(logs)
      ? (fs.readdirSync(logs, { recursive: true }) as string[])
      : [];
    return files
      .filter((file) => file.endsWith("defscribe.log"))
      .map((file) => fs.readFileSync(join(logs, file), "utf8"))
      .join("");
  }

  /** Return the process ids of the language servers that run from this profile. */
  servers(): number[] {
    const command = `${join(this.storage, "environment/bin/defscribe")} serve`;
    return execFileSync("ps", ["-Aww", "-o", "pid=,args="], { encoding: "utf8" })
      .split("\n")
      .filter((line) => line.endsWith(command))
      .map((line) => parseInt(line));
  }

  async stop(): Promise<void> {
    if (this.child && this.kill()) await once(this.child, "exit");
    fs.rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }

  private kill(): boolean {
    const { pid, exitCode, signalCode } = this.child ?? {};
    return !!pid && exitCode === null && !signalCode && process.kill(-pid, "SIGKILL");
  }
}
