/** Who may do what in a project. */
import { getOwn, sortedEntries, sortedUnique } from "../../base/data";
import { count, quote } from "../../base/messages";
import { safeName } from "../../base/names";
import { derived } from "../../base/placeholders";
import type { ProblemReport } from "../../base/problems";
import { secondsOf } from "../../base/time";
import { TENANT_OBJECT } from "../../kubernetes/labels";
import { amountOf } from "../../kubernetes/quantity";
import type { PermissionSpec, ProjectSpec, Quota, ServiceAccountSpec } from "../../spec";
import { SERVICE_ACCOUNT_DEFAULTS } from "./schema";

export const RBAC_GROUP = "rbac.authorization.k8s.io";
/** From most rights to fewest. */
const ROLES = [
  { role: "admin", key: "admins", clusterRole: "admin" },
  { role: "editor", key: "editors", clusterRole: "edit" },
  { role: "viewer", key: "viewers", clusterRole: "view" },
] as const;

const bindingsOf = (role: string) => [`${TENANT_OBJECT}-${role}`, `${TENANT_OBJECT}-${role}-extra`];
/** The name of every RoleBinding that a project can have. */
export const ALL_BINDINGS = ROLES.flatMap(({ role }) => bindingsOf(role));
/** One binds Kubernetes' own role, and one the project's further `permissions`. */
export const bindingsOfRole = ({ role, extraRules }: RolePlan): string[] =>
  bindingsOf(role).slice(0, extraRules.length > 0 ? 2 : 1);

/** The API server issues no token for less. */
const SHORTEST_LIFETIME = "10m";

interface Subject {
  readonly kind: string;
  readonly name: string;
  readonly apiGroup?: string;
  readonly namespace?: string;
}

export interface RolePlan {
  readonly role: string;
  readonly clusterRole: string;
  readonly subjects: Subject[];
  readonly extraRules: PermissionSpec[];
}

export interface TokenPolicy {
  readonly lifetimeSeconds: number;
  /** Unset: a third of the life that the API server really gave the token. */
  readonly renewBeforeSeconds?: number;
  readonly overlapSeconds: number;
  readonly rotation: string;
}

export interface ServiceAccountPlan {
  readonly key: string;
  readonly name: string;
  readonly token: TokenPolicy;
}

/** The roles that somebody has. */
export function planRoles(spec: ProjectSpec, namespace: string, report: ProblemReport): RolePlan[] {
  for (const { key } of ROLES) {
    spec.permissions?.[key]?.forEach((rule, index) => checkPermission(rule, report.at("permissions", key, index)));
    spec.members?.[key]?.forEach((member, index) => {
      const problem = memberProblem(member);
      if (problem) report.at("members", key, index).warn(...problem);
    });
  }
  return ROLES.map(({ role, key, clusterRole }, rank) => {
    const accounts = sortedEntries(spec.serviceAccounts).filter(([, account]) => account.role === role);
    const members = [
      ...(spec.members?.[key] ?? []),
      ...accounts.map(([name]) => `serviceAccount:${namespace}/${safeName(name)}`),
    ];
    const rules = ROLES.slice(rank).flatMap((lower) => spec.permissions?.[lower.key] ?? []);
    return {
      role,
      clusterRole,
      subjects: sortedUnique(members).map((it) => derived(it, subjectOf)),
      extraRules: sortedUnique(rules),
    };
  }).filter(({ subjects }) => subjects.length > 0);
}

function checkPermission(rule: PermissionSpec, report: ProblemReport): void {
  for (const key of ["apiGroups", "resources", "verbs"] as const) {
    if (rule[key].length === 0) report.at(key).error("An empty list grants nothing.", "Name at least one.");
  }
  const covers = (items: string[], ...wanted: string[]) => items.some((item) => item === "*" || wanted.includes(item));
  const writes = covers(rule.verbs, "create", "update", "patch");
  if (writes && covers(rule.apiGroups, "") && covers(rule.resources, "pods/binding", "bindings", "pods/status")) {
    report.warn(
      "This lets members act as the scheduler or the kubelet, and so get past taints and the project's quota.",
      "Name the resources they need.",
    );
  }
}

const EVERYONE: Readonly<Record<string, string>> = {
  "group:system:unauthenticated": "everyone who can reach the API, without credentials",
  "user:system:anonymous": "everyone who can reach the API, without credentials",
  "group:system:authenticated": "every user that the cluster authenticates, and every pod of every project",
  "group:system:serviceaccounts": "every pod of every project",
};

/** A message and a remedy, for a member that is probably a problem. A comma alone is fine: LDAP names have them. */
export function memberProblem(member: string): [string, string] | undefined {
  const everyone = getOwn(EVERYONE, member);
  if (everyone) return [`${member} is ${everyone}.`, "Name a group of your identity provider."];
  if (!/[,;\s](user|group|serviceAccount):|@\S*[,;\s]+\S+@/.test(member)) return undefined;
  return [`${quote(member)} is one name, which matches nobody.`, "Write each member as an item of its own."];
}

export function subjectOf(member: string): Subject {
  const name = member.slice(member.indexOf(":") + 1);
  if (member.startsWith("user:")) return { kind: "User", apiGroup: RBAC_GROUP, name };
  if (member.startsWith("group:")) return { kind: "Group", apiGroup: RBAC_GROUP, name };
  const [namespace = "", account = ""] = name.split("/");
  return { kind: "ServiceAccount", namespace, name: account };
}

/** Each token is bound to a Secret, and a renewal makes the next before the last one goes. `report` is scoped to the quota. */
export function checkRoomForTokens(quota: Quota, { serviceAccounts }: ProjectSpec, report: ProblemReport): void {
  const accounts = sortedEntries(serviceAccounts).length;
  for (const key of ["secrets", "count/secrets"]) {
    const room = amountOf(getOwn(quota, key) ?? 2 * accounts);
    if (room >= 2 * accounts) continue;
    const remedy = `Allow ${2 * accounts} beside the project's own.`;
    const tokens = `The tokens of ${count(accounts, "service account")}`;
    if (room < accounts) report.at(key).error(`${tokens} need ${count(accounts, "Secret")}.`, remedy);
    else report.at(key).warn(`${tokens} need ${2 * accounts} Secrets while they are renewed.`, remedy);
  }
}

export function planServiceAccount(key: string, spec: ServiceAccountSpec, report: ProblemReport): ServiceAccountPlan {
  const {
    lifetime = SERVICE_ACCOUNT_DEFAULTS.lifetime,
    renewBefore,
    overlap = SERVICE_ACCOUNT_DEFAULTS.overlap,
    rotation = "",
  } = spec;
  if (key === "default") {
    report.error(
      "Every pod runs as this account unless it says otherwise, and would get its role.",
      "Use another name.",
    );
  }
  if (secondsOf(lifetime) < secondsOf(SHORTEST_LIFETIME) || secondsOf(lifetime) > 2 ** 32) {
    report.at("lifetime").error(`Kubernetes issues no token for ${lifetime}.`, `Write ${SHORTEST_LIFETIME} to 49000d.`);
  }
  if (renewBefore && secondsOf(renewBefore) >= secondsOf(lifetime)) {
    const message = `${renewBefore} is not less than the lifetime (${lifetime}), so every run would renew the token.`;
    report.at("renewBefore").dependsOn(report.at("lifetime")).error(message, "Shorten it.");
  }
  const token = {
    lifetimeSeconds: secondsOf(lifetime),
    ...(renewBefore && { renewBeforeSeconds: secondsOf(renewBefore) }),
    overlapSeconds: secondsOf(overlap),
    rotation,
  };
  return { key, name: safeName(key), token };
}
