import type { Schemas } from "@/api/client";

type Link = Schemas["CauseLink"];
type Local = Pick<
  Schemas["TrackedFinding"],
  "id" | "host_id" | "rule" | "subject" | "priority" | "title" | "caused_by"
>;

/** A finding in a chain. Only one on another host has a `hostname`. */
export type Step = Pick<Local, "id" | "host_id" | "priority" | "title"> & { hostname?: string };

export const keyOf = ({ rule, subject }: Local) => `${rule}:${subject}`;

export const findingPath = ({ host_id, id }: Step) => `/hosts/${host_id}?finding=${id}`;

/** What explains a finding, what explains that, and so on to the cause to fix. */
export function causesOf(finding: Local, findings: Local[], links: Link[]): Step[] {
  const next = ({ id }: Step): Step | undefined => {
    const key = findings.find((each) => each.id === id)?.caused_by;
    return (
      findings.find((each) => keyOf(each) === key) ??
      links.find(({ symptom }) => symptom.id === id)?.cause
    );
  };
  const chain: Step[] = [finding];
  let step = next(finding);
  while (step && !chain.map(({ id }) => id).includes(step.id)) {
    chain.push(step);
    step = next(step);
  }
  return chain.slice(1);
}

/** The findings on other hosts that this one explains. */
export function symptomsOf(finding: Local, links: Link[]): Step[] {
  return links.filter(({ cause }) => cause.id === finding.id).map(({ symptom }) => symptom);
}
