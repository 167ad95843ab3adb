import { Anchor, Text } from "@mantine/core";
import { CornerDownRight, CornerUpRight } from "lucide-react";
import { Link } from "react-router";

import { findingPath, type Step } from "./chain";
import classes from "./Finding.module.css";

function StepLink({ step }: { step: Step }) {
  return (
    <Anchor component={Link} to={findingPath(step)} className={classes.above} inherit>
      {step.hostname && <b>{step.hostname}: </b>}
      {step.title}
    </Anchor>
  );
}

export function CauseChain({ causes, symptoms }: { causes: Step[]; symptoms: Step[] }) {
  if (causes.length + symptoms.length === 0) return null;
  return (
    <ul className={classes.chain} aria-label="Cause chain">
      {causes.map((step, depth) => (
        <li key={step.id} style={{ marginLeft: depth * 18 }}>
          <CornerDownRight size={14} aria-hidden />
          <Text inherit>
            <b>{depth === causes.length - 1 ? "Root cause" : "Caused by"}:</b>{" "}
            <StepLink step={step} />
          </Text>
        </li>
      ))}
      {symptoms.map((step) => (
        <li key={step.id}>
          <CornerUpRight size={14} aria-hidden />
          <Text inherit>
            <b>Causes a {step.priority} on</b> <StepLink step={step} />
          </Text>
        </li>
      ))}
    </ul>
  );
}
