/** What the server adds to the Language Server Protocol. */

import { type Location, NotificationType, RequestType } from "vscode-languageclient/node";

export const WRITE_DOCSTRING = "defscribe.writeDocstring";
export const WRITE_BODY = "defscribe.writeBody";
export const WRITE_TESTED_BODY = "defscribe.writeTestedBody";
export const WRITE_FUNCTION = "defscribe.writeFunction";
export const DOCUMENT_FILE = "defscribe.documentFile";
export const DOCUMENT_WORKSPACE = "defscribe.documentWorkspace";
export const SET_UP = "defscribe.setup";
/** The title of the server's progress while it downloads and builds a model. */
export const SET_UP_PROGRESS = "Setting up the model";

export interface ServerStatus {
  state: "idle" | "loading" | "ready" | "working" | "error";
  detail: string;
  device: "cpu" | "cuda" | null;
}

export interface SearchHit {
  name: string;
  location: Location;
  score: number;
  summary: string | null;
}

export const STATUS = new NotificationType<ServerStatus>("defscribe/status");
export const SEARCH = new RequestType<{ query: string; limit: number }, SearchHit[], void>(
  "defscribe/search",
);
