import { TerraformResource, type DataConfig } from "cdktf";
import type { Construct } from "constructs";
import { keepLifecycles } from "./lifecycle";

/** A `terraform_data`. cdktf's own class runs `terraform version` at synth, once for each resource. */
export class DataResource extends TerraformResource {
  private readonly tokens = new Map<string, string>();

  constructor(
    scope: Construct,
    id: string,
    private readonly config: DataConfig = {},
  ) {
    super(scope, id, {
      ...config,
      terraformResourceType: "terraform_data",
      terraformGeneratorMetadata: { providerName: "terraform" },
    });
    keepLifecycles(this);
  }

  get id(): string {
    return this.getStringAttribute("id");
  }

  /** cdktf records a stack trace for each token that it makes, and guards ask for the same ones again and again. */
  override getStringAttribute(name: string): string {
    if (!this.tokens.has(name)) this.tokens.set(name, super.getStringAttribute(name));
    return this.tokens.get(name)!;
  }

  protected override synthesizeAttributes(): Record<string, unknown> {
    return { input: this.config.input, triggers_replace: this.config.triggersReplace };
  }
}
