// A play that a guest is putting together. The referee's list of legal plays decides what it may become.
//
// A draft never changes. It has:
//   board    as it would then be, from the guest's side
//   spots    the places on the board that can be tapped, each with the `next` draft; a checker has `targets` to be dragged to
//   options  buttons, likewise
//   move     once it is whole
//   prompt   what to do next

const BAR = 25, OFF = 0;
const nameOf = (point) => ({ [BAR]: "the bar", [OFF]: "off" })[point] ?? `point ${point}`;
const keyOf = ({ mine, theirs }) => `${mine}/${theirs}`;

// Every way to move one checker by one die.
function stepsOf({ mine, theirs }, dice) {
  const highest = mine.findLastIndex((count) => count) + 1;
  const sources = highest === BAR ? [BAR] : mine.flatMap((count, index) => (count ? [index + 1] : []));
  return [...new Set(dice)].flatMap((die) =>
    sources.flatMap((from) => {
      const to = Math.max(from - die, OFF), blockers = to ? theirs[24 - to] : 0;
      if (to ? blockers > 1 : highest > 6 || (from < die && from < highest)) return [];
      const board = { mine: mine.with(from - 1, mine[from - 1] - 1), theirs: [...theirs] };
      if (to) board.mine[to - 1] += 1;
      if (blockers) [board.theirs[24 - to], board.theirs[24]] = [0, theirs[24] + 1];
      return [{ from, to, board, dice: dice.toSpliced(dice.indexOf(die), 1) }];
    }),
  );
}

function checkerDraft(start, turn) {
  const moves = new Map(turn.legal.map(({ move, board }) => [keyOf({ mine: board.theirs, theirs: board.mine }), move]));
  const rolled = turn.dice[0] === turn.dice[1] ? [...turn.dice, ...turn.dice] : turn.dice;
  const known = new Map();

  // Only steps that can end in a legal play: both dice must be used if they can be, or else the higher.
  function canFinish({ board, dice }) {
    const key = `${keyOf(board)} ${dice}`;
    if (!known.has(key)) {
      const steps = stepsOf(board, dice);
      known.set(key, steps.length ? steps.some(canFinish) : moves.has(keyOf(board)));
    }
    return known.get(key);
  }

  const legalSteps = ({ board, dice }) => stepsOf(board, dice).filter(canFinish).reverse(); // to bear off, the lower die is used if it will do

  // Where one checker can go, by as few dice as it takes. If there are two ways and one hits, it must go step by step.
  function endsFrom(state, point) {
    const onward = (step, from) => legalSteps(step).filter((next) => next.from === from), ends = new Map();
    for (let steps = onward(state, point), isFirst = true; steps.length; isFirst = false) {
      for (const [to, ways] of Map.groupBy(steps, (step) => step.to)) {
        if (!ends.has(to) && (isFirst || ways.every((way) => keyOf(way.board) === keyOf(ways[0].board)))) ends.set(to, ways[0]);
      }
      steps = steps.flatMap((step) => onward(step, step.to));
    }
    return [...ends.values()];
  }

  function draft(board, dice, chosen = null) {
    const steps = legalSteps({ board, dice });
    const after = (step) => () => draft(step.board, step.dice);
    const targets = endsFrom({ board, dice }, chosen).map((step) => ({ place: step.to, label: `To ${nameOf(step.to)}`.replace("To off", "Bear off"), look: "target", next: after(step) }));
    const sources = [...new Set(steps.map((step) => step.from))].filter((point) => !targets.some(({ place }) => place === point));
    const spots = sources.map((point) => ({
      place: point,
      label: `From ${nameOf(point)}`,
      look: point === chosen ? "chosen" : "",
      next: () => draft(board, dice, point === chosen ? null : point),
      targets: () => draft(board, dice, point).spots.filter(({ look }) => look === "target"),
    }));
    const move = steps.length ? null : moves.get(keyOf(board));
    return {
      board,
      dice: rolled,
      used: rolled.map((die, index) => (rolled.length > 2 ? index < rolled.length - dice.length : !dice.includes(die))),
      isChoosing: chosen !== null,
      spots: [...targets, ...spots],
      options: [],
      move,
      prompt: move ? `Confirm ${move}, or undo.` : chosen ? "Choose where it goes." : `You rolled ${turn.dice.join("-")}. Move a checker.`,
    };
  }

  return draft(start, rolled);
}

function heapDraft(board, turn) {
  const playsOf = (size) => turn.legal.filter(({ move }) => Number.parseInt(move) === size);
  const labelOf = (move, size) => (move.includes("+") ? `Into ${move.split("->")[1].replace("+", " and ")}` : `Take ${size - move.split("->")[1]}`);
  const whole = ({ move, board: after }) => ({ board: after, dice: turn.dice, spots: [], options: [], move, prompt: `Confirm ${move.replace("->", " → ")}, or undo.` });
  const draft = (chosen) => ({
    board,
    dice: turn.dice,
    isChoosing: chosen !== null,
    spots: board.heaps.flatMap((size, place) =>
      playsOf(size).length ? [{ place, label: `Heap of ${size}`, look: place === chosen ? "chosen" : "", next: () => draft(place) }] : [],
    ),
    options: playsOf(board.heaps[chosen]).map((play) => ({ label: labelOf(play.move, board.heaps[chosen]), next: () => whole(play) })),
    move: null,
    prompt: chosen === null ? `${turn.dice.length ? `You rolled ${turn.dice}. ` : ""}Choose a heap.` : "Choose what to do with it.",
  });
  return draft(null);
}

export const firstDraft = (game, board, turn) => (game === "backgammon" ? checkerDraft : heapDraft)(board, turn);
