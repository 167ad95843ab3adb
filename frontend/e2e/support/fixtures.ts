import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { test as base, type BrowserContext, expect, type Page } from "@playwright/test";

import { type LabHost, requireRoot, startLabHost } from "./lab";
import { replay } from "./recordings";
import { run, start, TUNEDIFF } from "./processes";

const PASSWORD = "a long enough passphrase";

interface Server {
  url: string;
  setupLink: string;
  token: (kind: "enroll" | "api") => Promise<string>;
  /** Enrols a host and uploads a bundle of lab/recorded as its capture of just now. Returns its id. */
  addHost: (hostname: string, recording: string) => Promise<string>;
}

interface Fixtures {
  scratch: string;
  /** A new embedded server with an empty database. */
  server: Server;
  /** The first admin's page, signed in. */
  admin: Page;
  /** Invites someone, and returns their page, signed in. */
  invite: (name: string, role: string) => Promise<Page>;
  labHost: LabHost;
  /** Any console error in a watched context fails the test. */
  watchConsole: (context: BrowserContext) => void;
}

export const test = base.extend<Fixtures>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from it
  scratch: async ({}, provide) => {
    const folder = await mkdtemp(join(tmpdir(), "tunediff-e2e-"));
    await provide(folder);
    await rm(folder, { recursive: true });
  },

  server: async ({ scratch }, provide) => {
    const dataDir = `--data-dir=${join(scratch, "data")}`;
    const link = /(http:\S+)\/setup#\S+(?=\n)/;
    const { match, stop } = await start(TUNEDIFF, ["serve", dataDir, "--port=0"], link);
    const url = String(match[1]);
    const token: Server["token"] = async (kind) =>
      (await run(TUNEDIFF, "token", "create", `--kind=${kind}`, dataDir)).trim();
    let enrolment: Promise<string> | undefined;
    await provide({
      url,
      setupLink: match[0],
      token,
      addHost: async (hostname, recording) =>
        replay(url, await (enrolment ??= token("enroll")), hostname, recording),
    });
    await stop();
  },

  baseURL: async ({ server }, provide) => {
    await provide(server.url);
  },

  // eslint-disable-next-line no-empty-pattern -- as above
  watchConsole: async ({}, provide) => {
    const errors: string[] = [];
    await provide((context) => {
      context.on("weberror", (error) => errors.push(error.error().message));
      context.on("console", (message) => {
        // Chromium logs each 4xx answer, but a refusal that the page explains is no fault.
        if (message.type() === "error" && !/status of 4\d\d/.test(message.text())) {
          errors.push(message.text());
        }
      });
    });
    expect(errors).toEqual([]);
  },

  admin: async ({ page, server, watchConsole }, provide) => {
    watchConsole(page.context());
    await page.goto(server.setupLink);
    await page.getByLabel(/^Name/).fill("Admin");
    await page.getByLabel(/^Email/).fill("admin@example.com");
    await page.getByLabel(/^Password/).fill(PASSWORD);
    await page.getByRole("button", { name: "Create admin" }).click();
    await expect(page.getByRole("button", { name: /^Account/ })).toBeVisible();
    await provide(page);
  },

  invite: async ({ admin, browser, server, watchConsole }, provide) => {
    const contexts: BrowserContext[] = [];
    await provide(async (name, role) => {
      const settings = await admin.context().newPage();
      await settings.goto("/settings/members");
      await settings.getByRole("button", { name: "Invite member" }).click();
      const dialog = settings.getByRole("dialog");
      await dialog.getByLabel(/^Email/).fill(`${name.toLowerCase()}@example.com`);
      await dialog.getByLabel(/^Role/).selectOption(role);
      await dialog.getByRole("button", { name: "Create invitation link" }).click();
      const link = await dialog.getByRole("group", { name: "invitation link" }).innerText();
      await settings.close();

      const context = await browser.newContext({ baseURL: server.url });
      contexts.push(context);
      watchConsole(context);
      const page = await context.newPage();
      await page.goto(link.trim());
      await page.getByLabel(/^Name/).fill(name);
      await page.getByLabel(/^Password/).fill(PASSWORD);
      await page.getByRole("button", { name: "Accept invitation" }).click();
      await expect(page.getByRole("button", { name: /^Account/ })).toBeVisible();
      return page;
    });
    await Promise.all(contexts.map((context) => context.close()));
  },

  labHost: async ({ scratch, server }, provide) => {
    requireRoot();
    const host = await startLabHost(join(scratch, "lab"), server.url, await server.token("enroll"));
    await provide(host);
    await host.stop();
  },
});

/** Chooses from the Download menu, and returns where the file was saved. */
export async function download(page: Page, name: string): Promise<string> {
  const started = page.waitForEvent("download");
  await page.getByRole("button", { name: "Download", exact: true }).click();
  await page.getByRole("menuitem", { name }).click();
  return (await started).path();
}
