/** How far the first set-up has come. It is kept in a file, which all windows see at once. */

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** An "agreed" set-up resumes by itself; one "paused" by Cancel or by a failure waits to be asked. */
const PHASES = ["unasked", "declined", "agreed", "paused", "done"] as const;
export type Phase = (typeof PHASES)[number];

export class PhaseFile {
  private unsaved: Phase | undefined;

  constructor(private readonly folder: string) {}

  read(): Phase {
    try {
      const text = this.unsaved ?? readFileSync(join(this.folder, "set-up.txt"), "utf8");
      return PHASES.find((phase) => phase === text) ?? "unasked";
    } catch {
      return this.unsaved ?? "unasked";
    }
  }

  write(phase: Phase): void {
    try {
      mkdirSync(this.folder, { recursive: true });
      writeFileSync(join(this.folder, "set-up.txt"), phase);
      this.unsaved = undefined;
    } catch {
      // On a full disk the set-up must still get as far as saying so.
      this.unsaved = phase;
    }
  }
}
