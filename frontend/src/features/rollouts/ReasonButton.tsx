import { Stack, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import type { ComponentProps } from "react";

import { ConfirmButton } from "@/components/ConfirmButton";

interface Props extends Omit<ComponentProps<typeof ConfirmButton>, "onConfirm"> {
  onConfirm: (reason: string) => Promise<unknown>;
}

/** Asks first, and takes a reason for the change's activity. */
export function ReasonButton({ message, onConfirm, ...button }: Props) {
  const [reason, setReason] = useInputState("");
  return (
    <ConfirmButton
      {...button}
      message={
        <Stack gap="xs" style={{ overflowWrap: "anywhere" }}>
          {message}
          <TextInput label="Reason" maxLength={10_000} value={reason} onChange={setReason} />
        </Stack>
      }
      onConfirm={() => onConfirm(reason)}
    />
  );
}
