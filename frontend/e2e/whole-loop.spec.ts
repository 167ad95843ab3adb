import { readFile } from "node:fs/promises";

import { expect, type Page } from "@playwright/test";

import { download, test } from "./support/fixtures";

async function addLoadTest(page: Page, phase: "Before" | "After", output: string) {
  await page.getByRole("button", { name: "Add result" }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByRole("radio", { name: phase }).check();
  await dialog.getByLabel("Or paste the output").fill(output);
  await dialog.locator("[type=submit]").click();
  await expect(dialog).toBeHidden();
}

function requestsPerSecond(wrkOutput: string): number {
  return Number(/Requests\/sec:\s+([\d.]+)/.exec(wrkOutput)?.[1]);
}

test("an overloaded nginx is diagnosed, fixed through review, and measured", async ({
  labHost,
  admin,
  invite,
}) => {
  test.slow();
  const before = await test.step("the agent uploads a bundle under load", () => labHost.measure(6));

  await test.step("the dashboard shows the binding limit", async () => {
    await admin.getByRole("table", { name: "Hosts" }).getByRole("link", { name: "web-1" }).click();
    const findings = admin.getByRole("region", { name: "Open findings" });
    const top = findings.getByRole("article").first();
    await expect(top).toContainText("listen-backlog-kernel");
    await expect(top).toContainText("P0");
    await expect(top).toContainText("net.core.somaxconn");
    const overflows = top.getByRole("figure", { name: /overflows/i });
    await expect(overflows.locator(".recharts-curve").first()).toBeVisible();
  });
  const hostUrl = admin.url();

  await test.step("a user turns it into a change", async () => {
    await admin.getByRole("checkbox", { name: /^Select: .*somaxconn/ }).check();
    await admin.getByRole("button", { name: "Create change" }).click();
    await admin.getByRole("dialog").locator("[type=submit]").click();
    const files = admin.getByRole("region", { name: "Files changed" });
    await expect(files).toContainText("/etc/sysctl.d/99-tunediff.conf");
    await expect(files).toContainText(/net\.core\.somaxconn = \d+/);
    await expect(files).toContainText(/listen 127\.0\.0\.1:8080 backlog=\d+;/);
    await admin.getByRole("button", { name: "Request review" }).click();
  });

  await test.step("a second user approves it and downloads its ticket", async () => {
    const reviewer = await invite("Reviewer", "approver");
    await reviewer.goto(admin.url());
    await reviewer.getByRole("button", { name: "Approve" }).click();
    await expect(reviewer.getByText("Approved", { exact: true }).first()).toBeVisible();
    const ticket = await readFile(await download(reviewer, "Ticket as Markdown"), "utf8");
    expect(ticket).toMatch(/^\+net\.core\.somaxconn = \d+$/m);
    expect(ticket).toContain("Reviewer");
    expect(ticket).not.toContain("lab-planted-secret");
  });

  const after = await test.step("the applied diff resolves the finding", async () => {
    await labHost.apply(await download(admin, "Patch"));
    const resolved = admin.getByRole("region", { name: "Resolved findings" });
    let output = "";
    // Other work can halve wrk's rate, and a capture that quiet rightly clears nothing.
    await expect(async () => {
      await admin.goto("about:blank");
      output = await labHost.measure(6);
      await admin.goto(hostUrl);
      await expect(resolved).toContainText("listen-backlog-kernel", { timeout: 10_000 });
    }).toPass({ timeout: 60_000 });
    return output;
  });

  await test.step("both load tests stand side by side", async () => {
    await admin.getByRole("link", { name: "Load tests" }).click();
    await addLoadTest(admin, "Before", before);
    await addLoadTest(admin, "After", after);
    const comparison = admin.getByRole("table", { name: "Before and after" });
    const row = comparison.getByRole("row", { name: /^Successful requests/ });
    const rates = [...(await row.innerText()).matchAll(/([\d,]+)\/s/g)];
    const shown = rates.map((rate) => Number(rate[1]?.replaceAll(",", "")));
    const measured = [before, after].map(requestsPerSecond);
    expect(shown).toEqual(measured.map((rate) => expect.closeTo(rate, -0.5)));
  });
});
