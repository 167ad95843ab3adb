import { NativeSelect } from "@mantine/core";

import { type Role, ROLES } from "@/api/session";
import { capitalise } from "@/lib/format";

const POWERS: Record<Role, string> = {
  viewer: "reads results",
  engineer: "also proposes changes",
  approver: "also approves changes",
  admin: "also manages members and tokens",
};

export function RoleSelect({ defaultValue }: { defaultValue: Role }) {
  const data = ROLES.map((role) => ({
    value: role,
    label: `${capitalise(role)}: ${POWERS[role]}`,
  }));
  return <NativeSelect name="role" label="Role" data={data} defaultValue={defaultValue} />;
}
