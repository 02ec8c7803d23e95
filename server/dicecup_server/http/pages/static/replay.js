// Steps through one match of a pair, while the other keeps to the same roll. The address says which, and where:
// `#match=2&turn=17`. With `turn=end`, both are at their end, and follow the play if the pair is live.

import { drawCurve } from "./curve.js";
import { copy, drawDetails } from "./details.js";
import { html } from "./elements.js";
import { describeAction, describeFacts, describeResult, drawView, isBlunder, isCubeError, lengthOf, viewOf } from "./matches.js";
import { notify, poll } from "./polling.js";

const LIVE_MS = 400, WAITING_MS = 1000, SETTLED_MS = 4000, STEP_MS = 900;
const PHASES = { double: 1, take: 2, play: 3 };
const ANALYSIS = {
  none: "These matches are not analysed, so they have no luck or blunders.",
  waiting: "Luck and blunders are being worked out, and will appear here.",
  failed: "The analysis has failed, so there is no luck and there are no blunders.",
};
const byId = (id) => document.getElementById(id);
const sections = [...document.querySelectorAll(".match")];

let pair, shownText, playing = null;
let moments; // for each match and turn, a number that is the same for the same step of the other match
let mirror = 0, wanted = 0; // a turn that may lie beyond what has been played so far

function momentsOf({ moves, forfeited, last_boards }) {
  let game = 0, roll = 0;
  const turns = forfeited ? [...moves, { decision: forfeited.decision ?? "play" }] : moves;
  const later = turns.map(({ decision }, number) => {
    if (last_boards[number]) [game, roll] = [game + 1, 0];
    return (game * 1e4 + (decision === "play" ? roll++ : roll)) * 4 + PHASES[decision];
  });
  return [0, ...later];
}

function turnOf(match) {
  if (match === mirror || wanted === Infinity) return Math.min(wanted, lengthOf(pair.matches[match]));
  const now = moments[mirror][turnOf(mirror)];
  return moments[match].findLastIndex((moment) => moment <= now);
}

const rankOf = (match, turn) => 2 * moments[match][turn] + match;

function blunders() {
  const whose = byId("whose").value;
  const isWanted = byId("cube-errors").selected ? isCubeError : (move) => isBlunder(move) && (!whose || move.bot === whose);
  const found = pair.matches.flatMap(({ moves }, match) => moves.flatMap((move, index) => (isWanted(move) ? [[match, index + 1]] : [])));
  const here = rankOf(mirror, turnOf(mirror));
  found.sort((one, other) => rankOf(...one) - rankOf(...other));
  return {
    earlier: found.findLast((place) => rankOf(...place) < here),
    later: found.find((place) => rankOf(...place) > here),
    number: found.findIndex((place) => rankOf(...place) === here) + 1,
    count: found.length,
  };
}

// Past the end of the match on view, the other may go on.
function nextPlace() {
  if (turnOf(mirror) < lengthOf(pair.matches[mirror])) return [mirror, turnOf(mirror) + 1];
  const other = pair.matches[1 - mirror];
  return other && turnOf(1 - mirror) < lengthOf(other) ? [1 - mirror, turnOf(1 - mirror) + 1] : null;
}

function drawGames(list, match, number) {
  const starts = [0, ...Object.keys(match.last_boards).map(Number)], now = starts.findLastIndex((start) => start < turnOf(number));
  const resultOf = (game) => (match.reason && game === starts.length - 1 ? "cut short" : `${match.games[game].winner} +${match.games[game].points}`);
  const names = match.states[0].score ? starts.map((_, game) => (match.games[game] ? `${game + 1}: ${resultOf(game)}` : `${game + 1}`)) : [];
  while (list.children.length > names.length) list.lastChild.remove();
  names.forEach((name, game) => {
    const link = (list.children[game] ?? list.appendChild(html("li", {}, html("a")))).firstChild;
    Object.assign(link, { textContent: `Game ${name}`, href: hashOf(number, starts[game] + 1), ariaCurrent: game === now ? "step" : null });
  });
}

function drawMatch(section, number) {
  const match = pair.matches[number], turn = turnOf(number), move = match.moves[turn - 1];
  const lower = section.querySelector(".player.first").dataset.bot, names = [lower, match.bots.find((bot) => bot !== lower)];
  const view = viewOf(match, turn, lower);
  const caption = move
    ? [describeAction(move), describeFacts(move)]
    : [turn ? html("p", { class: "bad" }, match.reason) : html("p", {}, "The start.")];
  const isAnalysed = match.moves.some((each) => each.value !== null);
  drawView(section, pair.game, view, names);
  drawGames(section.querySelector(".games"), match, number);
  section.classList.toggle("on-view", number === mirror);
  section.querySelector(".caption").ariaLive = number === mirror ? "polite" : "off";
  section.querySelector(".caption").replaceChildren(...caption);
  section.querySelector(".curve").replaceChildren(isAnalysed ? drawCurve(match, lower, turn, (to) => goTo(number, to)) : "");
  section.querySelector(".result").textContent = match.ending ? describeResult(match) : "Being played.";
}

function draw() {
  const match = pair.matches[mirror], turn = turnOf(mirror), found = blunders();
  sections.forEach(drawMatch);
  document.querySelectorAll("[data-mirror]").forEach((button, number) => (button.ariaPressed = number === mirror));
  drawDetails(byId("details"), pair, match, turn);
  Object.assign(byId("turn"), { max: lengthOf(match), value: turn });
  byId("count").textContent = `${turn} / ${lengthOf(match)}`;
  byId("play").textContent = playing ? "Pause" : "Play";
  byId("earlier-blunder").ariaDisabled = !found.earlier;
  byId("later-blunder").ariaDisabled = !found.later;
  byId("blunders").hidden = pair.analysis !== "done";
  byId("blunder-count").textContent = found.number ? `${found.number} of ${found.count}` : `${found.count} in all`;
  byId("analysis").textContent = pair.live && pair.analysis === "waiting" ? "Luck and blunders appear here after the play." : (ANALYSIS[pair.analysis] ?? "");
  byId("live").hidden = !pair.live;
}

const hashOf = (match, turn) => `#match=${match + 1}&turn=${turn === Infinity ? "end" : turn}`;

let remembering, wayBack = null;
// A `jump` gets an entry of its own in the history, so that Back undoes it.
function goTo(match, turn, { jump = false } = {}) {
  clearTimeout(remembering); // browsers limit how often the address may change
  wayBack = null;
  if (jump) history.replaceState(null, "", hashOf(mirror, wanted));
  [mirror, wanted] = [match, turn === Infinity ? turn : Math.max(0, Math.min(turn, lengthOf(pair.matches[match])))];
  if (jump) history.pushState(null, "", hashOf(mirror, wanted));
  else remembering = setTimeout(() => history.replaceState(null, "", hashOf(mirror, wanted)), 300);
  draw();
}

function readAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  if (location.hash && !fields.has("turn") && !fields.has("match")) return;
  clearTimeout(remembering);
  wayBack = null;
  const turn = fields.get("turn") ?? (pair.live ? "end" : "0");
  wanted = turn === "end" ? Infinity : Math.max(Number.parseInt(turn) || 0, 0);
  const named = fields.has("match") ? fields.get("match") - 1 : pair.matches.findIndex((match) => wanted <= lengthOf(match));
  mirror = pair.matches[named] ? named : 0;
}

function togglePlaying() {
  if (!playing && !nextPlace()) goTo(mirror, 0);
  playing = playing ? clearInterval(playing) : setInterval(() => (nextPlace() ? goTo(...nextPlace()) : togglePlaying()), STEP_MS);
  draw();
}

const jumpTo = (place) => place && goTo(...place, { jump: true });

// The other match may have ended earlier, so the way back is remembered until the next step.
function turnTo(match) {
  if (!pair.matches[match] || match === mirror) return;
  const left = wanted;
  goTo(match, wayBack ?? (wanted === Infinity ? wanted : turnOf(match)));
  wayBack = left;
}

const ACTIONS = {
  first: () => goTo(mirror, 0),
  back: () => goTo(mirror, turnOf(mirror) - 1),
  play: togglePlaying,
  on: () => nextPlace() && goTo(...nextPlace()),
  last: () => goTo(mirror, Infinity),
  "earlier-blunder": () => jumpTo(blunders().earlier),
  "later-blunder": () => jumpTo(blunders().later),
  "copy-link": () => copy(new URL(hashOf(mirror, turnOf(mirror)), location.href).href, byId("copy-link")),
};
const KEYS = { Home: "first", ArrowLeft: "back", " ": "play", ArrowRight: "on", End: "last", b: "later-blunder" };

function onKey(press) {
  const isTheirs = press.target.matches(press.key === " " ? "button, select, summary" : "textarea");
  if (isTheirs || press.altKey || press.ctrlKey || press.metaKey) return;
  const key = press.key.length === 1 ? press.key.toLowerCase() : press.key;
  if (key === "m") turnTo(1 - mirror);
  else if (KEYS[key]) ACTIONS[key === "b" && press.shiftKey ? "earlier-blunder" : KEYS[key]]();
  else return;
  press.preventDefault();
}

function listen() {
  for (const [id, action] of Object.entries(ACTIONS)) byId(id).addEventListener("click", action);
  document.querySelectorAll("[data-mirror]").forEach((button, match) => button.addEventListener("click", () => turnTo(match)));
  sections.forEach((section, match) => section.querySelector(".board").addEventListener("click", () => turnTo(match)));
  for (const row of byId("details").children) {
    row.querySelector("button").addEventListener("click", ({ target }) => copy(row.querySelector("code").textContent, target));
  }
  byId("turn").addEventListener("input", ({ target }) => goTo(mirror, target.valueAsNumber));
  byId("whose").addEventListener("change", draw);
  document.addEventListener("keydown", onKey);
  addEventListener("hashchange", () => {
    readAddress();
    draw();
  });
}

function show({ status, text }) {
  notify(show, status === 200 ? null : "These matches are no longer being played.");
  if (status !== 200) return WAITING_MS;
  if (text !== shownText) {
    const isFirst = !pair;
    [pair, shownText] = [JSON.parse(text), text];
    moments = pair.matches.map(momentsOf);
    if (isFirst) {
      byId("cube-errors").hidden = byId("cube-errors").disabled = !pair.matches[0].states[0].cube;
      readAddress();
      listen();
      byId("replay").inert = false; // until now, a click would have been lost
    }
    draw();
  }
  return pair.live ? LIVE_MS : pair.analysis === "waiting" ? WAITING_MS : SETTLED_MS;
}

poll((options) => fetch(byId("replay").dataset.source, options), show);
