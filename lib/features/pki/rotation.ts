import type { PkiSettings } from "./settings";

/** The id of something that a rotation replaces. That of generation 0 is as it was before there were rotations. */
export function ofGeneration(id: string, generation: number): string {
  return generation === 0 ? id : `${id}-${generation}`;
}

/** Counts the deploys of all rotations: it is odd during an overlap, and each deploy raises it by one. */
export function rotationPhase({ certificates }: PkiSettings): number {
  return 2 * certificates.keyGeneration - Number(certificates.trustPrevious);
}

/** By this label, the end of a rotation knows a Node that has the new CA and a certificate from it. */
export function keyLabel({ certificates: { keyGeneration } }: PkiSettings): Record<string, string> {
  return keyGeneration === 0 ? {} : { "squall/key-generation": String(keyGeneration) };
}
