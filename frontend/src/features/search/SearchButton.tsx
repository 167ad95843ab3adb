import { Modal, UnstyledButton } from "@mantine/core";
import { useDisclosure, useHotkeys } from "@mantine/hooks";
import { Search } from "lucide-react";

import classes from "./Search.module.css";
import { SearchBox } from "./SearchBox";

/** It is part of the first load, so that no key typed right after the shortcut is lost. */
export function SearchButton() {
  const [opened, { open, close }] = useDisclosure();
  useHotkeys([["mod+K", open]], []);
  useHotkeys([["/", open]]);
  return (
    <>
      <UnstyledButton className={classes.button} onClick={open} aria-keyshortcuts="/ Control+K">
        <Search size={15} aria-hidden />
        Search
        <kbd aria-hidden>/</kbd>
      </UnstyledButton>
      <Modal
        opened={opened}
        onClose={close}
        title="Search"
        size={560}
        padding="md"
        transitionProps={{ duration: 0 }}
      >
        <SearchBox onDone={close} />
      </Modal>
    </>
  );
}
