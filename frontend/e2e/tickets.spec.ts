import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

import { expect } from "@playwright/test";

import { download, test } from "./support/fixtures";

// The server inherits it.
process.env.TUNEDIFF_OUTBOUND_ALLOW = "127.0.0.1";

/** Enough of GitHub for the pages. The backend's tests have the strict one. */
async function startTracker() {
  const state = { mayWrite: false, issues: [] as string[] };
  const server = createServer((request, response) => {
    const answer = (status: number, body: unknown) =>
      response.writeHead(status).end(JSON.stringify(body));
    void text(request).then((body) => {
      if (request.method === "GET") {
        const repository = { full_name: "ops/changes", has_issues: true, private: true };
        answer(200, request.url?.includes("/issues") ? [] : repository);
      } else if (state.mayWrite) {
        answer(201, { number: state.issues.push(body), html_url: `${url}/issues/1` });
      } else {
        answer(403, { message: "Resource not accessible by personal access token" });
      }
    });
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, state, stop: () => server.close() };
}

test("a ticket that fails says why, and a retry creates it", async ({ admin, server }) => {
  const tracker = await startTracker();
  try {
    const hostId = await server.addHost("web-1", "somaxconn");
    await admin.goto("/settings/integrations");
    await admin.getByRole("button", { name: "Add tracker" }).click();
    const dialog = admin.getByRole("dialog");
    await dialog.getByLabel("Kind").selectOption("github");
    await dialog.getByLabel(/^API URL/).fill(tracker.url);
    await dialog.getByLabel(/^Repository/).fill("ops/changes");
    await dialog.getByLabel(/^Token/).fill("secret-for-the-test");
    await dialog.getByRole("button", { name: "Save" }).click();
    await admin.getByRole("button", { name: "Test connection" }).click();
    await expect(admin.getByText("Connected. Found ops/changes.")).toBeVisible();

    await admin.goto(`/hosts/${hostId}`);
    await admin.getByRole("button", { name: "Create change" }).click();
    await admin.getByRole("button", { name: "Create draft" }).click();
    const panel = admin.getByRole("region", { name: "Tickets", exact: true });
    await panel.getByRole("button", { name: "Create in GitHub" }).click();
    await expect(panel).toContainText("Resource not accessible");
    tracker.state.mayWrite = true;
    await panel.getByRole("button", { name: "Retry" }).click();
    const link = panel.getByRole("link", { name: "#1" });
    await expect(link).toHaveAttribute("href", `${tracker.url}/issues/1`);
    expect(tracker.state.issues).toEqual([expect.stringContaining(admin.url())]);

    const page = await readFile(await download(admin, "Ticket as a printable page"), "utf8");
    expect(page).toContain("Back-out plan");
  } finally {
    tracker.stop();
  }
});
