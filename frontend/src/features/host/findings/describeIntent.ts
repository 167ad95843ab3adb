import type { Schemas } from "@/api/client";

export type Intent = Schemas["Fix"]["intents"][number];

/** The setting that a fix asks for, as its own file would spell it. */
export function describeIntent(intent: Intent): string {
  switch (intent.kind) {
    case "sysctl":
      return `${intent.key} = ${intent.value}`;
    case "nginx-directive":
      return `${intent.name} ${intent.value};`;
    case "nginx-backlog":
      // Not a whole `listen` line, which pasted without its address would open the port to all.
      return `backlog=${intent.backlog} # where it listens on port ${intent.port}`;
    case "nginx-keepalive":
      return `keepalive ${intent.connections}; # for ${intent.upstream}`;
    case "spring-property":
      return `${intent.key}=${intent.value}`;
    case "unit-limit":
      return `${intent.name}=${intent.value} # in ${intent.unit}`;
  }
}
