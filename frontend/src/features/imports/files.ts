/** A file with its path inside the folder that it came from, which says where it is on the host. */
export interface NamedFile {
  name: string;
  data: Blob;
}

const MAX_FILES = 2000;

export const named = (file: File): NamedFile => ({
  name: file.webkitRelativePath || file.name,
  data: file,
});

/** A file that is added again replaces its earlier self. */
export function merge(old: NamedFile[], added: NamedFile[]): NamedFile[] {
  const wanted = [...old, ...added].filter(({ name }) => !name.split("/").includes(".git"));
  const files = [...new Map(wanted.map((file) => [file.name, file])).values()];
  if (files.length >= MAX_FILES) throw tooMany();
  return files;
}

/** Everything that was dropped, with folders opened. Call it during the drop event. */
export async function dropped(transfer: DataTransfer): Promise<NamedFile[]> {
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (entries.length === 0) return [...transfer.files].map(named);
  const files: NamedFile[] = [];
  for (const entry of entries) await collect(entry, files);
  return files;
}

async function collect(entry: FileSystemEntry, files: NamedFile[]): Promise<void> {
  if (files.length >= MAX_FILES) throw tooMany();
  if (entry.isFile) {
    const data = await new Promise<File>((...settle) =>
      (entry as FileSystemFileEntry).file(...settle),
    );
    files.push({ name: entry.fullPath.slice(1), data });
  } else if (entry.name !== ".git") {
    const reader = (entry as FileSystemDirectoryEntry).createReader();
    // It gives a folder's entries a hundred at a time.
    const read = () => new Promise<FileSystemEntry[]>((...settle) => reader.readEntries(...settle));
    for (let batch = await read(); batch.length > 0; batch = await read())
      for (const child of batch) await collect(child, files);
  }
}

const tooMany = () =>
  new Error("That is 2,000 files or more. Choose fewer, or drop an sos report as its archive.");
