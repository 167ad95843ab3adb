import type { Schemas } from "@/api/client";

/** An edit that a change has or could have, across its hosts. */
export interface Choice {
  id: string;
  setting: string;
  included: boolean;
  tradeOff: string | null;
  /** The rules' own values, which can differ by host. Empty if the value is fixed. */
  suggested: string[];
}

type Edit = Pick<Schemas["Edit"], "id" | "setting" | "trade_off" | "suggested">;
type Offer = Pick<Schemas["Offer"], "id" | "setting" | "trade_off">;

export function choicesOf(plans: { changes: { edits: Edit[] }[]; offers: Offer[] }[]): Choice[] {
  const choices = new Map<string, Choice>();
  const add = ({ id, setting, trade_off }: Offer, included: boolean, suggested: string | null) => {
    const choice = choices.get(id) ?? { id, setting, included, tradeOff: trade_off, suggested: [] };
    if (suggested && !choice.suggested.includes(suggested)) choice.suggested.push(suggested);
    choices.set(id, choice);
  };
  for (const edit of plans.flatMap((plan) => plan.changes).flatMap((file) => file.edits)) {
    add(edit, true, edit.suggested);
  }
  for (const offer of plans.flatMap((plan) => plan.offers)) add(offer, false, null);
  return [...choices.values()];
}

/** An unticked trade-off is simply not accepted, where any other edit has to be dropped. */
export function optionsOf(
  choices: Choice[],
  isTicked: (id: string) => boolean,
  valueOf: (id: string) => string,
) {
  const ids = (keep: (choice: Choice) => unknown) => choices.filter(keep).map(({ id }) => id);
  const valued = ids(({ id }) => isTicked(id) && valueOf(id).trim());
  return {
    drop: ids(({ id, tradeOff }) => !isTicked(id) && !tradeOff),
    accept_risks: ids(({ id, tradeOff }) => isTicked(id) && tradeOff),
    values: Object.fromEntries(valued.map((id) => [id, valueOf(id).trim()])),
  };
}
