import { notifications } from "@mantine/notifications";

export function notifySuccess(message: string): void {
  notifications.show({ message, role: "status" });
}

export function notifyError(error: Error): void {
  notifications.show({ message: error.message, color: "red", autoClose: 10_000 });
}
