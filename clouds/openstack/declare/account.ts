import { Provider, type ProviderArgs } from "@pulumi/openstack/provider";
import * as pulumi from "@pulumi/pulumi";
import { applyLookUp } from "../../../components/kit/failures";
import { withInputs } from "../../../components/kit/inputs";
import { isMocked, unknownOutput } from "../../../components/kit/mocks";
import { transformed } from "../../../components/kit/transform";
import type { ParentComponent } from "../../builder-contract";
import { credentialsOf } from "../client/credentials";
import { isPem } from "../client/transport";
import { type CloudAccess, CloudLookups } from "../lookups/lookups";
import type { OpenStackTransforms } from "./transforms";

export const transformsOf = ({ transform }: ParentComponent): OpenStackTransforms => ({
  ...transform?.cloud,
  ...transform?.openstack,
});

/** How often the provider repeats a request that met a broken connection or a rate limit. */
const PROVIDER_RETRIES = 3;

function providerArgs(access: pulumi.Output<CloudAccess>): ProviderArgs {
  const open = pulumi.unsecret(access);
  const arg = <T>(pick: (access: CloudAccess) => T | undefined, from = open) => from.apply(pick) as pulumi.Output<T>;
  return {
    cloud: arg((it) => it.cloud),
    region: arg((it) => it.regionName),
    // The provider does not follow the `interface` of clouds.yaml by itself.
    endpointType: arg((it) => (it.auth || isMocked() ? it : credentialsOf(it)).endpointType),
    cacertFile: arg((it) => it.caFile),
    cert: arg((it) => it.certFile),
    key: arg((it) => it.keyFile).apply((key) => (key && isPem(key) ? pulumi.secret(key) : pulumi.output(key))),
    insecure: arg((it) => it.insecure || undefined),
    authUrl: arg((it) => it.auth?.auth_url),
    userName: arg((it) => it.auth?.username),
    userDomainName: arg((it) => it.auth?.user_domain_name),
    // This ties a password or a token from the environment to the project. An entry of clouds.yaml would override it.
    tenantId: arg((it) => (it.auth || it.cloud ? it.auth?.project_id : it.deployedTo?.projectId)),
    tenantName: arg((it) => it.auth?.project_name),
    projectDomainName: arg((it) => it.auth?.project_domain_name),
    applicationCredentialId: arg((it) => it.auth?.application_credential_id),
    password: arg((it) => it.auth?.password, access),
    applicationCredentialSecret: arg((it) => it.auth?.application_credential_secret, access),
    maxRetries: PROVIDER_RETRIES,
  };
}

/** Credentials for one OpenStack project, as a provider and for our handlers and look-ups. */
export class Account {
  readonly provider: Provider;
  /** Behind a function, which keeps Pulumi from unwrapping it. */
  private readonly lookups: pulumi.Output<{ get(): CloudLookups }>;

  /** `access` must depend on the resources that make the credentials valid. */
  constructor(
    owner: ParentComponent,
    name: string,
    private readonly region: string,
    readonly access: pulumi.Output<CloudAccess>,
    readonly projectId: pulumi.Output<string>,
  ) {
    this.provider = new Provider(
      ...transformed(transformsOf(owner).provider, name, providerArgs(access), { parent: owner.parent }),
    );
    this.lookups = pulumi.unsecret(access).apply((value) => {
      let connected: CloudLookups | undefined;
      return { get: () => (connected ??= new CloudLookups(value)) };
    });
  }

  /**
   * Queries the cloud. Unknown while the credentials or `about` are, and under mocks. A `Failure` stops the program with its message.
   */
  query<About, T>(
    about: About,
    lookUp: (cloud: CloudLookups, about: pulumi.Unwrap<About>) => Promise<T> | T,
  ): pulumi.Output<T> {
    if (isMocked()) return unknownOutput();
    const known = pulumi.output(withInputs(about)).apply((value) => ({ get: () => value }));
    return applyLookUp(`Region "${this.region}"`, pulumi.all([this.lookups, known]), ([lookups, value]) =>
      lookUp(lookups.get(), value.get()),
    );
  }
}
