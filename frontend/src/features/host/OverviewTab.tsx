import { Anchor } from "@mantine/core";
import { Link } from "react-router";

import { Analysed } from "./Analysed";
import { summariseChecks } from "./checks";
import { OpenFindings } from "./findings/OpenFindings";
import { ResolvedFindings } from "./findings/ResolvedFindings";
import { Vitals } from "./Vitals";

export default function OverviewTab({ hostId }: { hostId: string }) {
  return (
    <Analysed hostId={hostId}>
      {({ checks, vitals }) => (
        <>
          <OpenFindings
            hostId={hostId}
            coverage={
              <>
                {summariseChecks(checks)}.{" "}
                <Anchor component={Link} to={`/hosts/${hostId}/checks`} underline="always">
                  See what was checked
                </Anchor>
              </>
            }
          />
          <ResolvedFindings hostId={hostId} />
          <Vitals vitals={vitals} />
        </>
      )}
    </Analysed>
  );
}
