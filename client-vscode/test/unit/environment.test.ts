import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";

import type { Environment } from "../../src/install/environment";
import { Sandbox } from "./sandbox";

const MAKING = "Making a private Python environment";

/** Install, and return the steps that were reported. */
async function install(environment: Environment): Promise<string[]> {
  const steps: string[] = [];
  await environment.install((step) => steps.push(step));
  assert.ok(await environment.isCurrent());
  return steps;
}

function edition(environment: Environment): string {
  return execFileSync(environment.server, { encoding: "utf8" }).trim();
}

function installedFile(box: Sandbox, name: string): string {
  const lib = join(box.storage, "environment/lib");
  return join(lib, fs.readdirSync(lib)[0] ?? "", "site-packages", name);
}

test("one environment through its life, with the real pip", async (t) => {
  const box = await Sandbox.make(t);
  box.addPython();
  box.publish("helper");
  box.publish("defscribe", 'def main(): print("a namesake from the index")');
  const elsewhere = join(box.folder, "elsewhere");
  Object.assign(box.env, { PIP_TARGET: elsewhere, PIP_USER: "1" });
  const first = box.server("first", "helper");

  await t.test("a cancelled set-up does not count as done", async () => {
    const cancel = new AbortController();
    const work = box.environment(first, cancel.signal).install((step) => {
      if (step.startsWith("Downloading")) setImmediate(() => cancel.abort());
    });
    await assert.rejects(work, { name: "AbortError" });
    assert.equal(await box.environment(first).isCurrent(), false);
  });

  await t.test("offline, the message names the connection and the proxy", async (t) => {
    const index = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
    t.after(() => index.close());
    await once(index, "listening");
    const { port } = index.address() as AddressInfo;
    const online = { ...box.env };
    t.after(() => Object.assign(box.env, online));
    Object.assign(box.env, {
      PIP_NO_INDEX: "0",
      PIP_FIND_LINKS: "",
      PIP_INDEX_URL: `http://127.0.0.1:${port}/simple`,
      PIP_RETRIES: "1",
    });
    await assert.rejects(install(box.environment(first)), /internet connection and any proxy/);
  });

  await t.test("it resumes, and installs the bundled wheel into its own folder", async () => {
    assert.ok(!(await install(box.environment(first))).includes(MAKING));
    assert.equal(edition(box.environment(first)), "first");
    assert.ok(!fs.existsSync(elsewhere));
  });

  await t.test("when it is current, nothing is done", async () => {
    assert.deepEqual(await install(box.environment(first)), []);
  });

  await t.test("an upgrade replaces the server, and fetches only what is new", async () => {
    fs.rmSync(join(box.index, "helper-1.0-py3-none-any.whl"));
    box.publish("newcomer");
    const second = box.environment(box.server("second", "helper", "newcomer"));
    assert.equal(await second.isCurrent(), false);
    await install(second);
    assert.equal(edition(second), "second");
  });

  await t.test("a half-installed package is noticed, and two windows mend it once", async () => {
    box.publish("helper");
    fs.rmSync(installedFile(box, "helper.py"));
    const steps = await Promise.all([1, 2].map(() => install(box.environment(first))));
    assert.equal(steps.flat().filter((step) => step === MAKING).length, 1);
    assert.ok(steps.flat().includes("Waiting for another window"));
    assert.equal(edition(box.environment(first)), "first");
  });

  await t.test("it is not current once another Python is chosen, or its own is gone", async () => {
    box.sources.chosen = box.python;
    assert.equal(await box.environment(first).isCurrent(), false);
    box.sources.chosen = "";
    fs.rmSync(join(box.storage, "environment/bin/python"));
    assert.equal(await box.environment(first).isCurrent(), false);
  });
});

test("with no Python, the message says to install one", async (t) => {
  const box = await Sandbox.make(t);
  await assert.rejects(install(box.environment(box.server("first"))), {
    message: /Python 3\.11 or later was not found\. Install it/,
    remedy: "python",
  });
});

test("uv goes before Python, and a full disk is named with its folder", async (t) => {
  const box = await Sandbox.make(t);
  box.program("python3", "exit 1");
  box.program(
    "uv",
    `[ "$1" = venv ] && exec mkdir "$5"
     echo "  Caused by: No space left on device (os error 28)" >&2; exit 2`,
  );
  await assert.rejects(install(box.environment(box.server("first"))), (error: Error) => {
    assert.match(error.message, /disk is full.*free some space/);
    return error.message.includes(box.storage);
  });
});

test("if uv makes no environment, a Python is looked for", async (t) => {
  const box = await Sandbox.make(t);
  box.program("uv", "exit 2");
  box.addPython("python3", "import sys; sys.version_info = (3, 9)");
  await assert.rejects(install(box.environment(box.server("first"))), { remedy: "python" });
  assert.match(box.log.join("\n"), /Passing over .*python3: it is Python 3\.9/);
});

test("the lock of a window that was killed is taken over", async (t) => {
  const box = await Sandbox.make(t);
  const lock = join(box.storage, "environment.lock");
  fs.mkdirSync(lock);
  fs.utimesSync(lock, 0, 0);
  await assert.rejects(install(box.environment(box.server("first"))), { remedy: "python" });
  assert.ok(!fs.existsSync(lock));
});
