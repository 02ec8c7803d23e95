// A guest's side of a match. All that counts is on the arena, so a reload loses only a play that is not yet confirmed.

import { API, complain, request } from "./api.js";
import { firstDraft } from "./drafts.js";
import { dragFrom } from "./dragging.js";
import { button, html, svg } from "./elements.js";
import { refresh } from "./live.js";
import { describeAction, describeResult, drawView, lengthOf, plural, viewOf, viewOfTurn } from "./matches.js";
import { poll } from "./polling.js";

const WAITING_MS = 200, IDLE_MS = 2000, LOGGED = 5;
// Each move that the guest did not make is on view for this long.
const STEP_MS = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 800, GAME_OVER_MS = 2500;
const CUBE_PROMPTS = { double: "Double, or roll?", take: "You are doubled. Take, or drop?" };
const byId = (id) => document.getElementById(id);
const table = byId("table"), path = `/guests/${table.dataset.match}`;

let state, stateText;
let shown = 0, stepping = null; // the moves that have been on view
let drafts = []; // of the turn in hand, the latest last
let draftedTurn = null, answeredTurn = null;

const match = () => state.matches[0];
const turnInHand = () => (!stepping && state.turn?.id !== answeredTurn ? state.turn : null);

function redraft(next) {
  if (drafts.at(-1).isChoosing) drafts.pop(); // choosing a checker is no step of its own to undo
  drafts.push(next());
  draw();
}

function undo() {
  if (drafts.length < 2) return;
  drafts.pop();
  draw();
}

async function send(route, body) {
  byId("refusal").textContent = "";
  try {
    await request("POST", `${path}/${route}`, { body });
  } catch (error) {
    complain(byId("refusal"), error);
    answeredTurn = null;
    draw();
  }
  askNow();
}

function answer(move) {
  answeredTurn = state.turn.id;
  draw();
  send("move", { turn: answeredTurn, move });
}

// The points keep the guest's numbers throughout.
const drawBoard = (view) => drawView(table, state.game, { ...view, numberedFor: 0 }, [state.guest, state.bot]);

function drawSpots(painted, spots) {
  const { picture, areaOf } = painted;
  picture.setAttribute("role", "group");
  for (const { place, label, look, next, targets } of spots) {
    const spot = svg("rect", { class: `spot ${look}`, role: "button", tabindex: 0, "aria-label": label, rx: 5, ...areaOf(place) });
    spot.addEventListener("click", () => redraft(next));
    if (targets) dragFrom(spot, painted, targets, (target) => (target ? redraft(target.next) : draw()));
    picture.append(spot);
  }
}

function drawTurn(turn) {
  const view = viewOfTurn(match(), turn, state.guest), labelOf = (move) => move[0].toUpperCase() + move.slice(1);
  if (turn.decision !== "play") {
    drawBoard(view);
    byId("actions").append(...turn.legal.map(({ move }, index) => button(labelOf(move), () => answer(move), { class: index ? "" : "main" })));
    return CUBE_PROMPTS[turn.decision];
  }
  if (draftedTurn !== turn.id) [drafts, draftedTurn] = [[firstDraft(state.game, view.now.board, turn)], turn.id];
  const { board, dice, used, spots, options, move, prompt } = drafts.at(-1);
  // Until the guest moves, the bot's last play stays marked.
  const last = viewOf(match(), shown, state.guest), isUntouched = board === view.now.board && last.mover === 1 && !last.ended;
  const marks = isUntouched ? { before: last.before, marked: 1 } : {};
  drawSpots(drawBoard({ ...view, now: { board, seat: 0 }, dice, used, ...marks }), spots);
  byId("options").append(...options.map(({ label, next }) => button(label, () => redraft(next))));
  byId("actions").append(
    button("Confirm", () => answer(move), move ? { class: "main" } : { disabled: "" }),
    button("Undo", undo, drafts.length > 1 ? {} : { disabled: "" }),
  );
  return prompt;
}

const choices = () => [...table.querySelectorAll(".spot, #options button, #actions button:enabled")];

// The referee's own reason for a forfeit is written for the author of a bot.
function describeEnd() {
  const { winner, ending, reason } = match(), resigned = reason?.split("It resigned: ")[1] ?? "You resigned.";
  return describeResult({ ...match(), reason: (winner === state.bot && { resigned, timeout: "Your time ran out." }[ending]) || reason });
}

function draw() {
  const turn = turnInHand(), isOver = !state.live && !stepping;
  const hadFocus = document.activeElement === document.body || (table.contains(document.activeElement) && document.activeElement !== byId("resign"));
  for (const id of ["options", "actions"]) byId(id).replaceChildren();
  let prompt = isOver ? describeEnd() : stepping ? (resultOfGame(shown) ?? "…") : state.turn ? "Sending your move…" : `${state.bot} is thinking.`;
  if (turn) prompt = drawTurn(turn);
  else if (stepping || !state.turn) drawBoard(viewOf(match(), isOver ? lengthOf(match()) : shown, state.guest));
  else table.querySelectorAll(".spot").forEach((spot) => spot.remove()); // the play that was sent stays on view
  byId("prompt").textContent = prompt;
  byId("resign").hidden = !state.live;
  const first = table.querySelector("#actions .main") ?? byId("options").firstChild ?? choices()[0] ?? byId("prompt");
  if (hadFocus) first.focus({ preventScroll: true });
  if (isOver) refresh();
}

// If the move of that number ended a game, and the match went on.
function resultOfGame(number) {
  const { moves, games, last_boards } = match(), game = moves[number - 1]?.game;
  return last_boards[number] && `${games[game].winner} wins game ${game + 1}, for ${plural(games[game].points, "point")}.`;
}

function log(number) {
  const move = match().moves[number - 1], result = resultOfGame(number);
  const isMirrored = state.game === "backgammon" && move.bot !== state.guest;
  const text = isMirrored ? move.move.replace(/(?<![(\d])\d+/g, (point) => 25 - point) : move.move;
  if (text !== "roll") byId("log").prepend(describeAction({ ...move, move: text }));
  if (result) byId("log").prepend(html("p", { class: "news" }, result));
  while (byId("log").children.length > LOGGED) byId("log").lastChild.remove();
}

function step() {
  const move = match().moves[shown];
  stepping = null;
  if (move) {
    log((shown += 1));
    const needsTime = move.move !== "roll" && (move.bot !== state.guest || move.wall_ms === null);
    if (!needsTime && !resultOfGame(shown)) return step();
    stepping = setTimeout(step, resultOfGame(shown) ? GAME_OVER_MS : STEP_MS);
  }
  draw();
}

function show({ status, text }) {
  if (status !== 200) return IDLE_MS; // live.js turns to the page that says why
  if (text !== stateText) {
    const before = state;
    [state, stateText] = [JSON.parse(text), text];
    if (!before) {
      shown = match().moves.length;
      match().moves.forEach((_, index) => log(index + 1));
    }
    byId("refusal").replaceChildren();
    if (!stepping) step();
  }
  return state.live && (!state.turn || state.turn.id === answeredTurn) ? WAITING_MS : IDLE_MS;
}

document.addEventListener("keydown", (press) => {
  table.classList.add("has-keys");
  if (!state || !turnInHand() || press.altKey || press.ctrlKey || press.metaKey) return;
  const all = choices(), way = { ArrowRight: 1, ArrowLeft: -1 }[press.key];
  if (way) all.at((all.indexOf(document.activeElement) + way) % all.length).focus();
  else if (["u", "U", "Backspace", "Escape"].includes(press.key) && turnInHand().decision === "play") undo();
  else if (["Enter", " "].includes(press.key) && press.target.matches(".spot")) press.target.dispatchEvent(new Event("click"));
  else return;
  press.preventDefault();
});

byId("resign").addEventListener("click", () => {
  const { cube, score } = match().states.at(-1);
  const cost = score ? "the whole match" : plural(state.max_points * (cube?.value ?? 1), "point");
  if (confirm(`Resign? You lose ${cost}.`)) send("resign");
});
const askNow = poll((options) => fetch(API + path, options), show);
