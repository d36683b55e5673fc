import { REGION } from "../../terraform/aws/moto";
import { type Machine, MACHINES } from "../harness/network";

// All of these are the hub's. An instance's private address is that of its lab machine.

export const METADATA_ADDRESS = "10.99.3.254";
/** Serves the names under which nodes call AWS. */
export const SERVICES_ADDRESS = "10.99.3.1";
/** Under this name STS publishes the keys of an account's tokens. */
export const issuerHost = (account: "ours" | "another"): string => `${account}.tokens.sts.global.api.aws`;
export const SERVICE_HOSTS = [
  ...["autoscaling", "ec2", "s3", "sts"].map((name) => `${name}.${REGION}.amazonaws.com`),
  ...[issuerHost("ours"), issuerHost("another")],
];
export const bucketHost = (bucket: string): string => `${bucket}.s3.${REGION}.amazonaws.com`;
/** Where connections through the Instance Connect Endpoint come from. */
export const ENDPOINT_ADDRESS = "10.99.3.2";
export const balancerAddress = (index: number): string => `10.99.2.${index + 1}`;

/** The hub takes every address of this range for its own. */
export const LOCAL_RANGE = "10.99.2.0/23";
/** The hub translates these, so that an instance does not see its public address, as on EC2. */
export const PUBLIC_RANGE = "10.99.1.0/24";

/** Where Terraform and the scenario call AWS, on the hub's loopback. */
export const FRONT_PORT = 4566;
export const FRONT_URL = `http://127.0.0.1:${FRONT_PORT}`;

export function machineAt(privateAddress: string): Machine {
  const found = MACHINES.find(({ ipv4 }) => ipv4 === privateAddress);
  if (!found) throw new Error(`${privateAddress} is no address of the lab.`);
  return found;
}
