import type { Schema } from "js-yaml";
import { jsYaml } from "../../validation/parsers";
import type { ParserState } from "./dialect";
import { readJsonStream } from "./json-stream";
import { pastedCause } from "./pasted";
import { Source, type Warn, type YamlDocument } from "./source";
import { TreeBuilder } from "./tree";

/** Takes every tag, and leaves its meaning to the builder. */
function anyTag(): Schema {
  const { Schema, Type } = jsYaml();
  const kinds = ["scalar", "sequence", "mapping"] as const;
  return new Schema({ explicit: kinds.map((kind) => new Type("", { kind, multi: true })) } as never);
}

function decode(bytes: Buffer, source: Source): string {
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)] ?? "utf-8";
  try {
    // Files that were joined together have a byte order mark at each join.
    return new TextDecoder(encoding, { fatal: true }).decode(bytes).replace(/^\ufeff|\r(?=\n)/gm, "");
  } catch {
    const line = bytes.toString().split("\ufffd", 1).join("").split("\n").length;
    return source.fail(line, "is not UTF-8; save it as that");
  }
}

function readYaml(text: string, source: Source): YamlDocument[] {
  const { loadAll, YAMLException } = jsYaml();
  const builder = new TreeBuilder(text, source);
  try {
    loadAll(text.replace(/^---#/gm, "--- #"), null, {
      schema: anyTag(),
      listener: (event, state) => builder.listen(event, state as unknown as ParserState),
    });
    return builder.documents;
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const cause = pastedCause(text, error.mark.line + 1);
    // The error quotes lines, and its reason may end in a word of them, which may be a secret.
    const reason = cause?.fix ?? error.reason.replace(/( "|: | !<).*/s, "");
    return source.fail(cause?.line ?? error.mark.line + 1, `is not valid YAML: ${reason}`);
  }
}

/** Reads YAML or JSON as kubectl does, and leaves out empty documents. Errors give the line but never quote it. */
export function parseYaml(bytes: Buffer, file: string, warn: Warn = () => {}): YamlDocument[] {
  const source = new Source(file, warn);
  const { documents, rest } = readJsonStream(decode(bytes, source), source);
  return [...documents, ...readYaml(rest, source)];
}
