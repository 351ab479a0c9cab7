// Turns a block's recorded moves into the steps that the slider goes through.

const warpSize = 32;
const sectorBytes = 32;
const mostInstructionsInAStep = 6;
const verbs = {
  read: 'reads',
  write: 'writes',
  atomic: 'atomically updates',
  shuffle: 'shuffles',
};

function unpackMove(move, block) {
  const lanes = range(warpSize).filter((lane) => move.lanes >>> lane & 1);
  const values = move.values?.split('|') ?? [];
  const {indices = []} = move;
  const indexAt = (slot) =>
      indices.step === undefined ? indices[slot] : indices.first + slot * indices.step;
  return {
    conflicts: 0,
    elements: 1,
    ...move,
    array: block.arrays[move.array],
    place: block.places[move.place],
    parts: lanes.map((lane, slot) => ({
                       lane,
                       thread: move.warp * warpSize + (move.issuer ?? lane),
                       index: indexAt(slot),
                       value: values[slot]
                     })),
  };
}

const isShared = (move) => move.array?.memory === 'shared memory';
const isGlobal = (move) => move.array?.memory === 'global memory';
const lengthOf = (move) => Math.floor(move.array.bytes / move.bytes);
const sectorOf = (move, part) => Math.floor(part.index * move.bytes / sectorBytes);
const threadsOf = (moves) =>
    distinct(moves.flatMap((move) => move.parts.map((part) => part.thread)));
const conflictsOf = (moves) => sum(moves, (move) => move.conflicts);

function sectorsOf(move) {
  if (!isGlobal(move) || move.refused) return [];
  return distinct(move.parts.map((part) => sectorOf(move, part))).sort(ascending);
}

// "partial[6] = 12"
function partText(move, part) {
  if (move.kind === 'shuffle') {
    const giver = move.parts.find((other) => other.lane === part.index);
    return `${giver?.value ?? 'nothing'} from lane ${part.index}`;
  }
  if (!move.array) return 'an address in no array';
  const last = move.elements > 1 ? ` to ${part.index + move.elements - 1}` : '';
  const cell = `${move.array.name}[${part.index}${last}]`;
  if (move.refused) return `${cell}, a fault`;
  return `${cell} ${move.kind === 'atomic' ? 'with' : '='} ${part.value}`;
}

// A barrier ends a step. So, where there is none, does a warp's starting on a new statement.
function beginsTurn(move, turn) {
  if (turn.lanesAt.has(move.op)) return (turn.lanesAt.get(move.op) & move.lanes) !== 0;
  if (turn.lanesAt.size === 0) return false;
  return move.kind === 'shuffle' || turn.last === 'shuffle' ||
      (move.kind === 'read' && turn.last !== 'read') ||
      turn.lanesAt.size >= mostInstructionsInAStep;
}

function stepsOfPhase(moves) {
  const steps = [{moves: [], barriers: []}];
  const turns = new Map();
  for (const move of moves.filter((move) => move.kind !== 'barrier')) {
    let turn = turns.get(move.warp) ?? {number: 0, lanesAt: new Map()};
    if (beginsTurn(move, turn)) turn = {number: turn.number + 1, lanesAt: new Map()};
    turn.lanesAt.set(move.op, turn.lanesAt.get(move.op) | move.lanes);
    turn.last = move.kind;
    turns.set(move.warp, turn);
    (steps[turn.number] ??= {moves: [], barriers: []}).moves.push(move);
  }
  steps.at(-1).barriers = moves.filter((move) => move.kind === 'barrier');
  return steps;
}

// Past the point where one warp's recording ends, it would only seem to be idle.
function completeSteps(steps, moves) {
  const byWarp = [...groupBy(moves, (move) => move.warp).values()];
  const longest = greatest(byWarp.map((own) => own.length));
  const lastMoves = byWarp.filter((own) => own.length === longest).map((own) => own.at(-1));
  const end = steps.findIndex(
      (step) =>
          lastMoves.some((move) => step.moves.includes(move) || step.barriers.includes(move)));
  return steps.slice(0, Math.max(end, 1));
}

function unpackBlock(block) {
  const moves = block.moves.map((move) => unpackMove(move, block));
  const steps = [...groupBy(moves, (move) => move.phase).values()].flatMap(stepsOfPhase);
  return {
    ...block,
    warps: Math.ceil(block.threads / warpSize),
    steps: block.cut ? completeSteps(steps, moves) : steps,
  };
}

// Whether this is one of the two accesses of a race that was found.
function isRacing(block, move, part) {
  return (data.races ?? [])
      .some(
          (race) => race.index === part.index && race.array.name === move.array?.name &&
              race.sides.some(
                  (side) => side.block === block.name && side.warp === move.warp &&
                      (side.thread.includes('(') || side.thread === `thread ${part.thread}`) &&
                      side.place.line === move.place.line &&
                      side.place.label === verbs[move.kind]));
}

const isFaulty = (block, move) =>
    move.refused || move.parts.some((part) => isRacing(block, move, part));

// Threads may rightly have left the kernel, so it takes a finding to call this a mistake.
function splitsAtBarrier(block, {barriers}) {
  return threadsOf(barriers).length < block.threads &&
      data.findings.list.some(
          (finding) => barriers.some(({place}) => blames(finding, place.file, place.line)));
}
