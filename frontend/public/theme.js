// Runs before the first paint. It is a file because the content security policy bars inline scripts.
{
  let choice = null;
  try {
    choice = globalThis.localStorage.getItem("mantine-color-scheme-value");
  } catch {
    // Storage is blocked, so follow the system.
  }
  const systemIsDark = globalThis.matchMedia("(prefers-color-scheme: dark)").matches;
  const dark = choice === "dark" || (choice !== "light" && systemIsDark);
  globalThis.document.documentElement.dataset.mantineColorScheme = dark ? "dark" : "light";
}
