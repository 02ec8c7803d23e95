// Draws a view of a match, as `viewOf` in matches.js makes it. Seat 0 is the lower player, and seat 1 the upper.

import { html, svg, times } from "./elements.js";

const SEATS = ["first", "second"];
const PIPS = { 1: [4], 2: [2, 6], 3: [2, 4, 6], 4: [0, 2, 6, 8], 5: [0, 2, 4, 6, 8], 6: [0, 2, 3, 5, 6, 8] };

function drawDice(dice, seat, middleX, middleY, used = []) {
  return dice.map((face, index) => {
    const x = middleX + (index - (dice.length - 1) / 2) * 42;
    const pip = (cell) => ({ cx: x + ((cell % 3) - 1) * 9, cy: middleY + (Math.floor(cell / 3) - 1) * 9, r: 3.2 });
    return svg(
      "g",
      { class: used[index] ? "die used" : "die", "data-face": face },
      svg("rect", { class: `piece ${SEATS[seat]}`, x: x - 17, y: middleY - 17, width: 34, height: 34, rx: 7 }),
      PIPS[face].map((cell) => svg("circle", { class: `mark ${SEATS[seat]}`, ...pip(cell) })),
    );
  });
}

const POINT = 40, RADIUS = 17, EDGE = 20, BAR = 38, TRAY = 40, HEIGHT = 440, STACK = 5;
const HALF = 6 * POINT, RIGHT = EDGE + HALF + BAR, WIDTH = RIGHT + HALF + TRAY + 2 * 10;

const bySeat = ({ board, seat }) => (seat ? [board.theirs, board.mine] : [board.mine, board.theirs]);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const pips = (checkers) => sum(checkers.map((count, index) => count * (index + 1)));

// Here points are numbered from the first seat, whose home is at the lower right.
function pointX(point) {
  const column = point > 12 ? point - 13 : 12 - point;
  return EDGE + (column + 0.5) * POINT + (column >= 6 ? BAR : 0);
}

function drawPoint(point, seat) {
  const x = pointX(point), isUp = point > 12;
  const [base, tip] = isUp ? [EDGE, EDGE + 172] : [HEIGHT - EDGE, HEIGHT - EDGE - 172];
  return [
    svg("path", { class: point % 2 ? "point odd" : "point", d: `M${x - POINT / 2} ${base}h${POINT}L${x} ${tip}Z` }),
    svg("text", { x, y: isUp ? EDGE / 2 : HEIGHT - EDGE / 2 }, seat ? 25 - point : point),
  ];
}

function drawStack(seat, ownPoint, count, before) {
  const point = seat ? 25 - ownPoint : ownPoint, onBar = ownPoint === 25;
  const x = onBar ? RIGHT - BAR / 2 : pointX(point);
  const downwards = onBar ? seat === 1 : point > 12;
  const start = onBar ? HEIGHT / 2 + (seat ? 40 : -40) : downwards ? EDGE + RADIUS : HEIGHT - EDGE - RADIUS;
  const shown = Math.min(count, STACK);
  return times(Math.min(Math.max(count, before), STACK), (height) => {
    const at = { cx: x, cy: start + (downwards ? 2 : -2) * RADIUS * height };
    if (height >= count) return svg("circle", { class: "ghost", ...at, r: RADIUS - 2 });
    const hasMoved = height >= shown - (count - before);
    return [
      svg("circle", { class: `checker piece ${SEATS[seat]}${hasMoved ? " moved" : ""}`, ...at, r: RADIUS - 1 }),
      height === STACK - 1 && count > STACK
        ? svg("text", { class: `mark ${SEATS[seat]}`, x, y: at.cy }, count)
        : svg("circle", { class: "ring", ...at, r: RADIUS - 7 }),
    ];
  });
}

function drawTray(seat, checkers) {
  const x = WIDTH - TRAY - 10, depth = 172, top = seat ? EDGE : HEIGHT - EDGE - depth;
  const slab = (index) => ({ x: x + 3, y: seat ? top + 3 + 11 * index : top + depth - 13 - 11 * index });
  return [
    svg("rect", { class: "felt", x, y: top, width: TRAY, height: depth, rx: 3 }),
    times(15 - sum(checkers), (index) =>
      svg("rect", { class: `piece ${SEATS[seat]}`, ...slab(index), width: TRAY - 6, height: 10, rx: 3 }),
    ),
  ];
}

// An owned cube is on the bar at its owner's edge. One that is offered lies on the board, already turned.
function drawCube({ value, owner, isOffered }, mover) {
  const x = isOffered ? (mover ? RIGHT : EDGE) + HALF / 2 : RIGHT - BAR / 2;
  const y = isOffered || owner === null ? HEIGHT / 2 : owner ? EDGE : HEIGHT - EDGE;
  return svg(
    "g",
    { class: "cube", "data-owner": isOffered ? "offered" : (SEATS[owner] ?? "centre") },
    svg("rect", { class: isOffered ? "piece moved" : "piece", x: x - 16, y: y - 16, width: 32, height: 32, rx: 4 }),
    svg("text", { class: "mark", x, y }, isOffered ? 2 * value : value),
  );
}

// Where the lower player taps for one of its points; 25 is the bar, and 0 the tray.
function areaOfPoint(point) {
  const depth = HEIGHT / 2 - EDGE - 20;
  if (point === 25) return { x: RIGHT - BAR, y: EDGE, width: BAR, height: depth };
  const x = point ? pointX(point) - POINT / 2 : WIDTH - TRAY - 10;
  return { x, y: point > 12 ? EDGE : HEIGHT - EDGE - depth, width: POINT, height: depth };
}

function drawBackgammon(view) {
  const { dice, mover } = view, now = bySeat(view.now), before = bySeat(view.before);
  const listed = (checkers) => checkers.flatMap((n, index) => (n ? [`${n} on ${index === 24 ? "the bar" : index + 1}`] : []));
  const label = `Lower player: ${listed(now[0]).join(", ")}. Upper player: ${listed(now[1]).join(", ")}.`;
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label },
    svg("rect", { class: "frame", width: WIDTH, height: HEIGHT, rx: 10 }),
    [EDGE, RIGHT].map((x) => svg("rect", { class: "felt", x, y: EDGE, width: HALF, height: HEIGHT - 2 * EDGE })),
    times(24, (index) => drawPoint(index + 1, view.numberedFor)),
    now.map((checkers, seat) => [
      drawTray(seat, checkers),
      checkers.map((count, index) => {
        const earlier = before[seat][index];
        return drawStack(seat, index + 1, count, seat === (view.marked ?? mover) ? earlier : Math.min(earlier, count));
      }),
    ]),
    drawDice(dice, mover, (mover ? EDGE : RIGHT) + HALF / 2, HEIGHT / 2, view.used),
    view.cube && drawCube(view.cube, mover),
  );
  return { picture, standings: now.map((checkers) => `${pips(checkers)} pips`), areaOf: areaOfPoint };
}

function drawNim({ now, before, boards, dice, mover }) {
  const { heaps } = now.board, untouched = [...before.board.heaps];
  const width = 560, height = 300, floor = height - 34, left = dice.length ? 80 : 20;
  const column = Math.min(76, (width - left - 20) / Math.max(...boards.map((board) => board.heaps.length), heaps.length, 1));
  const thickness = Math.min(19, (floor - 16) / Math.max(...boards[0].heaps, 1));
  const leftOf = (place) => left + (width - left - 20) / 2 + (place - heaps.length / 2) * column;
  const drawHeap = (size, place) => {
    const isOld = untouched.includes(size) && untouched.splice(untouched.indexOf(size), 1);
    const x = leftOf(place);
    const counter = { x: x + 0.1 * column, width: 0.8 * column, height: 0.85 * thickness, rx: thickness / 2.5 };
    return svg(
      "g",
      { class: "heap" },
      times(size, (n) => svg("rect", { class: isOld ? "piece" : "piece moved", y: floor - thickness * (n + 1), ...counter })),
      svg("text", { class: "mark second", x: x + column / 2, y: floor + 16 }, size),
    );
  };
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `Heaps: ${heaps.join(", ") || "none"}` },
    svg("rect", { class: "felt", width, height, rx: 10 }),
    heaps.map(drawHeap),
    drawDice(dice, mover, 44, height / 2),
  );
  return { picture, standings: ["", ""], areaOf: (place) => ({ x: leftOf(place), y: 6, width: column, height: height - 12 }) };
}

function drawAnyGame({ now }) {
  const lines = Object.entries(now.board).map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  const heading = `As the ${now.seat ? "upper" : "lower"} player sees it`;
  const text = [heading, ...lines].join("\n");
  const picture = now.picture ? html("figure", {}, html("img", { src: now.picture, alt: text }), html("figcaption", { class: "aside" }, heading)) : html("pre", {}, text);
  return { picture, standings: ["", ""] };
}

export const painterFor = (game) => ({ backgammon: drawBackgammon, nim: drawNim })[game] ?? drawAnyGame;
