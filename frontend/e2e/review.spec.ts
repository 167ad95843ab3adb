import { readFile } from "node:fs/promises";

import { expect } from "@playwright/test";

import { download, test } from "./support/fixtures";

test("a reviewer questions a line, the author revises it, and it goes stale", async ({
  server,
  admin,
  invite,
}) => {
  const hostId = await server.addHost("web-1", "somaxconn");
  const reviewer = await invite("Reviewer", "approver");
  await admin.goto(`/hosts/${hostId}`);
  await admin.getByRole("button", { name: "Create change" }).click();
  await admin.getByRole("button", { name: "Create draft" }).click();
  await admin.getByRole("button", { name: "Request review" }).click();
  await expect(admin.getByText("Waiting for an approval.")).toBeVisible();

  await reviewer.goto("/changes?state=waiting");
  await reviewer.getByRole("table", { name: "Changes" }).getByRole("link").click();
  const sysctl = reviewer.getByRole("figure", { name: "/etc/sysctl.d/99-tunediff.conf" });
  await sysctl.getByRole("button", { name: "Comment on new line 1" }).click();
  await sysctl.getByRole("textbox").fill("Ours is <b>16384</b> elsewhere.");
  await sysctl.getByRole("button", { name: "Post" }).click();
  await expect(sysctl.getByRole("group", { name: "Thread" })).toContainText("<b>16384</b>");
  const review = reviewer.getByRole("region", { name: "Review", exact: true });
  await review.getByLabel("Comment").fill("Please match it.");
  await review.getByRole("button", { name: "Request changes" }).click();
  await expect(admin.getByText("A reviewer sent this back.")).toBeVisible();

  await admin.getByRole("button", { name: "Adjust edits" }).click();
  const value = admin.getByLabel("Value of net.core.somaxconn");
  await value.fill("lots");
  await admin.getByRole("button", { name: "Make a new revision" }).click();
  await expect(admin.getByRole("dialog").getByRole("alert")).toContainText("somaxconn");
  await value.fill("16384");
  await admin.getByRole("button", { name: "Make a new revision" }).click();
  const conversation = admin.getByRole("region", { name: "Conversation" });
  await expect(conversation).toContainText("Outdated");
  await conversation.getByRole("button", { name: "Resolve" }).click();
  expect(await readFile(await download(admin, "Shell script"), "utf8")).toContain("= 16384");
  await admin.getByRole("button", { name: "Request review" }).click();

  await reviewer.getByRole("button", { name: "Compare revisions" }).click();
  await expect(reviewer.getByRole("dialog")).toContainText("→ 16384 on web-1");
  await reviewer.keyboard.press("Escape");
  await reviewer.getByRole("button", { name: "I have read them again" }).click();
  await reviewer.getByRole("button", { name: "Approve" }).click();
  await expect(reviewer.getByText("1 of 1 approval")).toBeVisible();

  await server.addHost("web-1", "nginx-descriptors");
  await admin.reload();
  await admin.getByRole("button", { name: "Regenerate" }).click();
  await expect(admin.getByText("0 of 1 approval")).toBeVisible();

  await admin.getByRole("button", { name: "Close change" }).click();
  await admin.getByRole("dialog").getByRole("button", { name: "Close change" }).click();
  await expect(admin.getByRole("region", { name: "Review", exact: true })).toContainText("Closed.");
});
