import { lazy } from "react";

import type { Feature } from "@/lib/features";

export default {
  publicRoutes: [
    {
      path: "sign-in",
      lazy: async () => ({ Component: (await import("./SignInPage")).SignInPage }),
    },
    { path: "setup", lazy: async () => ({ Component: (await import("./SetupPage")).SetupPage }) },
    {
      path: "invite",
      lazy: async () => ({ Component: (await import("./InvitePage")).InvitePage }),
    },
    {
      path: "sign-in/oidc",
      lazy: async () => ({ Component: (await import("./OidcPage")).OidcPage }),
    },
    {
      path: "reset-password",
      lazy: async () => ({ Component: (await import("./ResetPage")).ResetPage }),
    },
  ],
  settings: [
    {
      label: "Your account",
      path: "account",
      order: 95,
      Component: lazy(() => import("./Account")),
    },
  ],
} satisfies Feature;
