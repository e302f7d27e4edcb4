import assert from "node:assert/strict";
import { test } from "node:test";

import { explain } from "../../src/install/failures";
import { ProgramError } from "../../src/install/programs";

const NOT_FOUND = "\nERROR: No matching distribution found for ctranslate2<5,>=4.9.5";
const PIP_OS_ERROR = "ERROR: Could not install packages due to an OSError:";

for (const [cause, output, message] of [
  ["a full disk", `${PIP_OS_ERROR} [Errno 28] No space left on device`, /disk is full.*\/storage/],
  ["a quota", `${PIP_OS_ERROR} [Errno 122] Disk quota exceeded`, /disk is full/],
  ["a locked file", `${PIP_OS_ERROR} [WinError 5] Access is denied`, /Close other.*\/storage/],
  [
    "no network for pip",
    `WARNING: Retrying after connection broken by 'NewConnectionError(...)'${NOT_FOUND}`,
    /Check your internet connection/,
  ],
  ["no network for uv", "Caused by: error sending request for url", /Check your internet/],
  [
    "a proxy's certificate",
    `connection broken by 'SSLError([SSL: CERTIFICATE_VERIFY_FAILED])'${NOT_FOUND}`,
    /SSL_CERT_FILE/,
  ],
  ["a Python that has no wheels", NOT_FOUND, /no build for this Python.*defscribe\.python/],
  ["anything else", "Collecting numpy\nERROR: something new\n", /\(ERROR: something new\).*log/],
] as const) {
  test(`the message for ${cause}`, () => {
    assert.match(explain(new ProgramError("failed", output), "/storage").message, message);
  });
}

test("a full disk is also recognised in Node's own errors", () => {
  const error = new Error("ENOSPC: no space left on device, mkdir");
  assert.match(explain(error, "/storage").message, /disk is full/);
});
