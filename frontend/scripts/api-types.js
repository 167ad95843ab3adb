// Writes src/api/schema.d.ts from the server's OpenAPI document. With --check, fails on drift.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import process from "node:process";

import openapiTS, { astToString } from "openapi-typescript";

const TARGET = "src/api/schema.d.ts";
const HEADER = "// Generated from the server's OpenAPI document by `npm run api`. Do not edit.\n\n";

/** openapi-fetch types a response's tuples as arrays, which would then not fit their own schema. */
function tuplesAsArrays(_key, schema) {
  return schema?.prefixItems ? { type: "array", items: { anyOf: schema.prefixItems } } : schema;
}

const document = execFileSync("../.venv/bin/tunediff", ["openapi"], {
  encoding: "utf8",
  maxBuffer: 64 << 20,
});
// A request field that has a default stays optional.
const ast = await openapiTS(JSON.parse(document, tuplesAsArrays), { defaultNonNullable: false });
const types = HEADER + astToString(ast);

if (!process.argv.includes("--check")) {
  writeFileSync(TARGET, types);
} else if (readFileSync(TARGET, "utf8") !== types) {
  process.stderr.write(`${TARGET} does not match the server. Run \`npm run api\` in frontend/.\n`);
  process.exitCode = 1;
}
