import type { NodeFile } from "./files";

/** Work on the cluster's objects. It may be stopped and run again, so it is idempotent. */
export interface Task {
  /** Their paths are relative. */
  readonly files: readonly NodeFile[];
  /** One of the files, which bash runs as root in their directory, and any plain words to give it. */
  readonly script: string;
  /** The task runs when one of these texts changes. Plans show only their hashes. */
  readonly triggers: Readonly<Record<string, string>>;
}
