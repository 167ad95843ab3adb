import { Button, Stack } from "@mantine/core";
import type { ReactNode } from "react";

import { ErrorAlert } from "./States";

/** Gives the text of the field with that name. */
export type Fields = (name: string) => string;

interface Props {
  action: { mutate: (fields: Fields) => void; isPending: boolean; error: Error | null };
  submitLabel: string;
  children: ReactNode;
}

/** Named fields, a submit button and the server's refusal. What was typed survives an error. */
export function Form({ action, submitLabel, children }: Props) {
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        const data = new FormData(event.currentTarget);
        action.mutate((name) => String(data.get(name) ?? ""));
      }}
    >
      <Stack>
        {children}
        <ErrorAlert error={action.error} />
        <Button type="submit" loading={action.isPending} mt={4}>
          {submitLabel}
        </Button>
      </Stack>
    </form>
  );
}
