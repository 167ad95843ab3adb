import { readFile } from "node:fs/promises";

import { expect, type Page } from "@playwright/test";

import { test } from "./support/fixtures";

const WRK = new URL(
  "../../backend/tests/engine/formats/loadtests/fixtures/wrk-healthy.txt",
  import.meta.url,
);

async function drop(page: Page, files: Record<string, string>) {
  await expect(page.getByRole("dialog")).toBeHidden();
  const dataTransfer = await page.evaluateHandle((texts) => {
    const transfer = new DataTransfer();
    for (const [name, text] of Object.entries(texts)) transfer.items.add(new File([text], name));
    return transfer;
  }, files);
  await page
    .getByRole("region", { name: "Before and after" })
    .first()
    .dispatchEvent("drop", { dataTransfer });
  await page.getByRole("dialog").getByRole("button", { name: "Upload" }).click();
}

test("dropped results get a verdict and are held to the host's targets", async ({
  admin,
  server,
  request,
}) => {
  const data = { token: await server.token("enroll"), hostname: "web-1" };
  const enrolled = await request.post("/api/v1/agent/enroll", { data });
  const { host_id } = (await enrolled.json()) as { host_id: string };
  const wrk = await readFile(WRK, "utf8");
  const runs = (...rates: number[]) =>
    rates.map((rate) => wrk.replace("3264.26", `${rate}.00`)).join("");
  const dialog = admin.getByRole("dialog");
  await admin.goto(`/hosts/${host_id}/load-tests`);

  await drop(admin, { "before.txt": runs(1000, 1020, 990), "cut.txt": wrk.slice(0, 200) });
  await expect(dialog).toContainText(/Added 3 runs\. cut\.txt: .*cut off/);
  await dialog.getByRole("button", { name: "Cancel" }).click();
  await expect(admin.getByText("No “after” run to compare")).toBeVisible();
  await drop(admin, { "after.txt": runs(2000, 2050, 1980) });
  const verdict = admin.getByRole("status", { name: "Verdict" });
  await expect(verdict).toContainText("Improved: successful requests +100.3%");
  const asked = admin.waitForResponse(/comparison\?.*margin=0\.2$/);
  await admin.getByLabel("Margin").selectOption("20");
  expect((await asked).ok()).toBe(true);

  await admin.getByRole("button", { name: "Set targets" }).click();
  await dialog.getByLabel("Successful requests/s, at least").fill("1500");
  await dialog.getByRole("button", { name: "Save targets" }).click();
  await expect(admin.getByRole("button", { name: /^1 of 1 met/ })).toHaveCount(3);

  await admin.getByRole("checkbox", { name: "Compare after.txt, run 1" }).uncheck();
  await admin.getByRole("checkbox", { name: "Compare after.txt, run 2" }).uncheck();
  await expect(verdict).toContainText("one run a side proves nothing");

  await admin.getByRole("button", { name: "Add result" }).click();
  await dialog.getByRole("tab", { name: "Type in figures" }).click();
  await dialog.getByLabel("Successful requests/s").fill("1234");
  await dialog.getByRole("button", { name: "Add run" }).click();
  await expect(admin.getByRole("row", { name: /Typed in/ })).toContainText("1,234/s");

  await drop(admin, { "points.csv": await readFile(new URL("k6-points.csv", WRK), "utf8") });
  const histogram = admin.getByRole("region", { name: "Latency histogram" });
  await expect(histogram.locator(".recharts-line-curve")).toBeVisible();
});
