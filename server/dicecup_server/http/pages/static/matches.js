// What a page shows of one match. Its `turn` counts the moves made; a turn that was forfeited comes after the last.

import { painterFor } from "./boards.js";
import { html } from "./elements.js";

const BLUNDER = 0.08, LEAST_ERROR = 0.0005;
const CUBE_ACTIONS = { roll: "does not double", double: "doubles", take: "takes", drop: "drops" };

export const signed = (points) => `${points < 0 ? "−" : "+"}${Math.abs(points).toFixed(3)}`;
export const lengthOf = (match) => match.moves.length + (match.forfeited ? 1 : 0);
const errorOf = (move) => move?.normalised_loss ?? move?.loss;
export const isBlunder = (move) => errorOf(move) >= BLUNDER;
export const isCubeError = (move) => move.decision !== "play" && errorOf(move) >= LEAST_ERROR;
export const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

// `lower` is the name of the bot at the bottom. The API gives each board from the side of its state's `bot`.
export function viewOf(match, turn, lower) {
  const seatOf = (bot) => (bot === lower ? 0 : 1);
  const at = (number) => ({ board: match.boards[number], seat: seatOf(match.states[number].bot), picture: match.states[number].picture });
  const made = Math.min(turn, match.moves.length), move = turn > made ? null : match.moves[made - 1];
  const hasEnded = match.ending === "played" && turn >= match.moves.length;
  const last = move && match.last_boards[made], state = match.states[made], stakes = last || (move && hasEnded) ? match.states[made - 1] : state;
  const ownerOf = ({ cube, bot }) => ({ mine: seatOf(bot), theirs: 1 - seatOf(bot) })[cube.owner] ?? null;
  const scores = state.score && [state.score.mine, state.score.theirs];
  const cube = stakes.cube && { value: stakes.cube.value, owner: ownerOf(stakes), isOffered: move?.move === "double" };
  return {
    now: last ? { board: last, seat: 1 - seatOf(move.bot) } : at(made),
    before: at(move ? made - 1 : made),
    boards: match.boards,
    dice: move?.dice ?? (turn > made ? match.forfeited.dice : []),
    mover: seatOf(move?.bot ?? state.bot),
    numberedFor: seatOf(move?.bot ?? (turn ? state.bot : lower)), // as its move is written
    cube: stakes.score?.crawford ? null : cube,
    scores: scores && (seatOf(state.bot) ? scores.toReversed() : scores),
    length: state.score?.length,
    isCrawford: stakes.score?.crawford,
    game: move?.game ?? match.games.length - (match.ending ? 1 : 0),
    ended: (last || (hasEnded && state.score)) && match.games[move.game],
  };
}

// The view of a turn that the lower player has yet to answer.
export function viewOfTurn(match, { dice, decision }, lower) {
  const view = viewOf({ ...match, forfeited: { dice } }, match.moves.length + 1, lower);
  return decision === "take" ? { ...view, mover: 1, cube: { ...view.cube, isOffered: true } } : { ...view, mover: 0 };
}

function describeStakes({ cube, length, isCrawford, game, ended }, names) {
  const owner = cube?.owner === null ? "in the centre" : `owned by ${names[cube?.owner]}`;
  return [
    length && `Game ${Math.max(game, 0) + 1} of a match to ${length}.`,
    isCrawford && "It is the Crawford game.",
    cube && (cube.isOffered ? `The cube is offered at ${2 * cube.value}.` : `The cube is on ${cube.value}, ${owner}.`),
    ended && `${ended.winner} wins ${plural(ended.points, "point")}.`,
  ].filter(Boolean).join(" ");
}

// Fills in a `.match` section, and returns what the painter gave.
export function drawView(section, game, view, names) {
  const painted = painterFor(game)(view);
  section.querySelector(".board").replaceChildren(painted.picture);
  ["first", "second"].forEach((side, seat) => {
    const points = view.scores?.[seat];
    const score = view.scores && html("strong", {}, points > view.length ? plural(points, "point") : `${points} of ${view.length}`);
    section.querySelector(`.${side} .standing`).replaceChildren(...[score, painted.standings[seat]].filter(Boolean));
  });
  section.querySelector(".stakes").textContent = describeStakes(view, names);
  return painted;
}

export function describeAction(move) {
  const action = move.decision === "play" ? [move.dice.length ? ` rolls ${move.dice.join("-")}: ` : ": ", html("strong", {}, move.move)] : [" ", html("strong", {}, CUBE_ACTIONS[move.move])];
  return html("p", {}, html("bdi", {}, move.bot), action);
}

export function describeFacts(move) {
  const facts = [
    move.wall_ms === null ? "forced" : `${move.wall_ms.toLocaleString("en", { maximumSignificantDigits: 3 })} ms`,
    move.forgiven_ms >= 1 && `${Math.round(move.forgiven_ms).toLocaleString("en")} ms of it forgiven`,
    move.depth !== null && `depth ${move.depth}`,
    move.luck !== null && move.dice.length && `luck ${signed(move.luck)}`,
  ].filter(Boolean);
  const isCube = move.decision !== "play", kind = isBlunder(move) ? `${isCube ? "cube " : ""}blunder: ` : isCube ? "cube error: " : "";
  const best = isCube && move.best === "roll" ? "no double" : move.best;
  const verdict = errorOf(move) >= LEAST_ERROR && `${kind}${best} is better by ${errorOf(move).toFixed(3)}`;
  return html(
    "p",
    { class: "aside" },
    facts.map((fact) => html("span", {}, fact)),
    verdict && html("span", { class: isBlunder(move) ? "bad" : "" }, verdict),
  );
}

export function describeResult(match) {
  if (!match.winner) return match.reason ? `Nobody won. ${match.reason}` : "It is a draw.";
  const adjusted = match.adjusted_points?.[match.bots.indexOf(match.winner)];
  const luckless = adjusted === undefined ? "" : `; ${signed(adjusted)} with luck taken out`;
  const pointsOf = (isWinner) => match.games.reduce((sum, game) => sum + ((game.winner === match.winner) === isWinner ? game.points : 0), 0);
  const what = !match.states[0].score ? plural(match.points, "point") : match.reason ? "the match by forfeit" : `the match ${pointsOf(true)}–${pointsOf(false)}`;
  return `${match.winner} won ${what}${luckless}. ${match.reason ?? ""}`;
}
