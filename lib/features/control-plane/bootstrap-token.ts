import { Password } from "@cdktf/provider-random/lib/password";
import type { Construct } from "constructs";
import type { ControlPlaneSettings } from "./settings";

/** A token that lets its holder join as any node. */
export interface BootstrapToken {
  readonly id: string;
  readonly secret: string;
}

export function newBootstrapToken(scope: Construct, settings: ControlPlaneSettings): BootstrapToken {
  const letters = (id: string, length: number, keepers?: Record<string, string>): string =>
    new Password(scope, id, { length, special: false, upper: false, keepers }).result;
  const { keyGeneration } = settings.certificates;
  const keepers = {
    generation: String(settings.bootstrapTokenGeneration),
    ...(keyGeneration > 0 && { keys: String(keyGeneration) }),
  };
  return { id: letters("token-id", 6), secret: letters("token-secret", 16, keepers) };
}
