/** One server process, and how its answers are fitted to VS Code. */

import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

import { type Report, showServerMessage } from "./dialogs";
import { Failure } from "./install/failures";
import { SET_UP, SET_UP_PROGRESS, WRITE_DOCSTRING } from "./protocol";
import { serverSettings } from "./settings";

/** While the model is being set up, where the server's progress goes. */
interface Diversion {
  report?: Report;
  token?: lsp.ProgressToken;
}

export class Connection extends lsp.LanguageClient {
  private readonly diversion: Diversion;

  constructor(server: lsp.Executable, log: vscode.LogOutputChannel, onExit: () => void) {
    const diversion: Diversion = {};
    // The library would mark every line of the server's log as an error.
    const toLog = (input: Readable) => {
      createInterface({ input }).on("line", (line) => log.info(line));
    };
    super("defscribe", "defscribe", server, {
      documentSelector: ["file", "untitled", "vscode-notebook-cell"].map((scheme) => ({
        scheme,
        language: "python",
      })),
      outputChannel: log,
      // Until the settings say otherwise, the server runs no examples.
      initializationOptions: { trusted: false },
      stdioOptions: { stdout: toLog, stderr: toLog },
      markdown: { isTrusted: { enabledCommands: [WRITE_DOCSTRING] } },
      middleware: middleware(diversion),
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: lsp.ErrorAction.Continue, handled: true }),
        closed: () => {
          setImmediate(onExit);
          return { action: lsp.CloseAction.DoNotRestart, handled: true };
        },
      },
    });
    this.diversion = diversion;
    this.onNotification(lsp.ShowMessageNotification.type, (message) => {
      log.info(message.message);
      void showServerMessage(message);
    });
  }

  /** Download, build and load the model. The user must have agreed already. */
  async setUpModel(report: Report, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const cancellation = new vscode.CancellationTokenSource();
    signal.addEventListener("abort", () => cancellation.cancel());
    this.diversion.report = report;
    try {
      const { error } = (await this.sendRequest(
        lsp.ExecuteCommandRequest.type,
        { command: SET_UP },
        cancellation.token,
      )) as { error?: string };
      if (error) throw new Failure(`The model could not be set up: ${error}.`);
    } finally {
      this.diversion.report = undefined;
      cancellation.dispose();
    }
  }

  /** Only log: the library would add its own notifications to the one that names the remedy. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }

  protected override fillInitializeParams(params: lsp.InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = { defscribe: { status: true, hoverLink: true } };
  }
}

function middleware(diversion: Diversion): lsp.Middleware {
  // A request that needs the model during its set-up could make the server ask for consent again.
  const isSettingUp = () => diversion.report !== undefined;
  return {
    provideHover: (document, position, token, next) =>
      isSettingUp() ? null : next(document, position, token),
    provideInlineCompletionItems: (document, position, context, token, next) =>
      isSettingUp() ? null : next(document, position, context, token),
    provideCompletionItem: (document, position, context, token, next) =>
      isSettingUp() || showsGhostText(document) ? null : next(document, position, context, token),
    executeCommand: (command, args, next): unknown => {
      // A click on the hover's link takes the focus from the text, and leaves the hover open.
      if (command === WRITE_DOCSTRING)
        void vscode.commands.executeCommand("editor.action.hideHover");
      return next(command, args);
    },
    handleWorkDoneProgress: (token, progress, next) => {
      if (isSettingUp() && progress.kind === "begin" && progress.title === SET_UP_PROGRESS) {
        diversion.token = token;
      }
      if (token !== diversion.token || progress.kind === "end") next(token, progress);
      else if (progress.message) diversion.report?.(progress.message, progress.percentage);
    },
    workspace: {
      configuration: ({ items }) =>
        items.map(({ section, scopeUri }) =>
          section === "defscribe"
            ? serverSettings(scopeUri ? vscode.Uri.parse(scopeUri) : undefined)
            : null,
        ),
    },
  };
}

function showsGhostText(document: vscode.TextDocument): boolean {
  return vscode.workspace.getConfiguration("editor", document).get("inlineSuggest.enabled", true);
}
