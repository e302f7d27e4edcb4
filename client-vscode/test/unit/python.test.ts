import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { programFolders } from "../../src/install/programs";
import { findPython } from "../../src/install/python";
import { Sandbox } from "./sandbox";

test("unfit Pythons are passed over, each with its reason in the log", async (t) => {
  const box = await Sandbox.make(t);
  box.addPython("python", "import sys; sys.version_info = (3, 10)");
  box.addPython("python3", "import sys; sys.maxsize = 2**31 - 1");
  box.program("python3.11", "exit 127");
  const fit = box.addPython("python3.12");
  assert.equal(await findPython(box.sources, box.runtime()), fit);
  assert.match(box.log.join("\n"), /is Python 3\.10.*\n.*64-bit.*\n.*does not run.*\nUsing/);
});

test("the Python extension's interpreters are tried when the folders hold none", async (t) => {
  const box = await Sandbox.make(t);
  box.sources.others = () => Promise.resolve([join(box.folder, "gone"), box.python]);
  assert.equal(await findPython(box.sources, box.runtime()), box.python);
});

test("a Python without venv is named, with the package that adds it", async (t) => {
  const box = await Sandbox.make(t);
  box.addPython("python3", "import sys; sys.modules['ensurepip'] = None");
  await assert.rejects(findPython(box.sources, box.runtime()), /python3 lacks .* python3-venv/);
});

test("an unfit choice of the user's is an error, not a reason to take another", async (t) => {
  const box = await Sandbox.make(t);
  box.addPython();
  for (const [chosen, message] of [
    [".venv/bin/python", /not an absolute path/],
    [box.program("other", "true"), /not a Python/],
  ] as const) {
    const found = findPython({ ...box.sources, chosen }, box.runtime());
    await assert.rejects(found, { message, remedy: "settings" });
  }
});

test("relative entries of PATH are never searched", () => {
  const folders = programFolders({ PATH: ".:bin::/tools" });
  assert.equal(folders[0], "/tools");
  assert.ok(folders.every((folder) => folder.startsWith("/")));
});
