// Drawing: a strip for each case and each duration, with a place for each run, the newest on the left.

const OUTCOMES = {f: 'fail', e: 'excused', p: 'pass', i: 'inconclusive'};
const runs = chart.runs ?? [], baselineRuns = runs.length - chart.current;
const strips = [...chart.cases ?? [], ...chart.durations ?? []];

// However long the baseline is, the runs that are being judged get room to be seen, and so does a short baseline.
const SPLIT = !baselineRuns ? 1 : !chart.current ? 0 : clamp(chart.current / runs.length, 0.4, 0.75);

// edge is where a run's place begins, as a share of the strip.
const edge = i => i < chart.current ? SPLIT * i / chart.current : SPLIT + (1 - SPLIT) * (i - chart.current) / (baselineRuns || 1);
const middle = i => (edge(i) + edge(i + 1)) / 2;

function place(box, from, to, gap = 0) {
  box.style.left = `min(${100 * edge(from)}%, 100% - 2px)`;
  box.style.width = `calc(${100 * (edge(to) - edge(from))}% - ${gap}px)`;
  return box;
}

// Few runs are drawn one by one. Of many, a stretch with one outcome is one box.
function drawCells(strip) {
  const apart = runs.length <= 60;
  return [...strip.outcomes.matchAll(apart ? /\S/g : /(\S)\1*/g)].map(({0: letters, index}) =>
    place(element('i', `cell ${OUTCOMES[letters[0]]}`), index, index + letters.length, apart ? 1 : 0));
}

function drawDots(strip) {
  const make = (tag, attributes) => {
    const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    return made;
  };
  const top = Math.max(...strip.seconds, strip.median ?? 0, 1), y = seconds => 1 - seconds / top;
  const paths = {old: '', within: '', over: '', median: strip.median ? `M0 ${y(strip.median)}H1` : ''};
  for (const {0: letter, index} of strip.outcomes.matchAll(/\S/g)) {
    paths[letter === 'f' ? 'over' : index < chart.current ? 'within' : 'old'] += `M${middle(index)} ${y(strip.seconds[index])}h0`;
  }
  const picture = make('svg', {'viewBox': '0 0 1 1', 'preserveAspectRatio': 'none', 'aria-hidden': true});
  picture.append(...Object.entries(paths).map(([kind, d]) => make('path', {class: kind, d})));
  return [picture];
}

function drawStrip(strip, box) {
  Object.assign(strip, {box, at: 0, cursor: element('i', 'cursor')});
  if (baselineRuns) box.append(place(element('i', 'baseline'), chart.current, runs.length));
  box.append(...(strip.seconds ? drawDots(strip) : drawCells(strip)), strip.cursor);
  box.tabIndex = 0;
  const attributes = {'role': 'slider', 'aria-label': strip.name, 'aria-valuemin': 1, 'aria-valuemax': runs.length};
  for (const [name, value] of Object.entries(attributes)) box.setAttribute(name, value);
}

// drawDates writes over each side as many dates as fit, evenly spaced, and times if the side has only one day.
function drawDates(box) {
  const sides = [['Judged', 0, chart.current], ['Baseline', chart.current, runs.length]].filter(([, from, to]) => to > from);
  box.replaceChildren(...sides.map(([name, from, to]) => {
    const side = element('div', 'side'), share = edge(to) - edge(from);
    const count = clamp(Math.floor(share * box.clientWidth / 130) + 1, Math.min(2, to - from), to - from);
    const shown = Array.from({length: count}, (_, k) => runs[from + Math.round(k * (to - from - 1) / (count - 1 || 1))].when);
    const oneDay = shown[0].slice(0, 10) === shown.at(-1).slice(0, 10);
    side.style.width = `${100 * share}%`;
    if (sides.length > 1) side.append(element('b', '', name));
    side.append(...shown.map((when, k) => element('span', '', !oneDay ? when.slice(0, 10) : k ? when.slice(11) : when)));
    return side;
  }));
}

document.querySelectorAll('.track:not(.dates) .strip').forEach((box, i) => drawStrip(strips[i], box));
for (const box of document.querySelectorAll('.dates .strip')) {
  drawDates(box);
  addEventListener('resize', () => drawDates(box));
}
