import { Token } from "cdktf";
import { calendar } from "../../validation/calendar";
import {
  flag,
  integer,
  known,
  list,
  object,
  orFalse,
  refine,
  required,
  type Rule,
  text,
  together,
} from "../../validation/rules";
import { show } from "../../validation/show";
import {
  absolutePath,
  baseUrl,
  line,
  lowerCase,
  matching,
  password,
  pem,
  privateKey,
  url,
  urlOf,
} from "../../validation/values";
import { COMPONENT_NAMES, staticPodRules } from "../components/rules";
import type { AzureBlobStore, EtcdBackup, EtcdOptions, EtcdRestore, ExternalEtcd, GcsStore, S3Store } from "./props";
import { encryptionKeys, recoveryKey } from "./recovery";
import { parseSnapshotSource } from "./snapshot-source";

const STORES = ["s3", "gcs", "azureBlob"] as const;

const endpoints = refine(known(list(baseUrl(urlOf("https")))), (all, prop, problems) =>
  all.length > 0 || problems.has(prop) ? all : problems.add(prop, "is empty; give the URL of each member"),
);

const external = object<ExternalEtcd>({
  endpoints: required(endpoints, []),
  ca: required(pem, ""),
  clientCertificate: required(pem, ""),
  clientKey: required(privateKey, ""),
});

const bucket = required(matching(/^[a-z\d][\w.-]{1,220}[a-z\d]$/i, "give the bucket's name alone"), "bucket");
const prefix = matching(
  /^(?!.*(^|\/)\.\.?\/)([\w.-]+\/)*[\w.-]*$/,
  'use letters, digits and -_. with single slashes between them, as in "backups/prod/"',
  refine(text, (value) => value.trim().replace(/^\//, "")),
);
const keys = { endpoint: baseUrl(url), accessKeyId: line, secretAccessKey: password };

const s3 = object<S3Store>({
  bucket,
  region: required(matching(/^[a-z\d-]+$/, 'give a region, such as "eu-west-1"', lowerCase), "region"),
  prefix,
  ...keys,
});

const azureBlob = object<AzureBlobStore>({
  containerUrl: required(matching(/^\w+:\/\/[^/]+\/./, "end it with the container's name", baseUrl(url)), ""),
  prefix,
  sasToken: refine(password, (token) => token.replace(/^\?/, "")),
});

const backup = refine(
  object<EtcdBackup>(
    {
      schedule: calendar,
      keep: integer(1),
      recoveryKey,
      s3: together(s3, "accessKeyId", "secretAccessKey"),
      gcs: together(object<GcsStore>({ bucket, prefix, ...keys }), "accessKeyId", "secretAccessKey"),
      azureBlob,
    },
    { retention: "keep", cron: "schedule" },
  ),
  (read, prop, problems) => {
    const stores = STORES.filter((store) => read[store]);
    if (stores.length > 1) problems.add(prop, `has the stores ${stores.join(" and ")}; keep one`);
    return read;
  },
);

const FORMS = '"store:<name>", "controller-<i>", "controller-<i>:<path>", an HTTPS URL or the path of a file';

const snapshot: Rule<string> = (value, prop, problems) => {
  const typed = line(value, prop, problems)?.replace(/^(store:|controller-(?=\d+(:|$))|https:)/i, (start) =>
    start.toLowerCase(),
  );
  if (typed === undefined) return undefined;
  const source = parseSnapshotSource(typed);
  if (source.kind === "url" && typed.startsWith("https:")) return urlOf("https")(typed, prop, problems);
  if (source.kind === "store" && (Token.isUnresolved(source.name) || /^\w[\w./:-]*$/.test(source.name))) return typed;
  if (Token.isUnresolved(typed)) {
    return problems.add(prop, 'is a Terraform token; only what follows "store:" or "https://" may be one');
  }
  if (source.kind === "controller") {
    return source.path === undefined || absolutePath(source.path, `the path of ${prop}`, problems) ? typed : undefined;
  }
  if (source.kind === "file" && !/^(latest$|controller-?\d*:)/i.test(typed)) return typed;
  return problems.add(prop, `is ${show(typed)}; give ${FORMS}`);
};

const restore = object<EtcdRestore>({
  snapshot: required(snapshot, "snapshot.db"),
  id: required(known(line), "id"),
  encryptionKeys,
});

export const etcd: Rule<EtcdOptions> = refine(
  object<EtcdOptions>(
    { ...staticPodRules("etcd"), external, separateEvents: flag, backup: orFalse(backup), restore },
    COMPONENT_NAMES,
  ),
  (options, prop, problems) => {
    for (const [key, value] of Object.entries(options)) {
      if (options.external && key !== "external" && value !== false) {
        problems.add(`${prop}.${key}`, `is for an etcd that Squall runs; leave out either it or ${prop}.external`);
      }
    }
    const from = options.restore?.snapshot ?? "";
    const hasStore = STORES.some((store) => options.backup && options.backup[store]);
    if (from.startsWith("store:") && !hasStore && !problems.has(`${prop}.backup`)) {
      problems.add(
        `${prop}.restore.snapshot`,
        `is ${show(from)}; set that store in ${prop}.backup: s3, gcs or azureBlob`,
      );
    }
    return options;
  },
);
