import { NativeSelect, Table, Text } from "@mantine/core";
import { Equal } from "lucide-react";

import type { Schemas } from "@/api/client";
import { ScrollTable } from "@/components/ScrollTable";
import { Section } from "@/components/Section";
import { EmptyState } from "@/components/States";
import { formatPercent, formatQuantity, UNKNOWN } from "@/lib/format";
import { oneOf, useUrlState } from "@/lib/useUrlState";

import { SettingValue } from "./SettingValue";

type Pair = Schemas["SettingPair"];

const onOneSide = ({ left, right }: Pair) => left === null || right === null;
const differs = (pair: Pair) => !onOneSide(pair) && pair.left !== pair.right;

const VIEWS = {
  different: { label: "Different", keep: differs },
  "one-side": { label: "Seen on one side", keep: onOneSide },
  all: { label: "All", keep: () => true },
};

export function Settings({ pairs }: { pairs: Pair[] }) {
  const [param, change] = useUrlState();
  const view = oneOf(param("show"), ["one-side", "all"]) ?? "different";
  const shown = pairs.filter(VIEWS[view].keep);
  return (
    <Section
      title="Settings"
      description="The values in effect during each capture."
      variant="flush"
      actions={
        <NativeSelect
          aria-label="Settings to show"
          value={view}
          data={Object.entries(VIEWS).map(([value, { label, keep }]) => ({
            value,
            label: `${label} (${pairs.filter(keep).length})`,
          }))}
          onChange={({ target }) => change({ show: target.value })}
        />
      }
    >
      {shown.length === 0 ? (
        <EmptyState icon={Equal} title="No such setting">
          {view === "different" && "The captures agree on every setting that both could read."}
        </EmptyState>
      ) : (
        <ScrollTable label="Settings" layout="fixed" minWidth={0} horizontalSpacing="sm">
          <Table.Thead>
            <Table.Tr>
              <Table.Th w="44%">Setting</Table.Th>
              <Table.Th>A</Table.Th>
              <Table.Th>B</Table.Th>
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {shown.map((pair) => (
              <Table.Tr key={pair.name}>
                <Table.Td>
                  <SettingValue value={pair.name} />
                </Table.Td>
                {[pair.left, pair.right].map((value, side) => (
                  <Table.Td key={side}>
                    <SettingValue value={value} strong={differs(pair)} />
                  </Table.Td>
                ))}
              </Table.Tr>
            ))}
          </Table.Tbody>
        </ScrollTable>
      )}
    </Section>
  );
}

function relative({ left, right }: Schemas["MeasurementPair"]): string {
  if (!left || !right) return UNKNOWN;
  if (left.mean === right.mean) return "same";
  if (left.mean === 0) return "up from 0";
  const change = right.mean / left.mean - 1;
  return (change > 0 ? "+" : "−") + formatPercent(Math.abs(change));
}

export function Measurements({ pairs }: { pairs: Schemas["MeasurementPair"][] }) {
  if (pairs.length === 0) return null;
  return (
    <Section
      title="Measurements"
      description="Means over each capture. They follow the load too, so only load tests prove a gain."
      variant="flush"
    >
      <ScrollTable label="Measurements" layout="fixed" minWidth={0} horizontalSpacing="sm">
        <Table.Thead>
          <Table.Tr>
            <Table.Th>Measurement</Table.Th>
            <Table.Th w="25%">A</Table.Th>
            <Table.Th w="25%">B</Table.Th>
            <Table.Th w="20%" ta="right">
              B vs A
            </Table.Th>
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {pairs.map((pair) => (
            <Table.Tr key={pair.label}>
              <Table.Td>{pair.label}</Table.Td>
              {[pair.left, pair.right].map((level, side) => (
                <Table.Td key={side}>
                  {level && formatQuantity(level.mean, pair.unit)}{" "}
                  <Text span fz="xs" c="dimmed">
                    {level ? `peak ${formatQuantity(level.peak, pair.unit)}` : "not measured"}
                  </Text>
                </Table.Td>
              ))}
              <Table.Td ta="right">{relative(pair)}</Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </ScrollTable>
    </Section>
  );
}
