/**
 * The packaged extension in VS Code, with the real server and model, from a fresh profile on.
 * The tests share one window and run in order. Screenshots and the log go to client-vscode/.test.
 */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";

import { CodeServer, ROOT } from "./codeServer";
import { FakeHub } from "./fakeHub";
import { eventually, RESULTS, Workbench } from "./workbench";

const QUESTION = "needs to download";
const PROGRESS = "Setting up defscribe";
const SET_UP_MS = 300_000;

const INVENTORY = fs.readFileSync(join(ROOT, "examples/inventory.py"), "utf8");
const STUB = 'def circle_area(radius: float) -> float:\n    """Return the area of a circle."""\n';
const SCALE = "def scale(values, factor):\n    return [value * factor for value in values]\n";
const DOUBLE = 'def double(x):\n    """Return twice x.\n\n    >>> double(4)\n    8\n    """\n';
const GOOGLE = /"""[A-Z][^]*Args:\n +values: \w[^]*factor: \w[^]*Returns:[^]*"""\n +return \[/;
const NUMPY = /Parameters\n +-{10}\n +values/;
const SPHINX = /:param values: \w/;

const host = new CodeServer();
const hub = new FakeHub();
const FILES = { "inventory.py": INVENTORY, "shapes.py": `${STUB}    ...\n`, "scale.py": SCALE };
const project = host.folder("shop", FILES);
let code: Workbench;
let isSetUp = false;

before(async () => {
  fs.rmSync(RESULTS, { recursive: true, force: true });
  fs.mkdirSync(RESULTS);
  code = await Workbench.launch(await host.start(await hub.start()));
});

after(async () => {
  try {
    fs.writeFileSync(join(RESULTS, "defscribe.log"), host.log());
    await code.screenshot("last");
    await code.close();
  } finally {
    hub.stop();
    await host.stop();
  }
});

/** A test that needs the set-up, and that clears up after a failure so that the next can run. */
function feature(name: string, body: () => Promise<void> | void): void {
  test(name, async () => {
    assert.ok(isSetUp, "the set-up did not finish");
    try {
      await body();
    } catch (error) {
      await code.screenshot(`failed-${name.replace(/\W+/g, "-")}`);
      host.configure({});
      await code.press("Escape", "Escape");
      await code.command("View: Revert and Close Editor");
      throw error;
    }
  });
}

async function undoRestores(text: string): Promise<void> {
  await code.press("Control+z");
  await code.expectText(text);
}

/** Write the docstring of `scale` with the key, check it, and undo it. */
async function documentScale(expected: RegExp): Promise<void> {
  await code.goTo("def scale");
  await code.press("Shift+Alt+W");
  await code.expectText(expected);
  await undoRestores(SCALE);
}

/** Settings files are noticed a moment after they change, so one early miss is no failure. */
async function documentScaleSoon(expected: RegExp): Promise<void> {
  await eventually(async () => {
    await code.goTo("def scale");
    await code.press("Shift+Alt+W");
    const text = await code.expectText(/"""/);
    await undoRestores(SCALE);
    assert.match(text, expected);
  });
}

test("the first use asks, and Not now is remembered", async () => {
  await code.open("folder", project, true);
  await code.openFile("inventory.py");
  assert.match(await code.notification(QUESTION).innerText(), /under 1 GB/);
  await code.screenshot("question");
  await code.answer(QUESTION, "Not now");
  await code.reload();
  await code.expectStatus(/set up/);
  assert.equal(await code.notification(QUESTION).count(), 0);
  assert.ok(!fs.existsSync(join(host.storage, "environment")));
});

test("a set-up that fails names its remedy", async () => {
  host.configure({ "defscribe.python": join(host.home, "no-python") });
  await code.reload();
  await code.status.click();
  await code.answer(QUESTION, "Set up");
  const failure = code.notification(/does not run.*defscribe\.python setting/);
  await failure.getByRole("button", { name: "Open settings" }).waitFor();
  await code.expectStatus(/error/);
  await code.screenshot("failure");
  await code.command("Notifications: Clear All Notifications");
});

/** Wait until the set-up shows the model's download, which the hub has stalled. */
async function reachStall(downloadsBegun: number): Promise<void> {
  await eventually(() => assert.ok(hub.downloads.begun || hub.missing.length), SET_UP_MS);
  assert.deepEqual(hub.missing, [], "the model must be in the Hugging Face cache: defscribe setup");
  await eventually(() => assert.deepEqual(hub.downloads, { begun: downloadsBegun, open: 1 }));
  await code.notification(/SmolLM2.*%/).waitFor();
}

test("the set-up can be cancelled, and resumes without a second question", async () => {
  // VS Code loses a toast that comes right after the notifications were cleared.
  await code.notification(/does not run/).waitFor({ state: "hidden" });
  await code.page.waitForTimeout(2000);
  host.configure({});
  await code.notification(PROGRESS).waitFor();
  await code.screenshot("packages");
  await reachStall(1);
  await code.answer(PROGRESS, "Cancel");
  await code.expectStatus(/set up/);
  await eventually(() => assert.deepEqual(hub.downloads, { begun: 1, open: 0 }));

  await code.status.click();
  await reachStall(2);
  await code.screenshot("model");
  await code.reload();
  await reachStall(3);
  hub.release();
  await code.notification("defscribe is ready").waitFor({ timeout: SET_UP_MS });
  await code.expectStatus(/[CG]PU/);
  isSetUp = true;
  assert.equal(await code.notification(QUESTION).count(), 0);
  assert.equal(host.log().match(/Using \//g)?.length, 1, "the environment was made once");
  assert.deepEqual(fs.readdirSync(project).sort(), Object.keys(FILES).sort());
});

feature("the example works in an untitled buffer", async () => {
  await code.answer("defscribe is ready", "Try an example");
  const example = fs.readFileSync(join(ROOT, "client-vscode/walkthrough/example.txt"), "utf8");
  await code.expectText(example);
  await code.press("Shift+Alt+W");
  await code.expectText(/Args:\n +values [^]*Raises:\n +ValueError: /);
  await code.screenshot("example");
  await undoRestores(example);
  await code.command("View: Revert and Close Editor");
});

feature("a hover shows a docstring, and its link inserts it", async () => {
  await code.openFile("inventory.py");
  await code.pointAt("load_inventory");
  await code.hover.getByText("Generated by defscribe").waitFor();
  await code.screenshot("hover");
  const shown = await code.hover.locator(".monaco-tokenized-source").innerText();
  await code.hover.getByText("Insert docstring").click();
  const text = await code.expectText(/-> Inventory:\n +"""/);
  const start = shown.split(/\s+/).slice(0, 4).join(" ");
  assert.ok(text.includes(`"""${start}`), `"${start}" is what was inserted`);
  await code.press("Control+z");
  await code.expectText(/-> Inventory:\n +inventory = /);
});

feature("search lists the server's hits in its order, as plain text, and opens one", async () => {
  const names = () =>
    code.rows.locator(".quick-input-list-row:first-child .label-name").allInnerTexts();
  const box = code.page.locator(".quick-input-box input");
  await code.openFile("scale.py");
  host.folder("shop", { "bell.py": 'def ring():\n    """Sound the $(bell) alarm."""\n' });
  await code.command("defscribe: Search code by description");
  await code.page.getByPlaceholder("What does the function do?").waitFor();
  const ask = async (query: string, check: () => Promise<void>) =>
    eventually(async () => {
      await box.clear();
      await box.fill(query);
      await eventually(check, 3000);
    }, 30_000);

  await ask("sound the alarm", async () => assert.equal((await names())[0], "ring"));
  assert.match(await code.rows.first().innerText(), /Sound the \$.?\(bell\) alarm/);
  assert.equal(await code.rows.locator(".codicon-bell").count(), 0);

  // Several names hold this word, which is when VS Code would sort them its own way.
  await ask("inventory", async () => {
    const program = join(host.storage, "environment/bin/defscribe");
    const options = { cwd: project, env: { HOME: host.home }, encoding: "utf8" } as const;
    const json = execFileSync(program, ["search", "inventory", "--json", "--top", "4"], options);
    const best = (JSON.parse(json) as { name: string }[]).map(({ name }) => name);
    assert.deepEqual((await names()).slice(0, 4), best);
  });

  await box.clear();
  await box.pressSequentially("read the stock from a csv file", { delay: 20 });
  await eventually(async () => assert.equal((await names())[0], "load_inventory"), 30_000);
  await code.page.locator(".quick-input-progress.active").waitFor({ state: "hidden" });
  await code.screenshot("search");
  await code.press("Enter");
  await code.page.locator(".tab.active", { hasText: "inventory.py" }).waitFor();
  const line = INVENTORY.split("\n").findIndex((text) => text.startsWith("def load_inventory"));
  await code.page
    .locator(".statusbar")
    .getByText(`Ln ${line + 1}, Col 5`)
    .waitFor();
});

feature("the light bulb writes a docstring, and one undo reverts it", async () => {
  await code.openFile("scale.py");
  await code.goTo("return");
  // Soon after the cursor moves, VS Code lists the actions again and voids the earlier list.
  await code.page.waitForTimeout(2000);
  await code.editor.locator(".lightBulbWidget, .codicon-gutter-lightbulb").first().click();
  const action = code.page.locator(".action-widget").getByText("Write docstring", { exact: true });
  await action.waitFor();
  await code.screenshot("light-bulb");
  await code.press("Enter");
  await code.expectText(GOOGLE);
  await code.screenshot("docstring");
  await undoRestores(SCALE);
});

feature("the palette writes a docstring", async () => {
  await code.openFile("scale.py");
  await code.command("defscribe: Write docstring");
  await code.expectText(GOOGLE);
  await undoRestores(SCALE);
});

feature("the context menu writes a body, and one undo reverts it", async () => {
  await code.openFile("shapes.py");
  await code.editor.getByText("circle_area").click({ button: "right" });
  const item = code.page.getByRole("menuitem", { name: "Write body" });
  await item.hover();
  await code.screenshot("context-menu");
  await code.press("Enter");
  await code.expectText(/circle\."""\n[^]*return .*\w/);
  await code.screenshot("body");
  await undoRestores(`${STUB}    ...\n`);
});

feature("a command that does not apply says why", async () => {
  await code.openFile("scale.py");
  await code.goTo("def scale");
  await code.command("defscribe: Write body");
  await code.notification(/scale.*has a body already/).waitFor();
  assert.equal(await code.text(), SCALE);
  await code.command("Notifications: Clear All Notifications");
});

feature("a stale docstring is marked, and its quick fix keeps the author's words", async () => {
  const docstring = '    """Mine.\n\n    Args:\n        values: My words.\n    """\n';
  const stale = SCALE.replace("\n", `\n${docstring}`);
  host.folder("shop", { "stale.py": stale });
  await code.openFile("stale.py");
  await code.editor.locator(".squiggly-hint").waitFor();
  await code.goTo("def scale");
  await code.press("Home", "Control+ArrowRight", "ArrowRight", "ArrowRight");
  await code.page.waitForTimeout(2000);
  await code.press("Control+.");
  await code.page.locator(".action-widget").getByText("Fix stale docstring").waitFor();
  await code.screenshot("quick-fix");
  await code.press("Enter");
  await code.expectText(/"""Mine\.\n\n +Args:\n +values: My words\.\n +factor: \w/);
  await code.editor.locator(".squiggly-hint").waitFor({ state: "detached" });
  await undoRestores(stale);
});

feature("a whole file is documented after a preview", async () => {
  await code.openFile("scale.py");
  await code.command("defscribe: Document this file");
  const preview = code.page.locator(".bulk-edit-panel");
  await preview.locator("input.edit-checkbox").first().check();
  await code.screenshot("preview");
  await preview.getByRole("button", { name: "Apply" }).click();
  await code.openFile("scale.py");
  await code.expectText(/^"""\w[^]*def scale[^]*Args:/);
  await undoRestores(SCALE);
});

feature("a comment becomes a function, and a tested body says how it fared", async () => {
  const text = `${DOUBLE}\n\n# Return the largest number in a list\n`;
  host.folder("shop", { "comments.py": text });
  await code.openFile("comments.py");
  await code.goTo("largest");
  await code.command("defscribe: Write function from comment");
  await code.expectText(/in a list\ndef \w+\(\w[^]*return /);
  await undoRestores(text);
  await code.goTo("def double");
  await code.command("defscribe: Write body and run the examples");
  await code.notification("passed its examples").waitFor();
  await code.screenshot("tested-body");
  await undoRestores(text);
  await code.command("Notifications: Clear All Notifications");
});

feature("opening quotes bring ghost text, and no list item beside it", async () => {
  await code.openFile("scale.py");
  await code.goTo("def scale");
  await code.press("Enter");
  await code.page.keyboard.type('"""', { delay: 80 });
  await code.ghostText.waitFor();
  await code.screenshot("ghost-text");
  await code.press("Tab");
  await code.ghostText.waitFor({ state: "detached" });
  const text = await code.expectText(GOOGLE);
  assert.equal(text.match(/"/g)?.length, 6);

  await code.press("Control+z", "Control+Space");
  const list = code.page.locator(".suggest-widget.visible");
  await list.locator(".monaco-list-row").first().waitFor();
  assert.doesNotMatch(await list.innerText(), /defscribe/);
  await code.press("Escape");
  await code.command("File: Revert File");
  await code.expectText(SCALE);
});

feature("typing brings the rest of a line as ghost text, and Tab accepts it", async () => {
  const line = "stock_level = count_pallets(warehouse)\n";
  const text = `${line}print(stock_level)\n`.repeat(3);
  host.folder("shop", { "typing.py": text });
  await code.openFile("typing.py");
  await code.press("Control+End");
  await code.page.keyboard.type("stock_level = ", { delay: 80 });
  await code.ghostText.getByText("count_pallets").waitFor();
  await code.screenshot("line");
  await code.press("Tab");
  await code.expectText(text + line.trimEnd());
  await code.command("View: Revert and Close Editor");
});

feature("without inline suggestions, the docstring is a list item", async () => {
  await code.openFile("scale.py");
  host.configure({ "editor.inlineSuggest.enabled": false });
  await code.goTo("def scale");
  await code.press("Enter");
  await code.page.keyboard.type('"""', { delay: 80 });
  await eventually(async () => {
    await code.press("Escape", "Control+Space");
    await code.page.locator(".suggest-widget").getByText("defscribe").waitFor({ timeout: 15_000 });
  });
  await code.screenshot("list-item");
  await code.press("Enter");
  await code.expectText(GOOGLE);
  await code.command("File: Revert File");
  await code.expectText(SCALE);
});

feature(
  "settings take effect without a restart, and unset ones leave pyproject.toml in force",
  async () => {
    await code.openFile("scale.py");
    const servers = host.servers();
    host.folder("shop", { "pyproject.toml": '[tool.defscribe]\nstyle = "sphinx"\n' });
    await documentScale(SPHINX);
    host.configure({ "defscribe.style": "numpy" });
    await documentScaleSoon(NUMPY);
    host.configure({});
    await documentScaleSoon(SPHINX);
    assert.deepEqual(host.servers(), servers);
    assert.doesNotMatch(host.log(), /there is no setting/);
  },
);

feature("a project's text does not become a link in a message", async () => {
  await code.openFile("scale.py");
  const link = "[click](command:workbench.action.openSettings)";
  host.folder("shop", { "pyproject.toml": `[tool.defscribe]\nstyle = "${link}"\n` });
  await code.press("Shift+Alt+W");
  const message = code.notification("`style` must be").first();
  assert.match(await message.innerText(), /\[click\].?\(command:/);
  assert.equal(await message.locator(".notification-list-item-message a").count(), 0);
  fs.rmSync(join(project, "pyproject.toml"));
  await code.command("Notifications: Clear All Notifications");
});

feature("the status item opens the log and restarts the server", async () => {
  await code.openFile("scale.py");
  const [old] = host.servers();
  await code.status.click();
  await code.rows.getByText("Show log").waitFor();
  await code.screenshot("status-menu");
  await code.rows.getByText("Show log").click();
  await code.page
    .locator(".part.panel")
    .getByText(/Running.on/)
    .first()
    .waitFor();
  await code.screenshot("log");
  await code.command("View: Toggle Panel Visibility");
  await code.status.click();
  await code.rows.getByText("Restart server").click();
  await replaced(old);
  await code.openFile("scale.py");
  await documentScale(GOOGLE);
});

async function replaced(old: number | undefined): Promise<void> {
  await eventually(() => {
    const servers = host.servers();
    assert.equal(servers.length, 1);
    assert.notEqual(servers[0], old);
  });
  await code.expectStatus(/^defscribe(: [CG]PU)?$/);
}

feature("a server that dies is restarted once, and then waits to be asked", async () => {
  const kill = () => {
    const [server] = host.servers();
    assert.ok(server);
    process.kill(server, "SIGKILL");
    return server;
  };
  await replaced(kill());
  const second = kill();
  await code.answer("stopped twice", "Try again");
  await replaced(second);
});

feature("an upgrade replaces the server, and asks nothing", async () => {
  const environment = join(host.storage, "environment");
  const [python = ""] = fs.readdirSync(join(environment, "lib"));
  const module = join(environment, "lib", python, "site-packages/defscribe/__init__.py");
  fs.writeFileSync(module, 'raise SystemExit("the earlier server")');
  fs.writeFileSync(join(environment, "defscribe-wheel.txt"), "an earlier wheel");
  await code.reload();
  await documentScale(GOOGLE);
  assert.doesNotMatch(fs.readFileSync(module, "utf8"), /earlier/);
});

function countSettings(): number {
  const manifest = fs.readFileSync(join(ROOT, "client-vscode/package.json"), "utf8");
  const { contributes } = JSON.parse(manifest) as {
    contributes: { configuration: { properties: object } };
  };
  return Object.keys(contributes.configuration.properties).length;
}

feature("the settings page and the walkthrough open from the status item", async () => {
  await code.openFile("scale.py");
  await code.status.click();
  await code.rows.getByText("Settings").click();
  await code.page.getByText("The style of the docstrings that are written.").waitFor();
  await code.screenshot("settings");
  await code.page.getByText(`${countSettings()} Settings Found`, { exact: true }).first().waitFor();
  await code.press("Escape", "Escape");
  await code.openFile("scale.py");
  await code.status.click();
  await code.rows.getByText("Walkthrough").click();
  await code.page.getByText("Find code by what it does").waitFor();
  await code.screenshot("walkthrough");
});

/** Settings by which a workspace would choose a model and programs; the program leaves a mark. */
function overreaching(): { settings: Record<string, string>; mark: string } {
  const mark = join(host.home, "mark");
  const program = join(host.folder("bin", { program: `#!/bin/sh\ntouch ${mark}\n` }), "program");
  fs.chmodSync(program, 0o755);
  const settings = {
    "defscribe.model": join(host.home, "no-such-model"),
    "defscribe.python": program,
    "defscribe.serverPath": program,
  };
  return { settings, mark };
}

feature(
  "each root has its own settings, and even a trusted one chooses no program or model",
  async () => {
    const { settings, mark } = overreaching();
    const cell = (source: string) => ({ cell_type: "code", metadata: {}, outputs: [], source });
    const roots = host.folder("roots", {
      "both.code-workspace": { folders: [{ path: "one" }, { path: "two" }], settings },
      "one/.vscode/settings.json": { ...settings, "defscribe.style": "sphinx" },
      "one/first.py": SCALE,
      "two/.vscode/settings.json": { "defscribe.style": "numpy" },
      "two/second.py": SCALE,
      "two/cells.ipynb": {
        nbformat: 4,
        nbformat_minor: 2,
        metadata: { language_info: { name: "python" } },
        cells: [cell("import math"), cell(SCALE)],
      },
    });
    await code.open("workspace", join(roots, "both.code-workspace"), true);
    await code.openFile("first.py");
    await documentScale(SPHINX);
    await code.openFile("second.py");
    await documentScale(NUMPY);
    assert.ok(!fs.existsSync(mark));
  },
);

feature("a notebook cell gets a docstring in its folder's style", async () => {
  await code.page.getByRole("treeitem", { name: "cells.ipynb" }).click();
  await code.page.locator(".notebook-editor .view-line", { hasText: "def scale" }).click();
  await code.press("Shift+Alt+W");
  await code.expectText(NUMPY);
  await code.screenshot("notebook");
  await undoRestores(SCALE);
});

feature("an untrusted workspace is served, and none of its programs run", async () => {
  const { settings, mark } = overreaching();
  const leaveMark = `open(${JSON.stringify(mark)}, "w")\n`;
  const folder = host.folder("untrusted", {
    ".vscode/settings.json": settings,
    "defscribe/__init__.py": leaveMark,
    "sitecustomize.py": leaveMark,
    "double.py": DOUBLE,
    "scale.py": SCALE,
  });
  await code.open("folder", folder, false);
  await code.page.locator(".statusbar").getByText("Restricted Mode").waitFor();
  await code.openFile("scale.py");
  await documentScale(GOOGLE);
  assert.ok(!fs.existsSync(mark));

  await code.openFile("double.py");
  await code.goTo("def double");
  await code.page.waitForTimeout(2000);
  await code.press("Control+.");
  await code.page.locator(".action-widget").getByText("run the examples").waitFor();
  await code.press("ArrowUp", "Enter");
  await code.notification("not trusted").waitFor();
  assert.equal(await code.text(), DOUBLE);
});

feature("beside the Python extension, nothing is shown twice", async () => {
  host.addPythonExtension();
  const files = {
    "both.py": `${STUB}    return 0\n\n\n${SCALE}\n\ncircle_area(1)\nscale([], 2)\n`,
  };
  await code.open("folder", host.folder("beside", files), true);
  await code.openFile("both.py");
  const hoverAt = async (line: string, awaited: RegExp[]) =>
    eventually(async () => {
      await code.goTo(line);
      await code.press("Escape", "Home", "ArrowRight", "Control+k", "Control+i");
      for (const text of awaited) await code.hover.getByText(text).waitFor({ timeout: 15_000 });
      return code.hover.innerText();
    });

  const undocumented = await hoverAt("scale([]", [/Generated by defscribe/, /def\sscale/]);
  assert.equal(undocumented.match(/def\sscale/g)?.length, 1);
  await code.screenshot("beside-python");
  const documented = await hoverAt("circle_area(1)", [/area.of.a.circle/]);
  assert.doesNotMatch(documented, /defscribe/);
});

feature("the server logged no fault of its own", () => {
  assert.doesNotMatch(host.log(), /Traceback/);
});
