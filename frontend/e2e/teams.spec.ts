import { join } from "node:path";
import { readFile } from "node:fs/promises";

import { expect, type Page } from "@playwright/test";

import { test } from "./support/fixtures";
import { PYTHON, start, TUNEDIFF } from "./support/processes";

const press = (page: Page, name: string | RegExp) => page.getByRole("button", { name }).click();

test("an admin tags a host, manages a member, and reads it all in the audit log", async ({
  admin,
  invite,
  server,
}) => {
  const data = { token: await server.token("enroll"), hostname: "=web-1" };
  const enrolled = await admin.request.post("/api/v1/agent/enroll", { data });
  await admin.goto(`/hosts/${((await enrolled.json()) as { host_id: string }).host_id}`);
  await press(admin, "Edit tags");
  await admin.getByRole("dialog").getByLabel("Tags", { exact: true }).pressSequentially("Prod eu");
  await press(admin, "Save tags");
  await expect(admin.getByRole("group", { name: "Host tags" })).toContainText("euprod");

  const member = await invite("Engineer", "engineer");
  await admin.goto("/settings/members");
  const row = admin.getByRole("row", { name: /engineer@/ });
  await row.getByRole("button", { name: "Reset password" }).click();
  await press(admin, "Create reset link");
  await member.goto((await admin.getByRole("group", { name: "reset link" }).innerText()).trim());
  await member.getByLabel("New password").fill("quite another phrase");
  await press(member, "Set password");
  await member.getByRole("link", { name: "Go to sign-in" }).click();
  await member.getByLabel("Email").fill("engineer@example.com");
  await member.getByLabel("Password").fill("quite another phrase");
  await press(member, "Sign in");
  await expect(member.getByRole("button", { name: /^Account/ })).toBeVisible();

  await admin.keyboard.press("Escape");
  await row.getByRole("button", { name: "Remove" }).click();
  await press(admin, "Remove member");
  await expect(row).toBeHidden();
  await member.reload();
  await expect(member.getByRole("heading", { name: "Sign in" })).toBeVisible();

  await admin.getByRole("link", { name: "Audit log" }).click();
  await expect(admin.getByRole("row", { name: /Remove member/ })).toContainText("engineer@");
  await admin.getByLabel("Action").selectOption("set_host_tags");
  await expect(admin.getByRole("row")).toHaveCount(2);
  const saved = admin.waitForEvent("download");
  await admin.getByRole("link", { name: "Export CSV" }).click();
  expect(await readFile(await (await saved).path(), "utf8")).toContain(`"'=web-1"`);

  await admin.getByRole("link", { name: "Organisation" }).click();
  await press(admin, "New organisation");
  await admin.getByRole("dialog").getByLabel("Name").fill("Payments");
  await press(admin, "Create organisation");
  await expect(admin.getByText("Add your first host")).toBeVisible();
  await press(admin, /^Account/);
  await admin.getByRole("menuitem", { name: "Default" }).click();
  await admin.getByLabel("Filter by tag").selectOption("prod");
  await expect(admin.getByRole("link", { name: "=web-1" })).toBeVisible();
});

const PROVIDER = `
from backend.tests.server.accounts.provider import Provider
provider = Provider()
provider.claims["email"] = "admin@example.com"
print(f"issuer {provider.issuer} ready", flush=True)
provider.serve_forever()
`;

const withProvider = test.extend({
  server: async ({ scratch }, provide) => {
    const provider = await start(PYTHON, ["-c", PROVIDER], /issuer (\S+) ready/);
    const settings = {
      ISSUER: provider.match[1],
      CLIENT_ID: "tunediff",
      CLIENT_SECRET: "a-client-secret",
    };
    const env = Object.entries(settings).map(([key, value]) => `TUNEDIFF_OIDC_${key}=${value}`);
    const command = [TUNEDIFF, "serve", `--data-dir=${join(scratch, "data")}`, "--port=0"];
    try {
      const { match, stop } = await start(
        "env",
        [...env, ...command],
        /(http:\S+)\/setup#\S+(?=\n)/,
      );
      const unused = () => Promise.reject(new Error("This test needs no token or host."));
      await provide({ url: String(match[1]), setupLink: match[0], token: unused, addHost: unused });
      await stop();
    } finally {
      await provider.stop();
    }
  },
});

withProvider("a user links single sign-on, and signs in with it", async ({ admin }) => {
  await admin.goto("/settings/account");
  await press(admin, "Link single sign-on");
  await expect(admin.getByText("Your account is linked")).toBeVisible();

  await press(admin, /^Account/);
  await admin.getByRole("menuitem", { name: "Sign out" }).click();
  await expect(admin.getByRole("heading", { name: "Sign in" })).toBeVisible();
  await admin.goto("/settings/audit");
  await press(admin, "Continue with single sign-on");
  await expect(admin.getByRole("row", { name: /Sign in with single sign-on/ })).toBeVisible();
});
