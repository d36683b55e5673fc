// State and every machine are lost. What is left is the bucket, and the private half of the recovery key.
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { tool } from "../support/tools";
import { inBucket, s3, S3, STORE } from "./bucket";
import { etcdctl, launch, refused, secretValue, TIMEOUTS, visit, webPod, webService } from "./checks";
import * as lab from "./harness";

const sh = async (script: string) => (await lab.run(["bash", "-euc", script], { cwd: lab.statePath() })).stdout;

/** The commands of the manual that follow these words. */
function fromManual(words: string): string {
  const manual = readFileSync(join(__dirname, "../../docs/rotation.md"), "utf8");
  return /```sh\n([^]*?)```/.exec(manual.slice(manual.indexOf(words)))![1]!.replace(/^ +/gm, "");
}

function spec(props: object, restore?: object, keys = "[]"): lab.Spec {
  const backup = {
    schedule: "yearly",
    keep: 1,
    s3: S3,
    recoveryKey: readFileSync(lab.statePath("recovery.pub"), "utf8"),
  };
  return {
    props: { workers: ["w1"], networking: "flannel", timeouts: TIMEOUTS, etcd: { backup, restore }, ...props },
    variables: { s3: "s3-secret", keys },
  };
}
const RESTORE = { snapshot: "store:latest", id: "recovery", encryptionKeys: { $listVariable: "keys" } };
let keys: string;

test("each backup carries the keys, which only the recovery key opens", async () => {
  lab.start([tool("moto_server"), "-H", "0.0.0.0", "-p", "5000"]);
  await sh(fromManual("Make a key pair"));
  await lab.deploy(spec({ encryptionKeyGeneration: 1 }));
  await lab.kubectl("create secret generic plans --from-literal=value=attack-at-dawn");
  await s3("-X", "PUT", `${STORE}/backups`);
  await lab.node("c1").exec("systemctl start squall-backup.service; sleep 1; systemctl start squall-backup.service");

  const [snapshot, sealed, ...rest] = await inBucket();
  expect([sealed, rest]).toEqual([`${snapshot}.keys`, []]);
  await s3("-o", lab.statePath("snapshot.db.keys"), `${STORE}/backups/lab/${sealed}`);
  keys = await sh(`${fromManual("From a backup")}printf %s "$TF_VAR_lost_keys"`);
  expect(JSON.parse(keys)).toHaveLength(2);
  const onController = /sudo (jq [^]*)/.exec(fromManual("From a live controller"))![1]!;
  expect(JSON.parse(await lab.node("c1").output(onController))).toEqual(JSON.parse(keys));
  expect(readFileSync(lab.statePath("snapshot.db.keys"), "utf8")).not.toContain(JSON.parse(keys)[1]);
});

test("a new cluster refuses a wrong key before any data changes", async () => {
  await lab.reset();
  const wrong = JSON.stringify([0, 1].map(() => randomBytes(32).toString("base64")));
  const output = await refused(lab.deploy, spec({}, RESTORE, wrong));
  expect(output).toMatch(/cannot decrypt its Secrets.*Nothing was stopped, and no data has changed/);
  expect(output).not.toContain(JSON.parse(wrong)[0]);
  expect(await lab.node("c1").output("ls /var/lib/etcd")).toBe("member");
  expect(await refused(lab.deploy, spec({}, RESTORE, '["half a key"]'))).toContain("keys of 44 characters");
});

test("with the right keys it reads its Secrets and works, and then needs them no more", async () => {
  await lab.deploy(spec({}, RESTORE, keys));
  expect(await secretValue("plans")).toBe("attack-at-dawn");
  await launch(
    webPod("one", { nodeName: "c1.lab.test" }),
    webPod("two", { nodeName: "w1.lab.test" }),
    webService("two"),
  );
  expect(await visit("one", "http://two.default.svc.cluster.local")).toBe("two");

  await lab.deploy(spec({}));
  expect(await lab.node("c1").output("cat /etc/kubernetes/kube-apiserver/encryption.json")).not.toContain(
    JSON.parse(keys)[1],
  );
  expect(await etcdctl("c1", "get /registry/secrets/default/plans --print-value-only")).toMatch(
    /^k8s:enc:secretbox:v1:key-0:/,
  );
  expect(await secretValue("plans")).toBe("attack-at-dawn");
  await lab.nodesReady(2);
});
