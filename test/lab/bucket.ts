// The bucket for backups, in the hub's S3.
import * as lab from "./harness";

// By address, since moto takes the first label of a name for a bucket.
export const STORE = `http://${lab.HUB.ipv4}:5000`;
export const S3 = {
  bucket: "backups",
  region: "us-east-1",
  endpoint: STORE,
  accessKeyId: "lab",
  secretAccessKey: lab.variable("s3"),
};
export const s3 = (...args: string[]) =>
  lab.run(["curl", "-fsS", "--aws-sigv4", "aws:amz:us-east-1:s3", "-u", "lab:s3-secret", ...args]);
export const inBucket = async () =>
  (await s3(`${STORE}/backups?list-type=2`)).stdout.match(/(?<=<Key>lab\/)[^<]+/g) ?? [];
