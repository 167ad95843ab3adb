import { type HunkData, markEdits, tokenize } from "react-diff-view";
import { refractor } from "refractor/core";
import ini from "refractor/ini";
import markup from "refractor/markup";
import nginx from "refractor/nginx";
import properties from "refractor/properties";
import yaml from "refractor/yaml";

for (const grammar of [ini, markup, nginx, properties, yaml]) refractor.register(grammar);

/** A grammar can take quadratic time on hostile text, so a longer diff stays plain. */
const MAX_HIGHLIGHTED_CHARACTERS = 20_000;

const LANGUAGES: [RegExp, string][] = [
  [/\.ya?ml$/, "yaml"],
  [/\.xml$/, "markup"],
  [/\.(cnf|ini|service|socket)$|\/systemd\/|postgresql/, "ini"],
  [/\.properties$|sysctl|redis|limits/, "properties"],
  [/nginx|openresty/, "nginx"],
];

export function languageOf(path: string): string | undefined {
  return LANGUAGES.find(([pattern]) => pattern.test(path))?.[1];
}

/** The diff view wants the list of nodes that older versions of refractor returned. */
const adapter = {
  highlight: (text: string, language: string) => refractor.highlight(text, language).children,
};

/** Marks the syntax of the file's language, and the words that each edit changes. */
export function highlight(hunks: HunkData[], path: string) {
  const enhancers = [markEdits(hunks, { type: "block" })];
  const language = languageOf(path);
  const size = hunks.flatMap((hunk) => hunk.changes).reduce((n, l) => n + l.content.length, 0);
  if (!language || size > MAX_HIGHLIGHTED_CHARACTERS) return tokenize(hunks, { enhancers });
  return tokenize(hunks, { enhancers, highlight: true, refractor: adapter, language });
}
