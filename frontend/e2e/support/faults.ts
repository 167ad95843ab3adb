import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";

import { settled } from "./pages";

const DESKTOP = { width: 1360, height: 900 };
const PHONE = { width: 390, height: 844 };

/** Serious axe violations in either theme, injected elements, and overflow on a phone. */
export async function faultsOf(page: Page): Promise<string[]> {
  await settled(page);
  const faults: string[] = [];
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await expect(page.locator("html")).toHaveAttribute("data-mantine-color-scheme", colorScheme);
    const axe = new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ["violations"] });
    // The themes differ only in colour.
    if (colorScheme === "dark") axe.withRules(["color-contrast", "link-in-text-block"]);
    for (const { id, impact, nodes } of (await axe.analyze()).violations) {
      if (impact !== "serious" && impact !== "critical") continue;
      faults.push(`${colorScheme} ${id}: ${nodes[0]?.html} ${nodes[0]?.failureSummary}`);
    }
  }
  if (await page.locator('img[src="x"], #root script').count()) faults.push("markup was rendered");
  await page.setViewportSize(PHONE);
  const fits = () => document.documentElement.scrollWidth <= window.innerWidth;
  await page.waitForFunction(fits, null, { timeout: 5000 }).catch(() => {
    faults.push("it is wider than a phone");
  });
  await page.setViewportSize(DESKTOP);
  return faults;
}
