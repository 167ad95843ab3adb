import { api, unwrap } from "@/api/client";

import { returnAddress } from "./links";

/** Why the browser went to the provider. It waits in this tab, so the provider never sees it. */
export interface Purpose {
  next?: string | null;
  invitation?: string;
  link?: boolean;
}

const KEY = "tunediff-oidc";

export async function leaveForProvider(purpose: Purpose): Promise<void> {
  const { url } = await unwrap(api.GET("/api/v1/oidc/authorization"));
  sessionStorage.setItem(KEY, JSON.stringify(purpose));
  location.assign(url);
}

/** Hands the provider's answer to the server, and says where to go next. */
export async function returnFromProvider(
  answer: URLSearchParams,
  loadSession: () => Promise<unknown>,
): Promise<string> {
  const purpose = JSON.parse(sessionStorage.getItem(KEY) ?? "null") as Purpose | null;
  sessionStorage.removeItem(KEY);
  // Checked first, so that a stranger's link cannot put its own words on this page.
  if (!purpose) throw new Error("This sign-in did not begin in this tab. Try again.");
  const [code, state] = [answer.get("code"), answer.get("state")];
  if (!code || !state) {
    const cause = answer.get("error_description") ?? answer.get("error") ?? "it sent no code";
    throw new Error(`The provider did not sign you in: ${cause}`);
  }
  if (purpose.link) {
    await loadSession();
    await unwrap(api.POST("/api/v1/account/oidc", { body: { code, state } }));
    return "/settings/account";
  }
  const body = { code, state, invitation: purpose.invitation };
  await unwrap(api.POST("/api/v1/oidc/session", { body }));
  return returnAddress(purpose.next ?? null, location.origin);
}
