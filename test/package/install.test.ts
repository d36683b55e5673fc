import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { addresses } from "../../scripts/api/addresses";
import { Workspace } from "../support/terraform";
import { bin, BINDINGS, recordedAddresses, ROOT, UserApp } from "./user-app";

const INIT_TSCONFIG = join(ROOT, "node_modules/cdktf-cli/bundle/templates/typescript/tsconfig.json");
const ENTRY_POINTS = ["cdktf-squall", "cdktf-squall/addons", "cdktf-squall/bare-metal"];

/** The bare-metal app again, on machines of the user's, since no Matchbox provider can be had. */
const OWN_MACHINES = `
  const { App, TerraformStack } = require("cdktf");
  const { BareMetalCluster } = require("cdktf-squall/bare-metal");
  const app = new App();
  new BareMetalCluster(new TerraformStack(app, "bare-metal"), "cluster", {
    clusterName: "own",
    kubernetesVersion: "v1.36.5",
    k8sDomainName: "api.example.com",
    controllers: [{ name: "c1", domain: "c1.example.com" }],
    workers: [{ name: "w1", domain: "w1.example.com" }],
  });
  app.synth();`;

function withWorkspace<T>(binary: "terraform" | "tofu", json: string, use: (workspace: Workspace) => T): T {
  const workspace = new Workspace({ binary });
  try {
    return use(workspace.load(json));
  } finally {
    workspace.remove();
  }
}

const planned = (workspace: Workspace) => workspace.plan().changes.map(({ address }) => address);

describe.each([...Object.entries(BINDINGS), ["bare-metal", undefined]] as [string, string?][])(
  "the %s example, copied out",
  (example, binding) => {
    let app: UserApp;
    let underCdktf: string;
    let plannedByTerraform: string[];
    beforeAll(() => {
      app = new UserApp(example);
      app.install();
      underCdktf = app.synth();
    });
    afterAll(() => app.remove());

    test("synthesizes with no other cloud's binding", () => {
      expect(app.bindings()).toEqual([binding ?? [], "random", "tls"].flat());
      expect(addresses(underCdktf)).toBe(recordedAddresses(example));
    });

    test("prints nothing of npm's, which the cdktf CLI would show as errors", () => {
      // npm 12 announces each npx by default, and earlier ones do at this level.
      const command = `npm_config_loglevel=info ${app.command} 2>&1`;
      expect(app.run("bash", "-c", command)).toBe("");
    });

    test("is the app that its tutorial starts with", () => {
      const [, code] = /^```ts\n([^]*?)^```$/m.exec(readFileSync(join(ROOT, `docs/${example}.md`), "utf8"))!;
      writeFileSync(join(app.directory, "tutorial.ts"), code!);
      expect(addresses(app.synth("node", "--import", "tsx", "tutorial.ts"))).toBe(recordedAddresses(example));
    });

    test("compiles to CommonJS with the tsconfig of cdktf init", () => {
      cpSync(INIT_TSCONFIG, join(app.directory, "tsconfig.init.json"));
      app.run(bin("tsc"), "--project", "tsconfig.init.json", "--outDir", "commonjs");
      expect(app.synth("node", "commonjs/main.js")).toBe(underCdktf);
    });

    test("compiles to ES modules with its own tsconfig", () => {
      const source = (name: string) =>
        readFileSync(join(app.directory, `${name}.ts`), "utf8")
          .replace('"./stack"', '"./stack.mjs"')
          .replace(/("@cdktf\/[^"]+)"/g, '$1/index.js"');
      for (const name of ["main", "stack"]) writeFileSync(join(app.directory, `${name}.mts`), source(name));
      const config = { extends: "./tsconfig.json", files: ["main.mts"], compilerOptions: { noEmit: false } };
      writeFileSync(join(app.directory, "tsconfig.esm.json"), JSON.stringify(config));
      app.run(bin("tsc"), "--project", "tsconfig.esm.json", "--outDir", "esm");
      expect(app.synth("node", "esm/main.mjs")).toBe(underCdktf);
    });

    if (!binding) {
      test.each(ENTRY_POINTS)("%s gives import the names that it gives require", (entry) => {
        const script = `import("${entry}").then((all) => console.log(Object.keys(require("${entry}")).map((name) => typeof all[name]).join()))`;
        expect(app.run("node", "--eval", script)).toMatch(/^function(,function)+\n$/);
      });

      test.each(Object.entries(BINDINGS))("cdktf-squall/%s names the package that it misses", (cloud, missing) => {
        const message = `cdktf-squall/${cloud} needs the package @cdktf/provider-${missing}; run: npm install @cdktf/provider-${missing}`;
        expect(() => app.run("node", "--eval", `require("cdktf-squall/${cloud}")`)).toThrow(message);
        expect(() => app.run("node", "--input-type=module", "--eval", `import "cdktf-squall/${cloud}"`)).toThrow(
          message,
        );
      });

      test("it has the squall command, which importing it does not load", () => {
        expect(app.run("node_modules/.bin/squall", "--version")).toMatch(/^\d+\.\d+\.\d+\S*\n$/);
        expect(app.run("node_modules/.bin/squall", "ssh", "--help")).toContain("Examples:");
        const script = `${JSON.stringify(ENTRY_POINTS)}.forEach((entry) => require(entry)); Object.keys(require.cache).join()`;
        const loaded = app.run("node", "--print", script);
        expect([/lib\/cluster\//.test(loaded), /lib\/cli\/|commander/.test(loaded)]).toEqual([true, false]);
      });

      test("a trace names the source's line, and the map holds that source", () => {
        const script = `try { new (require("cdktf-squall/bare-metal").BareMetalCluster)({}) } catch ({ stack }) { console.log(stack) }`;
        const trace = app.run("node", "--enable-source-maps", "--eval", script);
        const [, module, line] = /at new BareMetalCluster \(.*\/cdktf-squall\/(.*)\.ts:(\d+)/.exec(trace)!;
        const map = readFileSync(join(app.directory, `node_modules/cdktf-squall/dist/${module}.js.map`), "utf8");
        expect(JSON.parse(map).sourcesContent[0].split("\n")[Number(line) - 1]).toContain("super(");
      });

      test("Terraform plans it", () => {
        plannedByTerraform = withWorkspace("terraform", app.synth("node", "--eval", OWN_MACHINES), planned);
        expect(plannedByTerraform.length).toBeGreaterThan(30);
      });
    }

    describe("switched to cdktn", () => {
      let underCdktn: string;
      beforeAll(() => {
        app.switchToCdktn();
        underCdktn = app.synth();
      });

      test("has the same addresses, with the same contents", () => {
        expect(app.run("node", "--print", 'require("cdktf/package.json").name')).toBe("cdktn\n");
        const [before, after] = [underCdktf, underCdktn].map((text) => ({ ...JSON.parse(text), "//": undefined }));
        expect(after).toEqual(before);
      });

      if (example === "aws") {
        test("type-checks, and OpenTofu finds it valid", () => {
          app.run(bin("tsc"), "--project", "tsconfig.esm.json", "--noEmit");
          expect(withWorkspace("tofu", underCdktn, (workspace) => workspace.validate())).toContain("is valid");
        });
      }

      if (!binding) {
        test("OpenTofu plans the addresses that Terraform did", () => {
          expect(withWorkspace("tofu", app.synth("node", "--eval", OWN_MACHINES), planned)).toEqual(plannedByTerraform);
        });
      }
    });
  },
);
