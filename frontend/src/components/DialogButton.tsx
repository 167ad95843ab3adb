import { Button, type ButtonProps, Modal } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import type { ReactNode } from "react";

interface Props extends Omit<ButtonProps, "children"> {
  /** Of the button and of its dialog. */
  label: string;
  /** Mounted only while the dialog is open, so it starts afresh each time. */
  children: ReactNode | ((close: () => void) => ReactNode);
}

export function DialogButton({ label, children, ...button }: Props) {
  const [opened, { open, close }] = useDisclosure();
  return (
    <>
      <Button {...button} onClick={open}>
        {label}
      </Button>
      {/* A stray click must not lose a form, or a secret that is shown only once. */}
      <Modal opened={opened} onClose={close} title={label} size={540} closeOnClickOutside={false}>
        {typeof children === "function" ? children(close) : children}
      </Modal>
    </>
  );
}
