// Each browser also claims to be those after it.
const BROWSERS = {
  "Edg/": "Edge",
  "Firefox/": "Firefox",
  "Chrome/": "Chrome",
  "Safari/": "Safari",
};
const SYSTEMS = ["Android", "iPhone", "iPad", "Windows", "Mac", "Linux"];

/** A User-Agent header, short enough for someone to recognise their own. */
export function describeBrowser(agent: string): string {
  const browser = Object.entries(BROWSERS).find(([mark]) => agent.includes(mark))?.[1];
  const system = SYSTEMS.find((name) => agent.includes(name));
  return browser && system ? `${browser} on ${system}` : agent || "Unknown";
}
