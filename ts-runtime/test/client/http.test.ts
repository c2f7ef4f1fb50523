import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { createClient, createController } from "../../src/client/index.js";
import { order, pen } from "../support/machines.js";

const draft = { snapshot: order.initial(), token: "t1", pending: false, forms: {} };
const answer =
  (status: number, body: unknown): RequestListener =>
  (_, response) =>
    response.writeHead(status).end(typeof body === "string" ? body : JSON.stringify(body));

let respond: RequestListener;
let seen: { line: string; body: string; headers: Record<string, unknown> }[];
let url: string;
const server = createServer(async (request, response) => {
  const line = `${request.method} ${request.url}`;
  seen.push({ line, body: await text(request), headers: request.headers });
  respond(request, response);
});

beforeAll(async () => {
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/api/`;
});
beforeEach(() => {
  seen = [];
  respond = answer(200, draft);
});
afterAll(() => void server.close());

test("each method calls its route", async () => {
  const client = createClient(order, { url });
  await client.list();
  await client.list({ limit: 2, after: "a&b" });
  await client.start("a/b?");
  await client.load("é");
  await client.discard("a", { token: "t1" });
  await client.advance("a", { trigger: "Add", input: pen, requestId: "r1" });
  await client.send("a", { trigger: "Pay", token: "t1" });
  await client.save("a", { snapshot: order.initial() });
  await client.keepForm("a", "Add", { sku: "pe" }, { revision: 3 });
  await client.keepForm("a", "Add", null);
  expect(seen.map(({ line, body }) => [line, body && JSON.parse(body)])).toEqual([
    ["GET /api/order", ""],
    ["GET /api/order?limit=2&after=a%26b", ""],
    ["PUT /api/order/a%2Fb%3F", ""],
    ["GET /api/order/%C3%A9", ""],
    ["DELETE /api/order/a?token=t1", ""],
    ["POST /api/order/a/advance", { trigger: "Add", input: pen, requestId: "r1" }],
    ["POST /api/order/a/send", { trigger: "Pay", token: "t1" }],
    ["PUT /api/order/a/snapshot", { snapshot: order.initial() }],
    ["PUT /api/order/a/forms/Add?revision=3", { sku: "pe" }],
    ["PUT /api/order/a/forms/Add", null],
  ]);
});

test("a request carries the schema hash, and headers that are asked for afresh", async () => {
  let renewals = 0;
  const client = createClient(order, { url, headers: async () => ({ "X-User": `${++renewals}` }) });
  await client.load("a");
  await client.load("a");
  expect(seen.map(({ headers }) => headers["x-user"])).toEqual(["1", "2"]);
  expect(seen[0]?.headers["trax-schema"]).toBe(order.schemaHash);
});

const upload = { id: "f-1", name: "Tŷ.txt", size: 5, type: "text/plain", sha256: "0" };
const file = new File(["Hello"], upload.name, { type: "text/html" });

test("a file goes as its bytes, with its name out of the URL", async () => {
  respond = answer(200, upload);
  const reply = await createClient(order, { url }).upload("a", "Add", "costs.0.receipt", file);
  expect(reply).toEqual({ ok: true, upload });
  expect(seen).toMatchObject([
    {
      line: "POST /api/order/a/files?trigger=Add&field=costs.0.receipt",
      body: "Hello",
      headers: { "content-type": "application/octet-stream", "trax-file-name": "T%C5%B7.txt" },
    },
  ]);
});

test("a flow uploads for its own draft and owner, and knows where the file then is", async () => {
  respond = answer(200, upload);
  const flow = createController(order, { url, id: "a/b", ownerTag: "me" }).current();
  expect(await flow.upload("Add", "scan", file)).toEqual({ ok: true, upload });
  expect(seen[0]?.line).toBe("POST /api/order/a%2Fb/files?trigger=Add&field=scan&ownerTag=me");
  expect(flow.fileUrl(upload)).toBe(`${url}order/a%2Fb/files/f-1`);
  const local = createController(order).current();
  expect(await local.upload("Add", "scan", file)).toMatchObject({ code: "malformed" });
});

test("a draft and a page come back with ok", async () => {
  const client = createClient(order, { url });
  expect(await client.load("a")).toEqual({ ok: true, ...draft });
  const page = { drafts: [], unreadable: [], next: null };
  respond = answer(200, page);
  expect(await client.list()).toEqual({ ok: true, ...page });
});

test("a problem comes back as a value, with the current draft", async () => {
  respond = answer(409, { code: "conflict", detail: "Changed.", issues: [], current: draft });
  expect(await createClient(order, { url }).load("a")).toEqual({
    ok: false,
    code: "conflict",
    message: "Changed.",
    issues: [],
    current: { ok: true, ...draft },
  });
});

const hangUp: RequestListener = (request) => request.socket.destroy();

test.each([
  ["a dropped connection", hangUp, "transport-error"],
  ["a gateway's page", answer(502, "<h1>Bad gateway</h1>"), "transport-error"],
  ["a gateway's JSON", answer(504, { code: "Timeout" }), "transport-error"],
  ["a captive portal", answer(200, "<form>"), "transport-error"],
  ["JSON that is no draft", answer(200, {}), "transport-error"],
  ["null", answer(200, null), "transport-error"],
  ["the app's own sign-in check", answer(401, { detail: "Not authenticated" }), "unauthenticated"],
  ["a proxy's refusal", answer(403, "Forbidden"), "unauthenticated"],
  ["a proxy's size limit", answer(413, "<h1>Too large</h1>"), "too-large"],
  ["a wrong URL", answer(404, { detail: "Not Found" }), "malformed"],
  ["a file server", answer(405, ""), "malformed"],
  ["a proxy's timeout", answer(408, ""), "transport-error"],
  ["a rate limit", answer(429, { code: "throttled", detail: "Slow down." }), "transport-error"],
])("%s is a value too", async (_, listener, code) => {
  respond = listener;
  const reply = await createClient(order, { url }).load("a");
  expect(reply).toMatchObject({ ok: false, code, issues: [], current: null });
});

test("a request is given up after 30 seconds", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  respond = () => vi.advanceTimersByTime(30_000);
  expect(await createClient(order, { url }).load("a")).toMatchObject({ code: "transport-error" });
});

test("a refused CSRF check is not taken for an ended sign-in", async () => {
  respond = answer(403, "CSRF verification failed.");
  expect(await createClient(order, { url }).start("a")).toMatchObject({ code: "forbidden" });
});

test.each([302, 303, 307])("a %i is an ended sign-in, and is not followed", async (status) => {
  respond = (_, response) => response.writeHead(status, { Location: "/sign-in" }).end();
  const reply = await createClient(order, { url }).keepForm("a", "Add", pen);
  expect([reply.ok || reply.code, seen.length]).toEqual(["unauthenticated", 1]);
});

test("headers that throw are a transport error", async () => {
  const headers = () => Promise.reject(new Error("no credential"));
  expect(await createClient(order, { url, headers }).load("a")).toMatchObject({
    code: "transport-error",
  });
});

test("what no request can carry is malformed, and is not sent", async () => {
  const client = createClient(order, { url });
  const input = { ...pen, quantity: Number.NaN };
  expect(await client.advance("a", { trigger: "Add", input })).toMatchObject({ code: "malformed" });
  for (const id of ["\ud800", "", ".", "..", undefined]) {
    expect(await client.load(id as string)).toMatchObject({ code: "malformed" });
  }
  expect(seen).toEqual([]);
});
