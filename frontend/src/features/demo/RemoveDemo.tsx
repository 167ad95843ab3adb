import type { ButtonProps } from "@mantine/core";
import { useNavigate } from "react-router";

import { api, unwrap } from "@/api/client";
import { ConfirmButton } from "@/components/ConfirmButton";

export function RemoveDemo(button: ButtonProps) {
  const navigate = useNavigate();
  const remove = async () => {
    await unwrap(api.DELETE("/api/v1/demo"));
    await navigate("/");
  };
  return (
    <ConfirmButton
      {...button}
      title="Remove the demo?"
      message="Its hosts are deleted, with their findings, changes and load tests. Your own hosts stay. You can load it again under Settings."
      confirmLabel="Remove"
      onConfirm={remove}
    >
      Remove demo
    </ConfirmButton>
  );
}
