import { test } from "@playwright/test";

import { PYTHON, run, start } from "./processes";

const NEEDS_ROOT = "LAB TEST NOT RUN: it needs root, to make namespaces";

/** Skips the test loudly without root. In CI it fails instead. */
export function requireRoot(): void {
  if (process.getuid?.() === 0) return;
  if (process.env.CI) throw new Error(NEEDS_ROOT);
  console.warn(NEEDS_ROOT);
  test.skip(true, NEEDS_ROOT);
}

export interface LabHost {
  /** Runs wrk, uploads the bundle captured meanwhile, and returns what wrk printed. */
  measure: (seconds: number) => Promise<string>;
  apply: (patchFile: string) => Promise<string>;
  /** Turns applying on, and starts the agent and its applier. */
  manage: () => Promise<string>;
  /** Runs a command inside the host. */
  run: (...command: string[]) => Promise<string>;
  stop: () => Promise<void>;
}

/** A real nginx under somaxconn 128, with a real agent enrolled. */
export async function startLabHost(folder: string, url: string, token: string): Promise<LabHost> {
  const up = ["-m", "lab", "up", folder, `--token=${token}`, `--port=${new URL(url).port}`];
  const { stop } = await start(PYTHON, up, / is up\n/);
  return {
    measure: (seconds) =>
      run(PYTHON, "-m", "lab", "measure", folder, "--upload", `--seconds=${String(seconds)}`),
    apply: (patchFile) => run(PYTHON, "-m", "lab", "apply", folder, patchFile),
    manage: () => run(PYTHON, "-m", "lab", "manage", folder),
    run: (...command) => run(PYTHON, "-m", "lab", "run", folder, "--", ...command),
    stop,
  };
}
