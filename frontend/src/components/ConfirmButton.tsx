import { Box, Button, type ButtonProps, Group, Modal, Stack } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";

import { ErrorAlert } from "./States";

interface Props extends ButtonProps {
  /** The dialog's question. */
  title: string;
  /** What will happen, and whether it can be undone. */
  message: ReactNode;
  confirmLabel: string;
  /** The dialog stays open and shows the error if this rejects. */
  onConfirm: () => Promise<unknown>;
}

/** A button for a destructive action, which asks first. */
export function ConfirmButton({ title, message, confirmLabel, onConfirm, ...button }: Props) {
  const [opened, { open, close }] = useDisclosure();
  const action = useMutation({ mutationFn: () => onConfirm(), onSuccess: close });
  const ask = () => {
    action.reset();
    open();
  };
  return (
    <>
      <Button variant="default" {...button} onClick={ask} />
      <Modal opened={opened} onClose={close} title={title}>
        <Stack>
          <Box fz="sm">{message}</Box>
          <ErrorAlert error={action.error} />
          <Group justify="flex-end" gap="xs">
            <Button variant="default" onClick={close} data-autofocus>
              Cancel
            </Button>
            <Button color="red" loading={action.isPending} onClick={() => action.mutate()}>
              {confirmLabel}
            </Button>
          </Group>
        </Stack>
      </Modal>
    </>
  );
}
