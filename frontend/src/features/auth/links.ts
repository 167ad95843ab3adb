/** The secret of a setup or invitation link. It is in the fragment, which no log sees. */
export function linkToken(hash: string): string {
  return new URLSearchParams(hash.slice(1)).get("token")?.trim() ?? "";
}

/** Where to go after signing in. A link cannot use it to send someone to another site. */
export function returnAddress(next: string | null, origin: string): string {
  try {
    const url = new URL(next ?? "/", origin);
    return url.origin === origin && origin.startsWith(url.protocol) ? url.href : "/";
  } catch {
    return "/";
  }
}
