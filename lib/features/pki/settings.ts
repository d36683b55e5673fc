import type { X509Certificate } from "node:crypto";
import type { Feature } from "../../validation/feature";
import type { Problems } from "../../validation/problems";
import { flag, integer, known, object, refine, required, type Rule } from "../../validation/rules";
import { show } from "../../validation/show";
import { pem, privateKey } from "../../validation/values";
import type { OsSettings } from "../os/settings";
import { certificatesIn, isIssuedBy } from "./chain";
import type { CertificateAuthority, CertificateOptions, PkiProps } from "./props";

const YEAR_HOURS = 8760;

const CENTURY_HOURS = 876_000;

const OWN_AUTHORITIES = ["clusterCa", "etcdCa", "aggregationCa"] as const;

type Lifetimes = "caValidityHours" | "caWarningHours" | "leafValidityHours" | "renewBeforeHours";

export interface PkiSettings extends OsSettings {
  readonly certificates: CertificateOptions &
    Required<Pick<CertificateOptions, Lifetimes | "caGeneration" | "keyGeneration" | "trustPrevious">>;
}

const hours = (min: number): Rule<number> => known(integer(min, CENTURY_HOURS));

const caCertificate = refine(pem, (text, prop, problems) => {
  const [signer, ...rest] = certificatesIn(text);
  if (!signer?.ca) {
    return problems.add(prop, "may not sign other certificates; give one with CA:TRUE and the key usage keyCertSign");
  }
  if (rest.some((other) => isIssuedBy(other, signer))) {
    problems.warn(prop, "starts with the issuer of a later certificate; put the one that belongs to privateKey first");
  }
  return text;
});

const PAIR = { certificate: required(caCertificate, ""), privateKey: required(privateKey, "") };
const PAIR_NAMES = { key: "privateKey", cert: "certificate" };
const authority = object<CertificateAuthority>({ ...PAIR, previous: object(PAIR, PAIR_NAMES) }, PAIR_NAMES);

function withLifetimes(options: CertificateOptions = {}): PkiSettings["certificates"] {
  const { caValidityHours = 10 * YEAR_HOURS, leafValidityHours = YEAR_HOURS } = options;
  return {
    caValidityHours,
    caGeneration: 0,
    keyGeneration: 0,
    trustPrevious: false,
    caWarningHours: Math.min(2 * YEAR_HOURS, Math.floor(caValidityHours / 5)),
    leafValidityHours,
    renewBeforeHours: Math.ceil(leafValidityHours / 4),
    ...options,
  };
}

function checkLifetimes({ certificates }: PkiSettings, problems: Problems): void {
  const refuse = (key: keyof typeof certificates, fix: string, other: keyof typeof certificates): void => {
    if (problems.has(`certificates.${key}`) || problems.has(`certificates.${other}`)) return;
    problems.add(`certificates.${key}`, `is ${show(certificates[key])}; ${fix} ${other}, ${show(certificates[other])}`);
  };
  const { caValidityHours, caWarningHours, leafValidityHours, renewBeforeHours } = certificates;
  if (renewBeforeHours >= leafValidityHours) refuse("renewBeforeHours", "give less than", "leafValidityHours");
  if (certificates.clusterCa && certificates.etcdCa && certificates.aggregationCa) return;
  if (caWarningHours >= caValidityHours) {
    problems.warn(
      "certificates.caWarningHours",
      `is ${caWarningHours}, so every plan warns; give less than ${caValidityHours}`,
    );
  }
  if (leafValidityHours > caValidityHours) refuse("leafValidityHours", "give at most", "caValidityHours");
}

function checkAuthorities({ certificates }: PkiSettings, problems: Problems): void {
  const given = OWN_AUTHORITIES.filter((key) => certificates[key]?.certificate);
  const chainOf = (key: (typeof given)[number]): X509Certificate[] =>
    certificatesIn(certificates[key]?.certificate ?? "");
  for (const key of given) {
    const first = given.find((other) => certificates[other]?.certificate === certificates[key]?.certificate);
    if (first !== key) {
      problems.add(
        `certificates.${key}`,
        `is the same as ${first}, so each would trust the other's clients; use a CA for each`,
      );
    }
    for (const other of given.filter((one) => certificates[one]?.certificate !== certificates[key]?.certificate)) {
      const [above] = chainOf(other);
      if (!above || !chainOf(key).some((one) => one.raw.equals(above.raw) || isIssuedBy(one, above))) continue;
      problems.warn(
        `certificates.${key}`,
        `descends from ${other}, whose servers therefore trust its clients; use CAs of which none signed another`,
      );
    }
  }
}

function checkRotation({ certificates }: PkiSettings, problems: Problems): void {
  const { keyGeneration, trustPrevious } = certificates;
  if (problems.has("certificates.keyGeneration")) return;
  const first = "is set, but certificates.keyGeneration is 0; raise that to 1 to begin a rotation, or leave this out";
  if (trustPrevious && keyGeneration === 0) problems.add("certificates.trustPrevious", first);
  for (const key of OWN_AUTHORITIES) {
    const [own, prop] = [certificates[key], `certificates.${key}.previous`];
    if (own?.previous && keyGeneration === 0) problems.add(prop, first);
    if (own && !own.previous && trustPrevious && !problems.has(prop)) {
      problems.add(
        prop,
        `is missing; a rotation replaces every CA, so give the new one in ${key} and the old one here`,
      );
    }
  }
}

export const PKI: Feature<PkiProps, PkiSettings> = {
  rules: {
    certificates: object<CertificateOptions>({
      caValidityHours: hours(2),
      caGeneration: known(integer(0)),
      keyGeneration: known(integer(0, 100)),
      trustPrevious: flag,
      caWarningHours: hours(0),
      leafValidityHours: hours(2),
      renewBeforeHours: hours(1),
      clusterCa: authority,
      etcdCa: authority,
      aggregationCa: authority,
    }),
  },
  derive: ({ certificates }) => ({ certificates: withLifetimes(certificates) }),
  checks: [checkLifetimes, checkAuthorities, checkRotation],
};
