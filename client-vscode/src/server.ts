/** The server's life: set up, started, stopped and restarted, one step at a time. */

import { mkdir } from "node:fs/promises";
import { isAbsolute } from "node:path";
import * as vscode from "vscode";
import { DidChangeConfigurationNotification } from "vscode-languageclient/node";

import { bundledEnvironment } from "./bundle";
import { Connection } from "./connection";
import { askToSetUp, type Report, showFailure, showReady, withProgress } from "./dialogs";
import { explain, Failure } from "./install/failures";
import { PhaseFile } from "./install/phase";
import { STATUS } from "./protocol";
import { changesProgram, processEnvironment, programSetting } from "./settings";
import type { Status } from "./status";

const CANCELLED = new vscode.CancellationError();
// A server that ends twice within this time is left stopped.
const CRASH_WINDOW_MS = 60_000;

export class Server {
  private readonly storage: string;
  private readonly phase: PhaseFile;
  private connection: Connection | undefined;
  private queue = Promise.resolve();
  /** The start that is queued or under way. */
  private starting: AbortController | undefined;
  private lastCrash = -Infinity;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
    private readonly status: Status,
  ) {
    this.storage = context.globalStorageUri.fsPath;
    this.phase = new PhaseFile(this.storage);
  }

  /** Start as far as the user's earlier answers allow, asking only if there are none. */
  async resume(): Promise<void> {
    const phase = this.phase.read();
    if (programSetting("serverPath") || phase === "done" || phase === "agreed") {
      await this.restart();
    } else {
      await this.stop();
      this.status.set("off");
      if (phase === "unasked") await this.demand();
    }
  }

  /** Return the running server for something that the user asked for, setting it up if need be. */
  async demand(): Promise<Connection | undefined> {
    if (!this.connection && !this.starting) await this.restart();
    while (this.starting) await this.queue;
    return this.connection;
  }

  /** Set up, or say that there is no need to. */
  async setUp(): Promise<void> {
    if (this.connection && !this.starting) void showReady();
    else await this.demand();
  }

  async restart(): Promise<void> {
    // Outside the queue, since a question may lie unanswered for ever.
    if (!(await this.hasConsent())) return;
    void this.stop();
    const attempt = (this.starting = new AbortController());
    this.queue = this.queue.then(() => this.start(attempt));
    await this.queue;
  }

  stop(): Promise<void> {
    this.starting?.abort();
    return (this.queue = this.queue.then(() => this.disconnect()));
  }

  async settingsChanged(event: vscode.ConfigurationChangeEvent): Promise<void> {
    if (changesProgram(event)) {
      // The change may be the remedy for a set-up that failed.
      await (this.phase.read() === "paused" ? this.restart() : this.resume());
    } else if (event.affectsConfiguration("defscribe") && this.connection?.isRunning()) {
      const { type } = DidChangeConfigurationNotification;
      await this.connection.sendNotification(type, { settings: {} });
    }
  }

  private async hasConsent(): Promise<boolean> {
    // A server of the user's own asks before its download by itself.
    if (programSetting("serverPath")) return true;
    const isOpen = () => ["unasked", "declined"].includes(this.phase.read());
    if (!isOpen()) return true;
    const answer = await askToSetUp();
    // Another window may have been answered meanwhile.
    if (answer !== undefined && isOpen()) this.phase.write(answer ? "agreed" : "declined");
    return answer === true;
  }

  private async start(attempt: AbortController): Promise<void> {
    const { signal } = attempt;
    const own = programSetting("serverPath");
    try {
      signal.throwIfAborted();
      this.status.set("loading", "starting the server");
      await mkdir(this.storage, { recursive: true });
      await (own ? this.startOwn(own) : this.startBundled(attempt));
      await vscode.commands.executeCommand("setContext", "defscribe.running", true);
    } catch (error) {
      await this.disconnect();
      if (signal.aborted && signal.reason !== CANCELLED) return;
      if (!own && this.phase.read() === "agreed") this.phase.write("paused");
      if (signal.aborted) this.status.set("off", "cancelled; click to go on");
      else this.fail(explain(error, this.storage));
    } finally {
      if (this.starting === attempt) this.starting = undefined;
    }
  }

  private async startOwn(program: string): Promise<void> {
    if (!isAbsolute(program) || !(await this.connect(program))) {
      throw new Failure(
        `${program} did not start. The defscribe.serverPath setting must be empty, or the ` +
          "absolute path of a defscribe program.",
        "settings",
      );
    }
  }

  private async startBundled(attempt: AbortController): Promise<void> {
    const environment = await bundledEnvironment(this.context, this.log, attempt.signal);
    const isFirst = this.phase.read() !== "done";
    const isCurrent = await environment.isCurrent();
    const work = async (report: Report) => {
      if (!isCurrent) await environment.install(report);
      report("Starting the server");
      const connection = await this.connect(environment.server);
      if (!connection) {
        await environment.distrust();
        throw new Failure("The server did not start. Try again to repair its installation.");
      }
      if (isFirst) await connection.setUpModel(report, attempt.signal);
    };
    if (isFirst) this.phase.write("agreed");
    if (isCurrent && !isFirst) await work(() => undefined);
    else await withProgress(() => attempt.abort(CANCELLED), work);
    if (isFirst) {
      this.phase.write("done");
      void showReady();
    }
  }

  private async connect(command: string): Promise<Connection | undefined> {
    this.log.info(`Starting ${command} serve`);
    const options = { cwd: this.storage, env: processEnvironment() };
    const connection = new Connection({ command, args: ["serve"], options }, this.log, () => {
      // A start that is under way reports its own failure.
      if (this.connection === connection && !this.starting) this.crashed();
    });
    connection.onNotification(STATUS, ({ state, detail, device }) => {
      if (this.connection === connection) this.status.set(state, detail, device);
    });
    this.connection = connection;
    try {
      await connection.start();
    } catch {
      return undefined; // The library has logged the cause.
    }
    this.status.set("idle");
    return connection;
  }

  private async disconnect(): Promise<void> {
    const { connection } = this;
    this.connection = undefined;
    // If it does not stop when asked, the library logs that and kills it.
    await connection?.dispose().catch(() => undefined);
    void vscode.commands.executeCommand("setContext", "defscribe.running", false);
  }

  private crashed(): void {
    const isRepeated = Date.now() - this.lastCrash < CRASH_WINDOW_MS;
    this.lastCrash = Date.now();
    if (isRepeated) {
      void this.stop();
      this.fail(new Failure("The server stopped twice in a minute. The log may say why."));
    } else {
      void this.restart();
    }
  }

  private fail(failure: Failure): void {
    this.log.error(failure.message);
    this.status.set("error", failure.message);
    void showFailure(failure);
  }
}
