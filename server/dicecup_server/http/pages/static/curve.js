// The first seat's expected points after each move, over its luck and both players' blunders and cube errors.

import { svg } from "./elements.js";
import { isBlunder, isCubeError, lengthOf } from "./matches.js";

const WIDTH = 560, HEIGHT = 110, LEFT = 26, PADDING = 8;

export function drawCurve(match, lower, turn, goTo) {
  const { moves } = match, forLower = (points, move) => (move.bot === lower ? points : -points);
  const reach = Math.ceil(moves.reduce((most, move) => Math.max(most, Math.abs(move.value) - 0.01), 1));
  const step = (WIDTH - LEFT - PADDING) / Math.max(lengthOf(match), 1);
  const x = (made) => LEFT + made * step;
  const y = (points) => HEIGHT / 2 - (Math.max(-1, Math.min(points / reach, 1)) * (HEIGHT - 2 * PADDING)) / 2;
  const heights = moves.map((move) => y(forLower(move.value, move)));
  const mark = (move, cx, cy) =>
    move.decision === "play"
      ? svg("circle", { class: "blunder", cx, cy, r: 3.5 })
      : svg("rect", { class: `of-cube ${isBlunder(move) ? "blunder" : "slight"}`, x: cx - 4, y: cy - 4, width: 8, height: 8 });
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "Expected points after each move" },
    [reach, 0, -reach].map((points) => [
      svg("path", { class: "level", d: `M${LEFT} ${y(points)}H${WIDTH - PADDING}` }),
      svg("text", { x: 0, y: y(points) }, points > 0 ? `+${points}` : `${points}`),
    ]),
    Object.keys(match.last_boards).map((made) => svg("path", { class: "level", d: `M${x(made)} 0V${HEIGHT}` })),
    svg("path", {
      class: "luck",
      "stroke-width": Math.min(3, step),
      d: moves.map((move, index) => `M${x(index + 1)} ${y(0)}V${y(forLower(move.luck, move))}`).join(""),
    }),
    svg("polyline", { class: "equity", points: heights.map((height, index) => `${x(index + 1)},${height}`).join(" ") }),
    moves.map((move, index) => (isBlunder(move) || isCubeError(move)) && mark(move, x(index + 1), heights[index])),
    svg("path", { class: "now", d: `M${x(turn)} 0V${HEIGHT}` }),
  );
  picture.addEventListener("click", (click) => {
    const box = picture.getBoundingClientRect();
    goTo(Math.round((((click.clientX - box.left) / box.width) * WIDTH - LEFT) / step));
  });
  return picture;
}
