import { join } from "node:path";

import { expect } from "@playwright/test";

import { test } from "./support/fixtures";
import { loadDemo } from "./support/pages";
import { PYTHON, run } from "./support/processes";

const HOSTS = 10_000;
const LOADS = 7;
const MOST_MS = 1000;

const median = (times: number[]) => [...times].sort((a, b) => a - b)[times.length >> 1] ?? NaN;

test(`the fleet page with ${HOSTS} hosts`, async ({ admin, browser, scratch, server }) => {
  test.setTimeout(600_000);
  await loadDemo(admin);
  await admin.goto("about:blank");
  await run(PYTHON, "-m", "lab.bench.seed_fleet", join(scratch, "data"), String(HOSTS));
  const storageState = await admin.context().storageState();

  const usable: number[] = [];
  const cached: number[] = [];
  for (let load = 0; load < LOADS; load += 1) {
    // A new context has an empty cache.
    const context = await browser.newContext({ storageState });
    const page = await context.newPage();
    for (const times of [usable, cached]) {
      await page.goto(server.url, { waitUntil: "commit" });
      const shown = await page.waitForFunction(
        () =>
          document.querySelector('table[aria-label="Hosts"] a') &&
          document.querySelector('button[aria-label^="Fix all"]') &&
          performance.now(),
      );
      times.push(Math.round(Number(await shown.jsonValue())));
    }
    await context.close();
  }
  console.log(`Hosts and groups shown after ${median(usable)} ms (median of ${usable.join(", ")})`);
  console.log(`With the scripts cached: ${median(cached)} ms (median of ${cached.join(", ")})`);

  for (const route of [
    "fleet",
    "hosts",
    "hosts?q=host-99",
    "hosts?sort=last-seen&status=p1&tag=demo-shop",
    "hosts?rule=hikari-pool",
    "fleet/findings",
    "fleet/fixes?rule=listen-backlog-kernel",
    "search?q=host-99",
    "compare/outliers?tag=demo-edge",
  ]) {
    const times: number[] = [];
    for (let call = 0; call < LOADS; call += 1) {
      const start = performance.now();
      await expect(await admin.request.get(`/api/v1/${route}`)).toBeOK();
      times.push(Math.round(performance.now() - start));
    }
    console.log(`${String(median(times)).padStart(6)} ms  GET /${route}`);
  }
  expect(median(usable)).toBeLessThanOrEqual(MOST_MS);
});
