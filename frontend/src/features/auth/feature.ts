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
  ],
} satisfies Feature;
