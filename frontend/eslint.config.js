import js from "@eslint/js";
import reactHooks from "eslint-plugin-react-hooks";
import { defineConfig } from "eslint/config";
import tseslint from "typescript-eslint";

/**
 * Imports go one way: app → features → components → api → lib. A layer is left only through
 * the `@/` alias, so that these patterns see every import that crosses a border.
 */
function layer(folder, forbidden) {
  const direction = {
    regex: `^@/(${forbidden.join("|")})(/|$)`,
    message: "Imports go app → features → components → api → lib, and never between features.",
  };
  return [0, 1, 2, 3].map((depth) => {
    const escape = {
      regex: `^(\\./)?(\\.\\./){${depth + 1}}`,
      message: "Import from another layer through the @/ alias.",
    };
    return {
      files: [`src/${folder}/${"*/".repeat(depth)}*.{ts,tsx}`],
      rules: { "no-restricted-imports": ["error", { patterns: [direction, escape] }] },
    };
  });
}

export default defineConfig(
  { ignores: ["src/api/schema.d.ts", "test-results", "playwright-report"] },
  js.configs.recommended,
  tseslint.configs.strict,
  { files: ["src/**"], ...reactHooks.configs.flat.recommended },
  {
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector: "JSXAttribute[name.name='dangerouslySetInnerHTML']",
          message: "Text from a host is hostile. Render it as text.",
        },
      ],
    },
  },
  layer("features/*", ["app", "features"]),
  layer("components", ["app", "features"]),
  layer("api", ["app", "features", "components"]),
  layer("lib", ["app", "features", "components", "api"]),
);
