/** Build the server's wheel and the client's bundle, and pack them into dist/defscribe.vsix. */

import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { join, resolve } from "node:path";

import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

import type { Wheel } from "../src/install/environment";
import { ProgramError, programFolders, run, type Runtime } from "../src/install/programs";
import { findPython } from "../src/install/python";

const client = resolve(__dirname, "..");
const root = resolve(client, "..");
const dist = join(client, "dist");

async function buildWheel(): Promise<void> {
  const { env } = process;
  const runtime: Runtime = { cwd: root, env, signal: new AbortController().signal, log() {} };
  const sources = { chosen: "", folders: programFolders(env), others: () => Promise.resolve([]) };
  const python = await findPython(sources, runtime);
  await run([python, "-I", "-m", "pip", "wheel", "--no-deps", "--wheel-dir", dist, root], runtime);
  const path = fs.readdirSync(dist).find((name) => name.endsWith(".whl"));
  if (!path) throw new Error("pip built no wheel");
  const sha256 = createHash("sha256")
    .update(fs.readFileSync(join(dist, path)))
    .digest("hex");
  fs.writeFileSync(join(dist, "wheel.json"), JSON.stringify({ path, sha256 } satisfies Wheel));
}

/** Bundle the client, and write the licences of the packages that end up in the bundle. */
async function buildClient(): Promise<void> {
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: [join(client, "src/extension.ts")],
    outdir: dist,
    bundle: true,
    external: ["vscode"],
    platform: "node",
    target: "node20",
    minifyWhitespace: true,
    metafile: true,
  });
  const packages = Object.keys(metafile.inputs).flatMap(
    (input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? [],
  );
  const notices = [...new Set(packages)].map((folder) => {
    const file = fs.readdirSync(join(root, folder)).find((name) => /^licen[cs]e/i.test(name));
    if (!file) throw new Error(`${folder} has no licence file`);
    const name = folder.replace(/^.*node_modules\//, "");
    return `${name}\n\n${fs.readFileSync(join(root, folder, file), "utf8")}`;
  });
  fs.writeFileSync(join(dist, "THIRD-PARTY-LICENSES.txt"), notices.join("\n\n"));
  fs.copyFileSync(join(root, "LICENSE"), join(dist, "LICENSE.txt"));
}

async function main(): Promise<void> {
  fs.rmSync(dist, { recursive: true, force: true });
  for (const folder of [dist, join(root, "dist")]) fs.mkdirSync(folder, { recursive: true });
  await Promise.all([buildWheel(), buildClient()]);
  await createVSIX({
    cwd: client,
    packagePath: join(root, "dist/defscribe.vsix"),
    dependencies: false,
    allowMissingRepository: true,
    skipLicense: true,
  });
}

main().catch((error: unknown) => {
  console.error(error instanceof ProgramError ? error.output : error);
  process.exitCode = 1;
});
