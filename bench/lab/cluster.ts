// What the measurements of a bare-metal cluster share.
import * as lab from "../../test/lab/harness";

export const CONTROLLERS = ["c1", "c2", "c3"];
export const WORKERS = ["w1"];
export const NODES = [...CONTROLLERS, ...WORKERS];
/** Each figure is the median of so many turns. */
export const ROUNDS = Number(process.env.BENCH_ROUNDS || 5);

/** Deploys with flannel. `seconds` covers synth, `terraform init` and `terraform apply`. */
export function deploy(props: object, rest: lab.Spec = {}): Promise<lab.Result> {
  const all = { controllers: CONTROLLERS, workers: WORKERS, networking: "flannel", ...props };
  return lab.deploy({ ...rest, props: all }, { direct: true });
}
