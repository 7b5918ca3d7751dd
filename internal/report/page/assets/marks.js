// Drawing: the lanes, their marks, the bands behind them and the legend.

const KINDS = {
  'turn': 'Turn', 'unsure-start': 'May have begun', 'limit': 'Time left', 'overrun': 'Over the limit',
  'unavailable': 'Not Available', 'degraded': 'Degraded', 'progressing': 'Progressing', 'doubt': 'Not known',
  'reboot-phase': 'Reboot phase', 'update': 'Node update', 'drain': 'Drain', 'down': 'Down',
  'reboot': 'Other reboot', 'not-ready': 'Node not Ready', 'join': 'Node added',
  'gap': 'Gap', 'closed-gap': 'Gap, nothing lost', 'merged': 'Merged: on and off',
};
const STANDINGS = {
  'fail': 'Failed', 'inconclusive': 'Inconclusive', 'informing': 'Informing', 'excused': 'Excused', 'unjudged': 'Not judged',
  'in-the-way': 'In the way',
};
const DECORATIONS = ['limit', 'overrun'];
const BADGE_WIDTH = 17, LETTER_WIDTH = 7;

// NEAR is the percentage of its limit from which a turn stands out.
const NEAR = 75;

// lanes has every lane, each pool's nodes too. A lane gets its elements when it is first shown.
const lanes = (chart.lanes ?? []).flatMap(lane => [lane, ...(lane.nodes ??= []).map(node => Object.assign(node, {pool: lane}))]);
for (const lane of lanes) lane.findings = (lane.marks ??= []).filter(mark => mark.kind === 'finding');

const laneOfRow = new WeakMap();
const laneOf = node => laneOfRow.get(node?.closest('.lane'));
// groupOf maps a drawn mark to the marks that it stands for.
const groupOf = new WeakMap();

function badge(standing) {
  const made = element('i', `badge ${standing}`);
  made.setAttribute('aria-hidden', 'true');
  return made;
}

// Each rule that failed has a row to itself, so that nothing crowds its labels out. The rest share one.
const findingRow = mark => mark.standing === 'fail' ? mark.rule : '';

// buildUsage fills the cell as far as the turn has used its limit, or a node the time of its pool's slowest.
function buildUsage(lane) {
  const usage = element('div', 'usage');
  if (!lane.length) return usage;
  const over = lane.marks.some(mark => mark.kind === 'overrun');
  usage.append(element('span', 'length', lane.length));
  usage.classList.add('timed');
  usage.style.setProperty('--used', `${Math.min(lane.used ?? 0, 100)}%`);
  if (!lane.limit) return usage;
  usage.append(element('span', 'of', ` / ${lane.limit}`), element('span', 'share', /\d/.test(lane.length) ? ` ${lane.used ?? 0}%` : ''));
  usage.title = usage.textContent;
  usage.classList.toggle('over', over);
  usage.classList.toggle('near', !over && lane.used >= NEAR);
  return usage;
}

const isNode = lane => lane.kind === 'node' || lane.aside === 'node';

// laneLabel drops a node's domain, which would be all that a narrow column shows. It keeps
// an IP address whole, and a name that needs its domain to differ from another.
function laneLabel(lane) {
  if (!isNode(lane) || /^[\d.]+$/.test(lane.name)) return lane.name;
  const [short] = lane.name.split('.');
  const isNamesake = other => isNode(other) && other.name !== lane.name && other.name.startsWith(`${short}.`);
  return short === lane.name || lanes.some(isNamesake) ? lane.name : short;
}

function buildLane(lane) {
  lane.row = element('div', `lane ${lane.kind} ${lane.standing ?? ''}`);
  laneOfRow.set(lane.row, lane);
  lane.button = button('name');
  lane.button.tabIndex = -1;
  lane.button.title = lane.name + (lane.standing ? `: ${STANDINGS[lane.standing]}` : '');
  lane.button.setAttribute('aria-label', lane.button.title);
  lane.button.append(element('span', 'stage', lane.stage), element('span', 'text', laneLabel(lane)));
  if (lane.aside) lane.button.append(element('span', 'aside', lane.aside));
  if (lane.standing) lane.button.append(badge(lane.standing));
  lane.findingRows = [...new Set(lane.findings.map(findingRow))].sort((a, b) => !a - !b);
  lane.track = element('div', 'track');
  lane.track.style.setProperty('--rows', lane.findingRows.length);
  lane.row.append(lane.button, lane.track, buildUsage(lane));
  return lane.row;
}

// groups joins the like marks that would hide each other at this zoom. Marks come in order within a kind.
function groups(marks, perPixel) {
  const all = [];
  let last;
  for (const mark of marks.filter(inView)) {
    const first = last?.marks[0];
    const alike = first?.kind === mark.kind && first.standing === mark.standing && first.rule === mark.rule;
    const room = (mark.kind === 'finding' ? BADGE_WIDTH : 5) * perPixel;
    if (alike && (mark.from < last.to || mark.from - last.marks.at(-1).from < room)) {
      last.marks.push(mark);
      last.to = Math.max(last.to, mark.to);
    } else {
      all.push(last = {from: mark.from, to: mark.to, marks: [mark]});
    }
  }
  return all;
}

const countOf = marks => marks.reduce((sum, mark) => sum + (mark.count ?? 1), 0);

function drawMark(group) {
  const [first] = group.marks;
  if (DECORATIONS.includes(first.kind)) {
    return place(element('div', `mark ${first.kind}${group.to > view.to ? ' beyond' : ''}`), group);
  }
  const box = place(button(`mark ${first.kind} ${first.standing ?? ''}`), group);
  box.classList.toggle('merged', first.kind !== 'finding' && group.marks.some(mark => mark.count));
  box.tabIndex = -1;
  box.title = (first.standing ? `${STANDINGS[first.standing]}, ${first.rule}: ` : '') + first.title +
    (group.marks.length > 1 ? `, and ${group.marks.length - 1} more` : '');
  box.setAttribute('aria-label', box.title);
  if (first.unsure) {
    const from = Math.max(group.from, view.from), to = Math.min(group.to, view.to);
    box.style.setProperty('--unsure', `${100 * clamp((first.from + first.unsure - from) / (to - from || 1), 0, 1)}%`);
  }
  if (first.kind === 'finding') box.append(badge(first.standing));
  else if (first.label && !first.count) box.append(element('span', 'label', [...new Set(group.marks.map(mark => mark.label))].join(', ')));
  groupOf.set(box, group);
  return box;
}

// labelFindings moves badges off each other and off the edges, and writes a label wherever one fits.
function labelFindings(boxes, width) {
  const spots = boxes.map(box => ({box, x: clamp(fractionAt(groupOf.get(box).from), 0, 1) * width})).sort((a, b) => a.x - b.x);
  spots.forEach((spot, i) => {
    spot.at = clamp(i ? spots[i - 1].at + BADGE_WIDTH : 0, Math.max(spot.x, 7), Math.max(spot.x, 7) + 2 * BADGE_WIDTH);
  });
  let edge = width - 10, taken = 0;
  for (const spot of [...spots].reverse()) {
    spot.at = Math.min(spot.at, Math.max(edge, spot.x - 3 * BADGE_WIDTH));
    edge = spot.at - BADGE_WIDTH;
  }
  spots.forEach(({box, x, at}, i) => {
    const {marks} = groupOf.get(box), count = countOf(marks);
    const words = count > 1 ? `${marks[0].label.split(/[ ,]/)[0]} ×${count}` : marks[0].label;
    const needed = words.length * LETTER_WIDTH + BADGE_WIDTH;
    const after = at + needed <= (spots[i + 1]?.at ?? width);
    box.style.setProperty('--nudge', `${at - Math.min(x, width - 5)}px`);
    if (after || at - needed >= taken) box.append(element('span', after ? 'label' : 'label before', words));
    taken = at + (after ? needed : BADGE_WIDTH / 2);
  });
}

function drawLane(lane, width) {
  const boxes = groups(lane.marks, viewLength() / width).map(drawMark);
  lane.findingRows.forEach((row, i) => {
    const inRow = boxes.filter(box => box.matches('.finding') && findingRow(groupOf.get(box).marks[0]) === row);
    for (const box of inRow) box.style.setProperty('--row', i);
    labelFindings(inRow, width);
  });
  lane.track.replaceChildren(...boxes);
}

// drawBands carries the cluster's lanes down behind the operators', and shades what is outside every upgrade.
function drawBands(allTicks, width) {
  const marks = lanes.filter(lane => lane.id.startsWith('cluster:')).flatMap(lane => lane.marks);
  const windows = marks.filter(mark => mark.kind === 'window');
  const outside = windows.length ? [...windows, {from: chart.length}].map((next, i) => ({from: windows[i - 1]?.to ?? 0, to: next.from})) : [];
  const bands = groups(marks.filter(mark => ['reboot-phase', 'join', 'gap'].includes(mark.kind)), viewLength() / width);
  byId('bands').replaceChildren(
    ...allTicks.map(tick => place(element('div', 'gridline'), {from: tick.at, to: tick.at})),
    ...outside.filter(inView).map(span => place(element('div', 'band-outside'), span)),
    ...bands.map(group => place(element('div', `band-${group.marks[0].kind}`), group)));
}

// drawLegend explains only what this run has.
function drawLegend() {
  const keysOf = mark => [mark.kind, mark.standing, mark.unsure && 'unsure-start', mark.count && 'merged'];
  const present = new Set(lanes.flatMap(lane => [lane.standing, ...lane.marks.flatMap(keysOf)]));
  const items = (names, sample) => Object.entries(names).filter(([key]) => present.has(key)).map(([key, name]) => {
    const item = element('li');
    item.append(sample(key), name);
    return item;
  });
  byId('legend').replaceChildren(...items(STANDINGS, badge), ...items(KINDS, kind => element('i', `mark ${kind}`)));
}
