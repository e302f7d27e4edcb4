/** A stand-in for huggingface.co that serves this machine's cache of it, and can stall. */

import { EventEmitter, once } from "node:events";
import * as fs from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { pipeline } from "node:stream/promises";

const FILE_URL = /^\/([\w.-]+)\/([\w.-]+)\/resolve\/([0-9a-f]{40})\/([\w.-]+)$/;
// The download reports its progress every 10 MB, so this much shows a percentage.
const BYTES_BEFORE_STALL = 40_000_000;

function hubCache(): string {
  const { HF_HUB_CACHE, HF_HOME, XDG_CACHE_HOME } = process.env;
  const home = HF_HOME ?? join(XDG_CACHE_HOME ?? join(homedir(), ".cache"), "huggingface");
  return HF_HUB_CACHE ?? join(home, "hub");
}

/** Every download of weights stalls part of the way, until `release` is called. */
export class FakeHub {
  /** How many downloads of weights have begun, and how many of those are still connected. */
  readonly downloads = { begun: 0, open: 0 };
  /** The files that were asked for and are not in the cache. */
  readonly missing: string[] = [];
  private isReleased = false;
  private readonly events = new EventEmitter();
  private readonly server = createServer((request, response) => {
    // A client that is cancelled hangs up in the middle of a file.
    this.serve(request, response).catch(() => response.destroy());
  });

  /** Listen, and return the environment variables that send a download here. */
  async start(): Promise<Record<string, string>> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    const { port } = this.server.address() as AddressInfo;
    return {
      HF_ENDPOINT: `http://127.0.0.1:${port}`,
      // Otherwise a stall of ten seconds would make the download start again by itself.
      HF_HUB_DOWNLOAD_TIMEOUT: "600",
      no_proxy: [process.env.no_proxy ?? process.env.NO_PROXY, "127.0.0.1"].filter(Boolean).join(),
    };
  }

  release(): void {
    this.isReleased = true;
    this.events.emit("release");
  }

  stop(): void {
    this.server.close();
    this.server.closeAllConnections();
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [, owner, name, commit = "", file = ""] = FILE_URL.exec(request.url ?? "") ?? [];
    const path = join(hubCache(), `models--${owner}--${name}`, "snapshots", commit, file);
    if (!fs.existsSync(path)) {
      if (file) this.missing.push(path);
      response.writeHead(404, { "X-Error-Code": "EntryNotFound" }).end();
      return;
    }
    response.writeHead(200, {
      "Content-Length": fs.statSync(path).size,
      // In the cache, each file is a link to a blob that is named after its ETag.
      ETag: basename(fs.realpathSync(path)),
      "X-Repo-Commit": commit,
    });
    if (request.method === "HEAD") response.end();
    else if (file.endsWith(".safetensors")) await this.sendWithStall(path, response);
    else await pipeline(fs.createReadStream(path), response);
  }

  private async sendWithStall(path: string, response: ServerResponse): Promise<void> {
    this.downloads.begun += 1;
    this.downloads.open += 1;
    response.once("close", () => (this.downloads.open -= 1));
    const start = fs.createReadStream(path, { end: BYTES_BEFORE_STALL - 1 });
    for await (const chunk of start) response.write(chunk);
    if (!this.isReleased) await once(this.events, "release");
    await pipeline(fs.createReadStream(path, { start: BYTES_BEFORE_STALL }), response);
  }
}
