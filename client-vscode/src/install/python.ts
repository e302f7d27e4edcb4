/** Choose the Python from which the private environment is made. */

import { isAbsolute } from "node:path";

import { Failure } from "./failures";
import { findPrograms, ProgramError, run, type Runtime } from "./programs";

export interface PythonSources {
  /** The user's own choice, or "". If it is unfit, no other is tried. */
  chosen: string;
  folders: readonly string[];
  /** Asked only if the folders hold no fit one. */
  others: () => Promise<string[]>;
}

const NO_VENV = "lacks the venv module";

// Old enough syntax for any Python to give its answer.
const PROBE = `
import sys
if sys.version_info < (3, 11):
    sys.exit("is Python %d.%d, not 3.11 or later" % sys.version_info[:2])
if sys.maxsize < 2**32:
    sys.exit("is not a 64-bit Python")
try:
    import ensurepip, venv
except ImportError:
    sys.exit("${NO_VENV}")
print("fit")
`;

/** Return the first fit Python, logging why each one before it is not. */
export async function findPython(sources: PythonSources, runtime: Runtime): Promise<string> {
  if (sources.chosen) {
    const fault = await faultOf(sources.chosen, runtime);
    if (!fault) return sources.chosen;
    throw new Failure(
      `${sources.chosen} ${fault}. Correct the defscribe.python setting, or empty it.`,
      "settings",
    );
  }
  let withoutVenv: string | undefined;
  for await (const python of candidates(sources)) {
    const fault = await faultOf(python, runtime);
    runtime.log(fault ? `Passing over ${python}: it ${fault}.` : `Using ${python}.`);
    if (!fault) return python;
    if (fault === NO_VENV) withoutVenv ??= python;
  }
  if (withoutVenv) {
    throw new Failure(
      `${withoutVenv} ${NO_VENV}. Install it (on Debian and Ubuntu, the package python3-venv) ` +
        "or install uv, then try again.",
    );
  }
  throw new Failure(
    "Python 3.11 or later was not found. Install it, or name it in the defscribe.python " +
      "setting, then try again.",
    "python",
  );
}

async function* candidates({ folders, others }: PythonSources): AsyncGenerator<string> {
  yield* findPrograms(process.platform === "win32" ? /^py(thon3?)?$/ : /^python3?$/, folders);
  yield* findPrograms(/^python3\.(1[1-9]|[2-9]\d)$/, folders);
  yield* await others();
}

async function faultOf(python: string, runtime: Runtime): Promise<string | undefined> {
  if (!isAbsolute(python)) return "is not an absolute path";
  try {
    const answer = await run([python, "-E", "-c", PROBE], { ...runtime, log: () => undefined });
    return answer.endsWith("fit") ? undefined : "is not a Python";
  } catch (error) {
    if (!(error instanceof ProgramError)) throw error;
    return /^(is|lacks) .*/m.exec(error.output)?.[0] ?? "does not run";
  }
}
