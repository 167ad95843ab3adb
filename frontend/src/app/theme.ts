import { createTheme, type CSSVariablesResolver } from "@mantine/core";

const BACKDROP = { backgroundOpacity: 0.45, blur: 2 };

// prettier-ignore
const colors = {
  brand: ["#e9f7f5", "#d0eeea", "#a3ddd5", "#72cabe", "#45bbab", "#22a091", "#12867a", "#0c746a", "#0b625a", "#094c46"],
  gray: ["#f7f8f9", "#f0f2f4", "#e6e9ec", "#dde1e5", "#cdd3d9", "#9aa3ad", "#5f6975", "#454e59", "#2c333b", "#161b21"],
  dark: ["#e4e8ec", "#bcc3cb", "#98a2ad", "#7d8792", "#30373f", "#252b32", "#1b2026", "#14181d", "#0f1216", "#0a0c0f"],
} as const;

export const theme = createTheme({
  colors,
  primaryColor: "brand",
  primaryShade: 7,
  black: colors.gray[9],
  fontFamily: '"Inter Variable", system-ui, sans-serif',
  fontFamilyMonospace: '"JetBrains Mono Variable", ui-monospace, monospace',
  fontSizes: { xs: "0.75rem", sm: "0.8125rem", md: "0.875rem", lg: "1rem", xl: "1.125rem" },
  headings: {
    fontWeight: "600",
    sizes: {
      h1: { fontSize: "1.375rem", lineHeight: "1.3" },
      h2: { fontSize: "0.9375rem", lineHeight: "1.4" },
      h3: { fontSize: "0.875rem", lineHeight: "1.4" },
      h4: { fontSize: "0.8125rem", lineHeight: "1.4" },
    },
  },
  radius: { xs: "3px", sm: "4px", md: "6px", lg: "10px", xl: "16px" },
  defaultRadius: "md",
  cursorType: "pointer",
  respectReducedMotion: true,
  components: {
    Anchor: { defaultProps: { inherit: true } },
    Badge: { defaultProps: { variant: "light", radius: "sm", tt: "none", fw: 550, lts: 0 } },
    Button: { defaultProps: { fw: 550 } },
    Card: { defaultProps: { withBorder: true, radius: "lg" } },
    Paper: { defaultProps: { radius: "lg" } },
    Menu: { defaultProps: { shadow: "md" } },
    Modal: {
      defaultProps: {
        overlayProps: BACKDROP,
        padding: "lg",
        closeButtonProps: { "aria-label": "Close" },
      },
      styles: { title: { fontWeight: 600, fontSize: "1rem" } },
    },
    Notification: {
      defaultProps: { withBorder: true, closeButtonProps: { "aria-label": "Dismiss" } },
    },
    Table: { defaultProps: { horizontalSpacing: "md", verticalSpacing: 10, fz: "sm" } },
    Tooltip: { defaultProps: { fz: "xs", openDelay: 200 } },
  },
});

/** Mantine's own text colours are too pale to read on their tints. These meet WCAG AA. */
const TONES = {
  red: "bad",
  orange: "warn",
  yellow: "warn",
  green: "good",
  blue: "info",
  brand: "accent",
};

const readable = {
  "--mantine-color-body": "var(--td-surface)",
  "--mantine-color-dimmed": "var(--td-muted)",
  "--mantine-color-placeholder": "var(--td-muted)",
  "--mantine-color-anchor": "var(--td-accent)",
  "--mantine-color-error": "var(--td-bad)",
  "--mantine-color-red-filled": "#c22a2a",
  "--mantine-color-red-filled-hover": "#a82222",
  "--mantine-color-green-filled": "#1a7a3c",
  "--mantine-color-green-filled-hover": "#156631",
  "--mantine-color-gray-light-color": "var(--td-muted)",
  ...Object.fromEntries(
    Object.entries(TONES).flatMap(([color, tone]) => [
      [`--mantine-color-${color}-text`, `var(--td-${tone})`],
      [`--mantine-color-${color}-light-color`, `var(--td-${tone})`],
      [`--mantine-color-${color}-light`, `var(--td-${tone}-bg)`],
    ]),
  ),
};

export const cssVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: readable,
  dark: readable,
});
