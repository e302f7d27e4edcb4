/** Keep two windows from installing into one environment at once. */

import { mkdir, rm, stat, utimes } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";

// The holder keeps touching the lock, so one left by a killed window is known by its age.
const TOUCH_EVERY_MS = 1000;
const ABANDONED_AFTER_MS = 20_000;

/** Do some work while holding the lock at a path, calling `waiting` while another holds it. */
export async function withLock(
  path: string,
  signal: AbortSignal,
  waiting: () => void,
  work: () => Promise<void>,
): Promise<void> {
  while (!(await acquire(path))) {
    waiting();
    await sleep(250, undefined, { signal });
  }
  const touching = setInterval(() => {
    utimes(path, new Date(), new Date()).catch(() => undefined);
  }, TOUCH_EVERY_MS);
  try {
    await work();
  } finally {
    clearInterval(touching);
    await rm(path, { recursive: true, force: true });
  }
}

async function acquire(path: string): Promise<boolean> {
  try {
    await mkdir(path);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
  const held = await stat(path).catch(() => undefined);
  if (held && Math.abs(Date.now() - held.mtimeMs) > ABANDONED_AFTER_MS) {
    await rm(path, { recursive: true, force: true });
  }
  return false;
}
