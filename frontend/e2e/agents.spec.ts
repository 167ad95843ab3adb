import { expect } from "@playwright/test";

import { test } from "./support/fixtures";

test("collects on order, shows a clone, and retires a host", async ({ admin, server, request }) => {
  const machine = { hostname: "web-1", machine_id: "one", agent_version: "0.0.9", arch: "amd64" };
  const data = { ...machine, token: await server.token("enroll") };
  const enrolled = await request.post("/api/v1/agent/enroll", { data });
  const { host_id, credential } = (await enrolled.json()) as Record<string, string>;
  const poll = async (fields: object = {}) => {
    const answer = await request.post("/api/v1/agent/poll", {
      headers: { Authorization: `Bearer ${String(credential)}` },
      data: { ...machine, accepts: ["collect"], ...fields },
    });
    return (await answer.json()) as { orders: { id: string }[]; paused: boolean };
  };
  await poll();
  await admin.goto(`/hosts/${String(host_id)}/agent`);
  await expect(admin.getByText("0.0.9 amd64")).toBeVisible();
  await expect(admin.getByRole("definition").last()).toHaveText("0");

  await admin.getByRole("button", { name: "Collect now" }).click();
  await expect(admin.getByText("Waiting for the agent").first()).toBeVisible();
  const id = (await poll()).orders[0]?.id;
  await poll({ reports: [{ id, state: "running" }] });
  await expect(admin.getByText(/^Capturing, \d+ of 30 s/).first()).toBeVisible();
  await poll({ hostname: "web-2", machine_id: "two" });
  await poll({ reports: [{ id, state: "failed", error: "<b>No room</b>" }] });
  await expect(admin.getByText("<b>No room</b>")).toBeVisible();
  await expect(admin.getByText("Another machine used this host’s identity")).toBeVisible();

  await admin.getByRole("button", { name: "Retire host" }).click();
  await admin.getByRole("dialog").getByRole("button", { name: "Retire" }).click();
  await expect(admin.getByRole("button", { name: "Collect now" })).toBeDisabled();
  expect((await poll()).paused).toBe(true);
  await admin.getByRole("button", { name: "Bring back" }).click();
  await expect(admin.getByRole("button", { name: "Collect now" })).toBeEnabled();
});
