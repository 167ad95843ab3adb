import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { promisify } from "node:util";

export const ROOT = join(import.meta.dirname, "../../..");
export const PYTHON = join(ROOT, ".venv/bin/python");
export const TUNEDIFF = join(ROOT, ".venv/bin/tunediff");

export async function run(program: string, ...args: string[]): Promise<string> {
  return (await promisify(execFile)(program, args, { cwd: ROOT })).stdout;
}

export interface Started {
  /** The part of its output that showed it to be ready. */
  match: RegExpExecArray;
  stop: () => Promise<void>;
}

/** Starts a program and waits until it prints `ready`. */
export async function start(program: string, args: string[], ready: RegExp): Promise<Started> {
  const child = spawn(program, args, { cwd: ROOT, stdio: ["ignore", "pipe", "pipe"] });
  const exited = once(child, "exit");
  let output = "";
  const match = await new Promise<RegExpExecArray>((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (chunk) => {
        output += String(chunk);
        const found = ready.exec(output);
        if (found) resolve(found);
      });
    }
    exited.then(() => {
      reject(new Error(`${program} exited before it was ready:\n${output}`));
    }, reject);
  });
  const stop = async () => {
    child.kill("SIGTERM");
    await exited;
  };
  return { match, stop };
}
