import { Token } from "cdktf";
import type { Architecture, NodePlatform, Settings } from "../../lib/cluster";
import { readScript } from "../../lib/files";
import { type Problems, shortName, show } from "../../lib/validation";
import type { AwsMachineOptions, AwsWorkerPoolOptions } from "./props";

type Options = AwsMachineOptions & Pick<AwsWorkerPoolOptions, "instanceType" | "arch" | "diskSizeGiB">;

/** A machine's options with their defaults. */
export interface Machine {
  readonly arch: Architecture;
  readonly instanceTypes: readonly string[];
  readonly disk: { readonly volumeType: string; readonly volumeSize: number; readonly iops?: number };
}

export const METADATA_ADDRESS = "169.254.169.254";

/** An answer that may make one hop never leaves the host's network, so other pods get no session token. */
export const METADATA_OPTIONS = { httpEndpoint: "enabled", httpTokens: "required", httpPutResponseHopLimit: 1 };

/** The least and the most operations a second, and the most for each GiB. */
const IOPS: Readonly<Record<string, readonly [min: number, max: number, perGiB: number]>> = {
  gp3: [3000, 80_000, 500],
  io1: [100, 64_000, 50],
  io2: [100, 256_000, 1000],
};

export function machine(options: Options = {}): Machine {
  const arch = options.arch ?? "amd64";
  return {
    arch,
    instanceTypes: [options.instanceType ?? (arch === "arm64" ? "t4g.small" : "t3.small")].flat(),
    disk: { volumeType: options.diskType ?? "gp3", volumeSize: options.diskSizeGiB ?? 30, iops: options.diskIops },
  };
}

export function groupName({ clusterName }: Settings, pool: string): string {
  return shortName([clusterName, pool], 100);
}

/** The architecture of an instance type, where its name tells. */
function architectureOf(instanceType: string): Architecture | undefined {
  if (/^(a1\.|[a-z]+\d+g)/.test(instanceType)) return "arm64";
  return /^[cgimrtx]\d/.test(instanceType) ? "amd64" : undefined;
}

/** Reports combinations that EC2 refuses, which in a scaling group would fail only after the deploy. */
export function checkMachine(options: Options, problems: Problems, prefix: string): void {
  const { arch, instanceTypes, disk } = machine(options);
  for (const type of instanceTypes.filter((name) => !Token.isUnresolved(name))) {
    const actual = architectureOf(type) ?? arch;
    if (actual !== arch) {
      problems.add(`${prefix}instanceType`, `${show(type)} is ${actual}, but arch is ${show(arch)}; make them agree`);
    }
    if (options.cpuCredits !== undefined && !/^t\d/.test(type)) {
      problems.add(`${prefix}cpuCredits`, `is set, but ${show(type)} is not burstable; leave it out`);
    }
  }

  const { volumeType, volumeSize, iops } = disk;
  const prop = `${prefix}diskIops`;
  const limits = IOPS[volumeType];
  if (iops === undefined) {
    if (volumeType.startsWith("io")) problems.add(prop, `is missing; a disk of type ${volumeType} needs it`);
  } else if (limits === undefined) {
    problems.add(prop, `is set, but a disk of type ${volumeType} takes none; leave it out or use gp3`);
  } else if (!Token.isUnresolved(iops) && !Token.isUnresolved(volumeSize)) {
    const [min, max] = [limits[0], Math.min(limits[1], limits[2] * volumeSize)];
    if (iops < min || iops > max) {
      problems.add(prop, `is ${iops}; give from ${min} to ${max} for ${volumeSize} GiB of ${volumeType}`);
    }
  }
}

/** The script that names a node after its instance, as the cloud controller expects. */
export function identityScript(families: Settings["ipFamilies"], metadataHost: string): string {
  const paths = families.map((family) => (family === "IPv4" ? "local-ipv4" : "ipv6"));
  return `metadata=http://${metadataHost}\naddress_paths=(${paths.join(" ")})\n${readScript(__dirname, "scripts/identity.sh")}`;
}

export function nodePlatform(settings: Settings): NodePlatform {
  return {
    identityScript: identityScript(settings.ipFamilies, METADATA_ADDRESS),
    identityHasAddresses: true,
    tokenScript: `metadata=http://${METADATA_ADDRESS}\n${readScript(__dirname, "scripts/token.sh")}`,
    limit: { bytes: 16_384, platform: "AWS" },
  };
}
