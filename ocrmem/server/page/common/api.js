// Calls to the server, and waiting for it when it is away.
import { $ } from "./dom.js";

const STOPPED = "The ocrmem server is not answering. Start it again with “ocrmem demo”, and this page carries on with your work.";
const NEW_TOKEN = "The server has a new address. Open the one that “ocrmem demo” printed, and this page carries on with your work.";
const RETRY_MS = 1000;

export class Unreachable extends Error {}

const listeners = [];
let waiting = false;
let knownLimits;

/** Call `listener` each time that the server answers again. */
export const onReturn = (listener) => listeners.push(listener);

async function waitForServer() {
  waiting = true;
  let reply;
  do {
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    reply = await fetch("api/limits").catch(() => null);
    if (reply?.status === 401) $("away").textContent = NEW_TOKEN;
  } while (!reply?.ok);
  waiting = false;
  $("away").textContent = "";
  for (const listener of listeners) listener();
}

function unreachable(message) {
  $("away").textContent = message;
  if (!waiting) waitForServer();
  return new Unreachable(message);
}

/** For a fetch that broke off: we did that ourselves, or the server has gone. */
function brokenOff(error) {
  throw error.name === "AbortError" ? error : unreachable(STOPPED);
}

async function send(method, path, { query = {}, body, signal } = {}) {
  const reply = await fetch(`api/${path}?${new URLSearchParams(query)}`, { method, body, signal }).catch(brokenOff);
  if (reply.ok) return reply;
  if (reply.status === 401) throw unreachable(NEW_TOKEN);
  const { detail } = await reply.json().catch(() => ({}));
  throw Object.assign(new Error(detail ?? `The server failed (status ${reply.status}).`), { status: reply.status });
}

async function call(method, path, request) {
  const reply = await send(method, path, request);
  return reply.json().catch(brokenOff);
}

/** The values of a reply in JSON Lines, each as soon as it arrives. */
async function* stream(path, request) {
  const reply = await send("POST", path, request);
  const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  while (true) {
    const { value, done } = await reader.read().catch(brokenOff);
    if (done) return;
    const lines = value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    for (const line of lines) yield JSON.parse(line);
  }
}

async function limits() {
  knownLimits ??= await call("GET", "limits");
  return knownLimits;
}

/** A browser reports a file that is too large, or gone, as a broken connection. So look first. */
async function multipart(...fields) {
  const given = fields.filter(([, file]) => file);
  const size = given.reduce((sum, [, file]) => sum + file.size, 0);
  const { upload_bytes: most } = await limits();
  const megabytes = (bytes) => `${Math.ceil(bytes / 2 ** 20)} MB`;
  if (size > most) throw new Error(`too large to send (${megabytes(size)}, and the limit is ${megabytes(most)})`);
  const body = new FormData();
  for (const [name, file] of given) {
    await file.slice(0, 1).arrayBuffer().catch(() => {
      throw new Error("the file cannot be opened; it may be a folder, or have moved");
    });
    body.append(name, file);
  }
  return body;
}

const json = (value) => new Blob([JSON.stringify(value)], { type: "application/json" });
const inkBody = ({ strokes, picture }) => (picture ? multipart(["file", picture.blob]) : json({ strokes }));
const templateFields = ({ template, blank }) => [["template", json(template)], ["blank", blank]];
const profilePath = (name) => `profiles/${encodeURIComponent(name)}`;

export const examples = () => call("GET", "examples");
export const profileNames = () => call("GET", "profiles");
export const profile = (name) => call("GET", profilePath(name));
export const deleteProfile = (name) => send("DELETE", profilePath(name));
export const deleteEntry = (name, id) => send("DELETE", `${profilePath(name)}/entries/${id}`);

export async function explain(ink, query, signal) {
  return call("POST", "explain", { query, body: await inkBody(ink), signal });
}

export async function teach(name, label, ink) {
  return call("POST", profilePath(name), { query: { label }, body: await inkBody(ink) });
}

export async function show(file, pages) {
  return call("POST", "show", { query: { pages }, body: await multipart(["file", file]) });
}

export async function checkTemplate(form) {
  await send("POST", "template", { body: await multipart(...templateFields(form)) });
}

export async function* reviewPages(file, query, signal) {
  yield* stream("review/pages", { query, body: await multipart(["file", file]), signal });
}

export async function* reviewForms(file, form, query, signal) {
  yield* stream("review/forms", { query, body: await multipart(["file", file], ...templateFields(form)), signal });
}

/** Corrected results as a file. `originals` are needed for the formats that hold pictures. */
export async function exported(screen, format, checked, originals = []) {
  const body = await multipart(["checked", json(checked)], ...originals.map((file) => ["file", file]));
  const reply = await send("POST", `export/${screen}`, { query: { format }, body });
  return reply.blob().catch(brokenOff);
}

/** A picture from the server, with its bytes as a blob, which the browser may keep on disk. */
export async function unpacked({ url, box }) {
  const reply = await fetch(url);
  return { blob: await reply.blob(), box };
}
