import { expect } from "@playwright/test";

import { test } from "./support/fixtures";

const TRANSCRIPT = `root@edge-7:~# ss -lntp
State  Recv-Q Send-Q Local Address:Port Peer Address:Port Process
LISTEN 129    128          0.0.0.0:8080      0.0.0.0:*     users:(("nginx",pid=900,fd=6))
root@edge-7:~# sysctl net.core.somaxconn
net.core.somaxconn = 128
root@edge-7:~# nstat -az TcpExtListenOverflows
#kernel
TcpExtListenOverflows           100                0.0
root@edge-7:~# sleep 10
root@edge-7:~# nstat -az TcpExtListenOverflows
#kernel
TcpExtListenOverflows           48000              0.0
`;

test("a finding is traced to its cause, acknowledged, snoozed and muted", async ({
  server,
  admin,
}) => {
  await admin.goto(`/hosts/${await server.addHost("shop-1", "combined")}`);
  const path = admin.getByRole("region", { name: "Request path" });
  const binding = path.getByRole("listitem").filter({ hasText: "Binding limit" });
  await expect(binding).toContainText("worker_connections");
  const open = admin.getByRole("region", { name: "Open findings" });
  const symptom = open.getByRole("article").filter({ hasText: "listen-backlog-kernel" });
  await expect(symptom.getByRole("list", { name: "Cause chain" })).toContainText("Root cause");

  const pool = admin.getByRole("article").filter({ hasText: "hikari-pool" });
  const choose = async (name: string) => {
    await pool.getByRole("button", { name: /^Actions/ }).click();
    await admin.getByRole("menuitem", { name }).click();
  };
  await choose("Acknowledge");
  await expect(pool).toContainText("Acknowledged");
  await choose("Snooze…");
  await admin.getByRole("dialog").getByRole("button", { name: "Snooze" }).click();
  await expect(open).not.toContainText("hikari-pool");
  await choose("Mute…");
  await admin.getByLabel(/^Reason/).fill("Sized by the <b>DBA</b>");
  await admin.getByRole("dialog").getByRole("button", { name: "Mute" }).click();
  await expect(pool).toContainText("Sized by the <b>DBA</b>");

  await admin.goto("/settings/mutes");
  await admin
    .getByRole("row", { name: /shop-1/ })
    .getByRole("button")
    .click();
  await admin.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
  await expect(admin.getByText("Nothing is muted")).toBeVisible();
});

test("pasted output becomes a host, and a raised threshold clears its finding", async ({
  admin,
}) => {
  await admin.goto("/import");
  const analyse = admin.getByRole("button", { name: "Analyse", exact: true });
  await admin.getByLabel("Paste output").fill("It was slow at lunch.");
  await analyse.click();
  await expect(admin.getByRole("alert")).toContainText("Nothing was recognised");

  await admin.getByLabel("Paste output").fill(TRANSCRIPT);
  const buffer = Buffer.from("vm.swappiness = 10\n");
  await admin
    .getByLabel("Files", { exact: true })
    .setInputFiles({ name: "live", mimeType: "text/plain", buffer });
  await analyse.click();
  await admin.getByLabel("Read live as").selectOption("sysctl-conf");
  await expect(admin.getByRole("table", { name: "Inputs" })).toContainText("as /etc/");
  await expect(admin.getByRole("region", { name: "Findings" })).toContainText("somaxconn");
  await admin.getByRole("button", { name: "Save to host" }).click();
  await expect(admin.getByRole("heading", { name: "edge-7" })).toBeVisible();
  const hostUrl = admin.url();

  await admin.getByRole("link", { name: "The rule and its thresholds" }).click();
  const threshold = admin.getByRole("row", { name: /^burst/ });
  await threshold.getByRole("button", { name: "Override" }).click();
  await admin.getByLabel(/^Value/).fill("100000");
  await admin.getByRole("button", { name: "Save override" }).click();
  await expect(threshold).toContainText("100,000 for every host");
  await admin.getByRole("button", { name: "Analyse all hosts again" }).click();
  await admin.getByRole("dialog").getByRole("button", { name: "Analyse again" }).click();
  await expect(admin.getByText("Queued for 1 host")).toBeVisible();
  await admin.goto(hostUrl);
  const resolved = admin.getByRole("region", { name: "Resolved findings" });
  await expect(resolved).toContainText("listen-backlog-kernel");
});
