// Steps through both matches of a pair together. A live pair is asked for again until it is stored and analysed.

import { painterFor } from "./boards.js";
import { drawCurve, isBlunder } from "./curve.js";
import { html } from "./elements.js";

const POLL_MS = 400, STEP_MS = 900, POLLS_FOR_ANALYSIS = 10;
const byId = (id) => document.getElementById(id);
const signed = (points) => `${points < 0 ? "−" : "+"}${Math.abs(points).toFixed(3)}`;

let pair, turn = 0, playing = null;

const length = (match) => match.moves.length + (match.forfeited ? 1 : 0);
const lastTurn = () => Math.max(...pair.matches.map(length));
const nextBlunder = () =>
  Array.from({ length: lastTurn() }, (_, index) => index + 1).find(
    (later) => later > turn && pair.matches.some((match) => isBlunder(match.moves[later - 1])),
  );

function describeMove(move) {
  const facts = [
    move.wall_ms === null ? "forced" : `${move.wall_ms.toLocaleString("en", { maximumSignificantDigits: 3 })} ms`,
    move.forgiven_ms >= 1 && `${Math.round(move.forgiven_ms).toLocaleString("en")} ms of it forgiven`,
    move.depth !== null && `depth ${move.depth}`,
    move.luck !== null && `luck ${signed(move.luck)}`,
  ].filter(Boolean);
  const verdict = move.loss >= 0.0005 && `${isBlunder(move) ? "blunder: " : ""}${move.best} is better by ${move.loss.toFixed(3)}`;
  return [
    html("p", {}, html("bdi", {}, move.bot), move.dice.length ? ` rolls ${move.dice.join("-")}: ` : ": ", html("strong", {}, move.move)),
    html(
      "p",
      { class: "aside" },
      facts.map((fact) => html("span", {}, fact)),
      verdict && html("span", { class: isBlunder(move) ? "bad" : "" }, verdict),
    ),
  ];
}

function describeResult(match) {
  if (!match.ending) return "Being played.";
  if (!match.winner) return `Nobody won. ${match.reason}`;
  const adjusted = match.adjusted_points?.[match.bots.indexOf(match.winner)];
  const luckless = adjusted === undefined ? "" : `; ${signed(adjusted)} with luck taken out`;
  return `${match.winner} won ${match.points} point${match.points > 1 ? "s" : ""}${luckless}. ${match.reason ?? ""}`;
}

function drawMatch(section, match) {
  const made = Math.min(turn, match.moves.length), move = match.moves[made - 1];
  const forfeit = turn > made && match.forfeited;
  const [dice, mover] = forfeit ? [forfeit.dice, made % 2] : [move?.dice ?? [], (made + 1) % 2];
  const { picture, standings } = painterFor(pair.game)(match.boards, made, dice, mover);
  const caption = forfeit
    ? [html("p", { class: "bad" }, html("bdi", {}, match.bots[mover]), " forfeits here.")]
    : move ? describeMove(move) : [html("p", {}, "The start.")];
  const isAnalysed = match.moves.length && match.moves[0].value !== null;
  section.querySelector(".board").replaceChildren(picture);
  section.querySelector(".first .standing").textContent = standings[0];
  section.querySelector(".second .standing").textContent = standings[1];
  section.querySelector(".caption").replaceChildren(...caption);
  section.querySelector(".curve").replaceChildren(isAnalysed ? drawCurve(match.moves, lastTurn(), turn, goTo) : "");
  section.querySelector(".result").textContent = describeResult(match);
}

function draw() {
  document.querySelectorAll(".match").forEach((section, mirror) => drawMatch(section, pair.matches[mirror]));
  Object.assign(byId("turn"), { max: lastTurn(), value: turn });
  byId("count").value = `${turn} / ${lastTurn()}`;
  byId("play").textContent = playing ? "Pause" : "Play";
  byId("blunder").disabled = !nextBlunder();
  byId("live").hidden = !pair.live;
}

let remembering;
function goTo(wanted) {
  turn = Math.max(0, Math.min(wanted ?? turn, lastTurn()));
  clearTimeout(remembering); // browsers limit how often the address may change
  remembering = setTimeout(() => history.replaceState(null, "", `#${turn}`), 300);
  draw();
}

function togglePlaying() {
  if (!playing && turn === lastTurn()) turn = 0;
  playing = playing ? clearInterval(playing) : setInterval(() => (turn < lastTurn() ? goTo(turn + 1) : togglePlaying()), STEP_MS);
  draw();
}

const ACTIONS = {
  first: () => goTo(0),
  back: () => goTo(turn - 1),
  play: togglePlaying,
  on: () => goTo(turn + 1),
  last: () => goTo(Infinity),
  blunder: () => goTo(nextBlunder()),
};
const KEYS = { Home: "first", ArrowLeft: "back", " ": "play", ArrowRight: "on", End: "last", b: "blunder", B: "blunder" };

function listen() {
  for (const [id, action] of Object.entries(ACTIONS)) byId(id).addEventListener("click", action);
  byId("turn").addEventListener("input", ({ target }) => goTo(target.valueAsNumber));
  document.addEventListener("keydown", (press) => {
    const pressesButton = press.key === " " && press.target.matches("button");
    if (!KEYS[press.key] || pressesButton || press.altKey || press.ctrlKey || press.metaKey) return;
    press.preventDefault();
    ACTIONS[KEYS[press.key]]();
  });
}

for (let pollsLeft = 1; pollsLeft > 0; await new Promise((resolve) => setTimeout(resolve, POLL_MS))) {
  const fresh = await fetch(byId("replay").dataset.source).then((reply) => reply.json()).catch(() => null);
  byId("offline").hidden = Boolean(fresh?.matches);
  if (!fresh?.matches) {
    byId("offline").textContent = fresh?.detail ?? "The arena does not answer. Still trying.";
    await new Promise((resolve) => setTimeout(resolve, 5 * POLL_MS));
    continue;
  }
  pollsLeft = fresh.live ? POLLS_FOR_ANALYSIS : fresh.matches[0].adjusted_points ? 0 : pollsLeft - 1;
  if (JSON.stringify(fresh) === JSON.stringify(pair)) continue;
  const asked = location.hash === "#end" || fresh.live ? Infinity : Number.parseInt(location.hash.slice(1)) || 0;
  const wanted = pair ? (turn === lastTurn() ? Infinity : turn) : asked;
  if (!pair) listen();
  pair = fresh;
  turn = Math.max(0, Math.min(wanted, lastTurn()));
  draw();
}
