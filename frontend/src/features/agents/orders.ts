import type { Schemas } from "@/api/client";

export type Order = Schemas["OrderProgress"];

export const ORDER_NAMES: Record<Order["kind"], string> = {
  apply: "Apply a change",
  confirm: "Keep a change",
  rollback: "Roll back a change",
  load: "Run a load test",
  "stop-load": "Stop a load test",
  "watch-load": "Watch a load test",
  collect: "Collect now",
  "rotate-credential": "Rotate credential",
};

export const isOpen = (order: Order) => order.stage !== "done" && order.stage !== "failed";

/** How far an order has come, in words and from 0 to 100. */
export function describeStage(order: Order): { label: string; percent: number } {
  switch (order.stage) {
    case "waiting":
      return { label: "Waiting for the agent", percent: 5 };
    case "running": {
      const total = Number(order.arguments.seconds);
      if (order.kind !== "collect" || !total) return { label: "Running", percent: 50 };
      const elapsed = Math.min(Math.floor(order.running_seconds ?? 0), total);
      return {
        label: `Capturing, ${String(elapsed)} of ${String(total)} s`,
        percent: 10 + (70 * elapsed) / total,
      };
    }
    case "uploading":
      return { label: "Uploading", percent: 85 };
    case "analyzing":
      return { label: "Analysing", percent: 95 };
    case "done":
      return { label: "Done", percent: 100 };
    case "failed":
      return { label: "Failed", percent: 100 };
  }
}
