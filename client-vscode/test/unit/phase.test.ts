import assert from "node:assert/strict";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";

import { PhaseFile } from "../../src/install/phase";

const folder = fs.mkdtempSync(join(tmpdir(), "defscribe-phase-"));
after(() => fs.rmSync(folder, { recursive: true }));

test("one window sees another's answer", () => {
  const [one, other] = [new PhaseFile(join(folder, "new")), new PhaseFile(join(folder, "new"))];
  assert.equal(other.read(), "unasked");
  one.write("agreed");
  assert.equal(other.read(), "agreed");
});

test("an answer that cannot be stored still holds in its window", () => {
  fs.writeFileSync(join(folder, "file"), "");
  const phase = new PhaseFile(join(folder, "file"));
  phase.write("agreed");
  assert.equal(phase.read(), "agreed");
});
