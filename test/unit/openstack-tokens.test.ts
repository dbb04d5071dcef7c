import assert from "node:assert/strict";
import { fakeOpenStack } from "../support/fake-openstack";

describe("a token that OpenStack refuses", () => {
  /** `isValid` gets the times of all logins so far. `logIn` may refuse one with a status. */
  async function cloudWhere(isValid, logIn = (_count): unknown => ({})) {
    const logins = [];
    const routes = { "GET /v3/projects": () => (isValid(logins) ? { projects: [] } : 401) };
    const { api } = await fakeOpenStack(routes, { token: () => logIn(logins.push(Date.now())) });
    return { logins, ask: () => api.list("Keystone", "/projects") };
  }

  it("is replaced by one from a later second, once for all requests", async () => {
    const { logins, ask } = await cloudWhere((times) => times.at(-1) >= times[0] + 1000);
    assert.deepEqual(await Promise.all([ask(), ask(), ask()]), [[], [], []]);
    assert.equal(logins.length, 2);
  });

  it("is replaced again if its successor fell into the revocation's second too", async () => {
    const { logins, ask } = await cloudWhere((times) => times.at(-1) >= times[1] + 1000);
    assert.deepEqual(await ask(), []);
    assert.equal(logins.length, 3);
  });

  it("is reported after the third", async () => {
    const { logins, ask } = await cloudWhere(() => false);
    await assert.rejects(ask(), /Keystone refused GET \/v3\/projects/);
    assert.equal(logins.length, 3);
  });

  it("does not make a wrong password be tried again, which could lock its user out", async () => {
    const { logins, ask } = await cloudWhere(
      () => false,
      (count) => (count === 1 ? {} : 401),
    );
    await assert.rejects(ask(), /refused the login/);
    assert.equal(logins.length, 2);
  });
});
