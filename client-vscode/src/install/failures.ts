/** What can go wrong in the set-up, each with its remedy. */

import { ProgramError } from "./programs";

/** A failure whose message is written for the user. */
export class Failure extends Error {
  constructor(
    message: string,
    /** What helps besides trying again: getting a Python, or changing a setting. */
    readonly remedy?: "python" | "settings",
  ) {
    super(message);
  }
}

const DISK_FULL = /ENOSPC|EDQUOT|No space left|quota exceeded|not enough space on the disk/i;
const NO_PERMISSION = /EACCES|EPERM|EROFS|Permission denied|Access is denied|Read-only file/i;
const CERTIFICATE = /CERTIFICATE_VERIFY_FAILED|invalid peer certificate/i;
const OFFLINE =
  /connection broken by|ConnectionError|ProxyError|timed out|error sending request|Failed to fetch/i;
const NO_WHEEL = /No matching distribution|No solution found|ResolutionImpossible/i;

/** Turn any error of the set-up into a message with a remedy. */
export function explain(error: unknown, folder: string): Failure {
  if (error instanceof Failure) return error;
  const output = error instanceof ProgramError ? error.output : String(error);
  if (DISK_FULL.test(output)) {
    return new Failure(
      "The disk is full. The set-up needs about 1.5 GB; free some space, then try again. " +
        `The packages go to ${folder}.`,
    );
  }
  // Before the others: pip also ends with "No matching distribution" when it cannot connect.
  if (CERTIFICATE.test(output)) {
    return new Failure(
      "The package index's certificate is not trusted. Behind a company proxy, set " +
        "SSL_CERT_FILE and PIP_CERT to its certificate file, then start VS Code again.",
    );
  }
  if (OFFLINE.test(output)) {
    return new Failure(
      "The Python packages could not be downloaded. Check your internet connection and any " +
        "proxy (the http.proxy setting), then try again.",
    );
  }
  if (NO_WHEEL.test(output)) {
    return new Failure(
      "A package that the server needs has no build for this Python on this system. " +
        "Name another 64-bit Python, 3.11 or later, in the defscribe.python setting.",
      "settings",
    );
  }
  if (NO_PERMISSION.test(output)) {
    return new Failure(
      `A file could not be written. Close other VS Code windows, check that you may write to ` +
        `${folder}, then try again.`,
    );
  }
  const lastLine = output.trim().split("\n").at(-1)?.trim().slice(0, 200) || "no reason given";
  return new Failure(`The set-up failed (${lastLine}). The log has the details.`);
}
