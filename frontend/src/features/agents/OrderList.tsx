import { Table, Text } from "@mantine/core";

import { Section } from "@/components/Section";
import { Tag } from "@/components/Tag";
import { Time } from "@/components/Time";

import { describeStage, isOpen, type Order, ORDER_NAMES } from "./orders";

export function OrderList({ orders }: { orders: Order[] }) {
  return (
    <Section title="Recent orders" variant="flush">
      <Table>
        <Table.Thead>
          <Table.Tr>
            <Table.Th>Order</Table.Th>
            <Table.Th>Asked</Table.Th>
            <Table.Th>Outcome</Table.Th>
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {orders.map((order) => (
            <Table.Tr key={order.id}>
              <Table.Td>{ORDER_NAMES[order.kind]}</Table.Td>
              <Table.Td style={{ overflowWrap: "anywhere" }}>
                <Time value={order.created_at} />, by {order.requested_by}
              </Table.Td>
              <Table.Td style={{ overflowWrap: "anywhere" }}>
                <Tag tone={isOpen(order) ? "info" : order.stage === "done" ? "good" : "bad"}>
                  {describeStage(order).label}
                </Tag>
                {order.error && <Text fz="sm">{order.error}</Text>}
              </Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </Section>
  );
}
