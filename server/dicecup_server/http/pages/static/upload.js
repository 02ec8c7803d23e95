// The page on which a bot's owner uploads it, and reads how each version has fared.

import { API, complain, keepToken, keptToken, request } from "./api.js";
import { button, html } from "./elements.js";
import { poll } from "./polling.js";

const REST_MS = 1000;
const byId = (id) => document.getElementById(id);
const authorised = () => ({ Authorization: `Bearer ${keptToken("bot")}` });
const drawn = new Map(); // by version: its JSON, and its element
let askNow = null;

async function download({ version, file }) {
  const response = await fetch(`${API}/uploads/${version}/code`, { headers: authorised() });
  if (!response.ok) throw new Error((await response.json().catch(() => null))?.detail ?? "The code cannot be fetched just now.");
  html("a", { href: URL.createObjectURL(await response.blob()), download: file }).click();
}

function stateOf({ status, chosen, plays_in }) {
  if (status !== "passed") return status === "waiting" ? ["paused", "being checked"] : ["failed", status];
  return plays_in.length ? ["running", "playing"] : ["", chosen ? "ready" : "not in use"];
}

function drawVersion(upload, wasOpen) {
  const [look, word] = stateOf(upload), output = html("output");
  const change = (path, question) => confirm(question) && request("POST", `/uploads/${path}`, { token: keptToken("bot") }).then(askNow);
  const buttons = [
    [upload.has_code, `Download ${upload.file}`, () => download(upload)],
    [upload.chosen, "Withdraw", () => change(`withdraw?${new URLSearchParams({ game: upload.game })}`, "Leave the ladder, and new tournaments? You can come back, unless entries have closed.")],
    [upload.has_code && !upload.chosen && ["passed", "benched"].includes(upload.status), "Use this version", () => change(`${upload.version}/use`, `Enter version ${upload.version} for ${upload.game}?`)],
  ].map(([isOffered, label, action]) => isOffered && button(label, () => Promise.resolve(action()).catch((error) => complain(output, error))));
  return html(
    "section",
    { class: "panel version" },
    html("h3", {}, `Version ${upload.version} `, html("span", { class: `status ${look}` }, word)),
    html("p", {}, upload.summary),
    html("p", { class: "aside" }, `${upload.game} · ${new Date(upload.created_at).toLocaleString()}`),
    upload.reason && html("p", { class: "reason bad" }, upload.status === "passed" && "Its latest fault: ", upload.reason),
    upload.log && html("details", wasOpen ? { open: "" } : {}, html("summary", {}, "What it printed"), html("pre", { tabindex: 0 }, upload.log)),
    html("p", { class: "buttons" }, buttons),
    output,
  );
}

function draw({ bot, versions }) {
  if (byId("name").textContent !== bot) byId("name").textContent = bot;
  byId("name").href = new URL(`../bot?${new URLSearchParams({ name: bot })}`, import.meta.url);
  for (const upload of versions.toReversed()) {
    const json = JSON.stringify(upload), old = drawn.get(upload.version);
    if (old?.json === json) continue;
    const element = drawVersion(upload, old?.element.querySelector("details")?.open);
    if (old?.json.includes('"status":"waiting"')) byId("upload").querySelector(".complaint")?.remove(); // that it has yet to be checked
    if (old) old.element.replaceWith(element);
    else byId("versions").prepend(element);
    drawn.set(upload.version, { json, element });
  }
}

function useToken(token) {
  keepToken("bot", token);
  drawn.clear();
  byId("versions").replaceChildren();
  byId("token").hidden = Boolean(token);
  byId("desk").hidden = !token;
  if (askNow) askNow();
  else if (token) askNow = poll(ask, show);
}

const ask = async (options) => (keptToken("bot") ? fetch(`${API}/uploads`, { ...options, headers: authorised() }) : new Response());

function show({ status, text }) {
  if (status !== 200) {
    useToken(null);
    complain(byId("token").querySelector("output"), { message: JSON.parse(text).detail });
  } else if (text && keptToken("bot")) draw(JSON.parse(text));
  return REST_MS;
}

function onSubmit(form, action) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    form.querySelector("output").replaceChildren();
    await action(form.querySelector("input")).catch((error) => complain(form.querySelector("output"), error));
  });
}

onSubmit(byId("token"), async (input) => {
  const token = input.value.trim();
  await request("GET", "/uploads", { token });
  input.value = "";
  useToken(token);
  byId("upload").querySelector("input").focus();
});

onSubmit(byId("upload"), async (input) => {
  const [file] = input.files, most = Number(byId("owner").dataset.mostBytes);
  if (file.size > most) throw new Error(`An upload may have ${most / 2 ** 20} MiB, and this one has ${(file.size / 2 ** 20).toFixed(1)}.`);
  const query = new URLSearchParams({ file: file.name, game: byId("upload").querySelector("select").value });
  const bytes = await file.arrayBuffer().catch(() => {
    input.value = "";
    throw new Error("The file has changed since you chose it, or has gone. Choose it again.");
  });
  await request("POST", `/uploads?${query}`, { token: keptToken("bot"), body: new Blob([bytes]) });
  input.value = "";
  askNow();
});

byId("forget").addEventListener("click", () => useToken(null));
useToken(keptToken("bot"));
