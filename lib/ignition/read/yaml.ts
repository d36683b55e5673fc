import type { CST, Document, LineCounter, ParsedNode, Scalar as YamlScalar, YAMLMap } from "yaml";
import { mapParts } from "../../terraform/text";
import { yaml } from "../../validation/parsers";
import { LIMITS } from "../limits";
import type { Report } from "../report";
import { Budget, type Entry, type Scalar, type Tree } from "./tree";

// A token's braces and brackets would end a scalar inside [ ] or { }, so it is parsed in another shape.
const MASKED_TOKEN = /__TfToken__([\w:.-]+?)__TfToken__/g;

/** What a line may have brought along from a web page or an editor, and the parser's message would not name. */
const PASTED = [
  [/^\s*```/, "remove the Markdown fence"],
  [/^ *\u00a0|[:-]\u00a0/, "replace the no-break space with a plain one"],
  [/^\s*\/[/*]/, "neither YAML nor JSON has comments that start with a slash"],
] as const;

function maskTokens(text: string): string {
  return mapParts(
    text,
    (part) => part,
    (token) => `__TfToken__${token.slice("${TfToken[".length, -"]}".length)}__TfToken__`,
  ).join("");
}

function unmaskTokens(text: string): string {
  return text.replace(MASKED_TOKEN, (_, key: string) => `\${TfToken[${key}]}`);
}

/** The line at an offset of a text. */
export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}

function parse(text: string, lines: LineCounter, report: Report): Document.Parsed[] {
  const lexemes: string[] = [];
  for (const lexeme of new (yaml().Lexer)().lex(text)) {
    if (lexemes.push(lexeme) > LIMITS.yamlTokens) {
      report.fail(undefined, `passes the limit of ${LIMITS.yamlTokens} YAML tokens; move content to files with local`);
    }
  }
  const parser = new (yaml().Parser)(lines.addNewLine);
  const tokens: CST.Token[] = [];
  lines.addNewLine(0);
  for (const lexeme of lexemes) {
    tokens.push(...parser.next(lexeme));
    // Beside the collections, the stack holds the document and a scalar.
    if (parser.stack.length > LIMITS.depth + 2) {
      report.fail(lines.linePos(parser.offset).line, `passes the limit of ${LIMITS.depth} levels of nesting`);
    }
  }
  tokens.push(...parser.end());
  // The library's own check for repeated keys takes quadratic time, as does its search for an anchor.
  return [...new (yaml().Composer)({ schema: "failsafe", uniqueKeys: false }).compose(tokens, true, text.length)];
}

/** Whether a block scalar's last line is the last of the text, and has no line break. */
function endsUnbroken(node: YamlScalar.Parsed, text: string): boolean {
  if (!node.type?.startsWith("BLOCK") || node.range[1] < text.length || text.endsWith("\n")) return false;
  const lastLine = text.slice(text.lastIndexOf("\n") + 1);
  const indent = /\n( *)[^ \n]/.exec(text.slice(node.range[0]))?.[1] ?? lastLine;
  return lastLine.length > indent.length;
}

interface Anchored {
  readonly tree: Tree;
  readonly values: number;
  readonly bytes: number;
}

/** Builds a tree in which an alias shares its anchor's nodes, so that it is counted without being expanded. */
class TreeBuilder {
  private readonly anchors = new Map<string, Anchored>();
  private readonly budget: Budget;

  constructor(
    private readonly text: string,
    private readonly lines: LineCounter,
    private readonly report: Report,
  ) {
    this.budget = new Budget(report);
  }

  build(node: ParsedNode | null, depth: number): Tree {
    if (node === null) return { kind: "scalar", text: "", style: "plain" };
    const line = this.lines.linePos(node.range[0]).line;
    if (yaml().isAlias(node)) {
      const target = this.anchors.get(node.source);
      if (!target) this.report.fail(line, `*${node.source} names no anchor that ends above it; quote it if it is text`);
      this.budget.spend(target.values, target.bytes, depth, line);
      return target.tree;
    }
    const { values, bytes } = this.budget;
    if (node.anchor) this.anchors.delete(node.anchor);
    this.budget.spend(1, yaml().isScalar(node) ? node.source.length : 0, depth, line);
    let tree: Tree;
    if (yaml().isMap(node)) tree = { kind: "mapping", line, entries: this.entries(node, depth + 1) };
    else if (yaml().isSeq(node))
      tree = { kind: "list", line, items: node.items.map((item) => this.build(item, depth + 1)) };
    else tree = this.scalar(node, line);
    if (node.anchor) {
      this.anchors.set(node.anchor, { tree, values: this.budget.values - values, bytes: this.budget.bytes - bytes });
    }
    return tree;
  }

  private scalar(node: YamlScalar.Parsed, line: number): Scalar {
    // The library adds the missing line break, and Butane does not.
    const text = unmaskTokens(endsUnbroken(node, this.text) ? node.source.replace(/\n$/, "") : node.source);
    const tag = node.tag?.replace("tag:yaml.org,2002:", "");
    if (tag === "binary") return { kind: "scalar", line, text, style: "binary" };
    const plain = tag === undefined ? node.type === "PLAIN" : ["int", "float", "bool", "null"].includes(tag);
    return { kind: "scalar", line, text, style: plain ? "plain" : "quoted" };
  }

  private entries(node: YAMLMap.Parsed, depth: number): Map<string, Entry> {
    const entries = new Map<string, Entry>();
    let merged: readonly Tree[] = [];
    for (const pair of node.items) {
      const key = this.build(pair.key, depth);
      if (key.kind !== "scalar") this.report.fail(key.line, "a key must be text; quote a value that starts with {{");
      const earlier = entries.get(key.text);
      if (earlier) this.report.fail(key.line, `is already set on line ${earlier.line}; join the two`, key.text);
      const value = this.build(pair.value, depth);
      entries.set(key.text, { line: key.line, value });
      if (key.text === "<<") merged = value.kind === "list" ? value.items : [value];
    }
    const line = entries.get("<<")?.line;
    entries.delete("<<");
    for (const source of merged) {
      if (source.kind !== "mapping") this.report.fail(line, "takes a mapping or a list of mappings", "<<");
      for (const [key, entry] of source.entries) if (!entries.has(key)) entries.set(key, entry);
    }
    return entries;
  }
}

/** The tree of a YAML or JSON text that has line feeds and no byte order mark. */
export function yamlTree(source: string, report: Report): Tree {
  const control = source.search(/[^\t\n -\uffff]/);
  if (control >= 0) {
    report.fail(lineAt(source, control), "holds a control character; save the file as UTF-8, or use an escape");
  }
  const text = maskTokens(source);
  const lines = new (yaml().LineCounter)();
  const [document, ...rest] = parse(text, lines, report);
  const error = document?.errors[0];
  if (error) {
    const { line } = lines.linePos(error.pos[0]);
    // What follows a colon in the library's messages is the snippet's own text, which may be secret.
    const cause = PASTED.find(([pattern]) => pattern.test(text.split("\n", line).at(-1) ?? ""))?.[1];
    report.fail(line, `invalid YAML: ${cause ?? error.message.replace(/: .*/s, "")}`);
  }
  const ignored = rest.find(
    ({ contents }) => contents !== null && !(yaml().isScalar(contents) && contents.source === ""),
  );
  if (ignored) {
    const where = report.at(lines.linePos(ignored.range[0]).line, "");
    report.warnings.push(`${where}: only the first YAML document is read; make this one a snippet of its own`);
  }
  return new TreeBuilder(text, lines, report).build(document?.contents ?? null, 0);
}
