import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "@mantine/core/styles.layer.css";
import "@mantine/notifications/styles.layer.css";
import "./global.css";

import { MantineProvider } from "@mantine/core";
import { Notifications } from "@mantine/notifications";
import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { RouterProvider } from "react-router/dom";

import { type Feature, mergeFeatures, SlotsContext } from "@/lib/features";

import { queryClient } from "./queryClient";
import { createRouter } from "./router";
import { cssVariables, theme } from "./theme";

const features = import.meta.glob<Feature>("../features/*/feature.{ts,tsx}", {
  eager: true,
  import: "default",
});
const slots = mergeFeatures(Object.values(features));
const router = createRouter(slots);

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <MantineProvider theme={theme} cssVariablesResolver={cssVariables} defaultColorScheme="auto">
      <QueryClientProvider client={queryClient}>
        <SlotsContext value={slots}>
          <RouterProvider router={router} />
        </SlotsContext>
      </QueryClientProvider>
      <Notifications />
    </MantineProvider>
  </StrictMode>,
);
