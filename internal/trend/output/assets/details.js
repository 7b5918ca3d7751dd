// A cell's details, which open under its row, and its address: #etcd/degraded/RUN. Back returns to the cell before.

const WORDS = {f: 'failed', e: 'was excused', p: 'passed', i: 'could not be judged', ' ': 'was skipped'};
// A click this near a cell that did not pass, in pixels, is meant for it.
const REACH = 4;

// chosen is the strip whose details are open, or null.
let chosen = null;

const addressOf = (strip, i) => `${strip.id}/${runs[i].id}`;
const isNotable = (strip, i) => /[fei]/.test(strip.outcomes[i] ?? '');

function duration(seconds) {
  const parts = [[Math.floor(seconds / 3600), 'h'], [Math.floor(seconds / 60) % 60, 'm'], [seconds % 60, 's']];
  return parts.filter(([n]) => n).map(part => part.join('')).join('') || '0s';
}

function headline(strip, i) {
  if (!strip.seconds) return `${strip.id === 'runs' ? 'The run' : strip.name} ${WORDS[strip.outcomes[i]]}`;
  if (strip.outcomes[i] === ' ') return `${strip.name} was not timed`;
  const limit = strip.limits[i] ?? strip.limits[0];
  return `${strip.name} took ${duration(strip.seconds[i])}${limit ? `, with a limit of ${duration(limit)}` : ''}`;
}

function links(run, address = '') {
  const link = (text, href) => Object.assign(element('a', '', text), {href, target: '_blank', rel: 'noopener noreferrer'});
  return [run.page && link('Its page', `${run.page}#${address}`), run.url && link('Its job', run.url)].filter(Boolean);
}

function moveCursor(strip, i) {
  strip.at = clamp(i, 0, runs.length - 1);
  place(strip.cursor, strip.at, strip.at + 1);
  strip.box.setAttribute('aria-valuenow', strip.at + 1);
  strip.box.setAttribute('aria-valuetext', `${runs[strip.at].name}: ${headline(strip, strip.at)}`);
}

// nextNotable returns the next run in that direction that did not pass, or else the one at the cursor.
function nextNotable(strip, step) {
  for (let i = strip.at + step; i >= 0 && i < runs.length; i += step) {
    if (isNotable(strip, i)) return i;
  }
  return strip.at;
}

function hideDetails() {
  if (byId('details')?.contains(document.activeElement)) chosen.box.focus({preventScroll: true});
  byId('details')?.remove();
  chosen?.box.classList.remove('chosen');
  chosen = null;
}

function showDetails(strip, i) {
  hideDetails();
  moveCursor(chosen = strip, i);
  const run = runs[i], note = strip.notes?.[i], title = element('p'), lines = element('ul', 'lines'), buttons = element('p', 'actions');
  const panel = Object.assign(element('div', OUTCOMES[strip.outcomes[i]] ?? 'skipped'), {id: 'details'});
  title.append(element('i', 'badge'), element('b', '', headline(strip, i)), ` in ${run.name}`);
  const about = [run.when, i >= chart.current && 'in the baseline', run.cluster].filter(Boolean).join(', ');
  const verdict = `the run's verdict: ${run.verdict}${run.cause && !note ? `; ${run.cause}` : ''}`;
  lines.append(...[note?.text, verdict, about].filter(Boolean).map(line => element('li', '', line)));
  buttons.append(...links(run, note?.address),
    action('newer', 'Newer', () => choose(strip, Math.max(i - 1, 0))),
    action('older', 'Older', () => choose(strip, Math.min(i + 1, runs.length - 1))),
    action('copy-link', 'Copy link', trigger => copyLink(trigger, addressOf(strip, i))), action('close', 'Close', () => choose(null)));
  panel.append(title, lines, buttons);
  panel.setAttribute('role', 'region');
  panel.setAttribute('aria-label', `Details for ${strip.name}`);
  strip.box.classList.add('chosen');
  strip.box.parentElement.after(panel);
}

// choose opens a cell, or with null closes it, as a step that Back undoes. Stepping with the arrows is one step.
function choose(strip, i, history = 'pushState') {
  if (strip) showDetails(strip, i);
  else hideDetails();
  const address = strip ? addressOf(strip, i) : '';
  if (!host || address === readAddress()) return;
  try {
    host.history[history](host.history.state, '', urlOf(address));
  } catch {
    // A browser refuses many changes a second, as when a key is held down.
  }
}

function followAddress() {
  const address = plainly(readAddress()), run = runs.findIndex(({id}) => address.endsWith(`/${plainly(id)}`));
  const strip = run >= 0 && strips.find(one => plainly(addressOf(one, run)) === address);
  byId('lost').hidden = !address || Boolean(strip);
  if (!strip) return hideDetails();
  showDetails(strip, run);
  strip.box.focus({preventScroll: true});
  bringIntoSight(byId('details'));
}

function runAt(strip, clientX) {
  const {left, width} = strip.box.getBoundingClientRect(), x = clientX - left;
  const distance = i => Math.max(edge(i) * width - x, x - edge(i + 1) * width, 0);
  const near = [...runs.keys()].sort((a, b) => distance(a) - distance(b)), isThin = (edge(near[0] + 1) - edge(near[0])) * width < 2 * REACH;
  const reached = isThin ? near.filter(i => distance(i) <= REACH) : [];
  return reached.find(i => strip.outcomes[i] === 'f') ?? reached.find(i => isNotable(strip, i)) ?? near[0];
}

function onKey(strip, event) {
  const go = (to, i) => {
    to?.box.focus();
    if (to && chosen) choose(to, clamp(i, 0, runs.length - 1), 'replaceState');
    else if (to) moveCursor(to, i);
  };
  const along = step => () => go(strip, event.shiftKey ? nextNotable(strip, step) : strip.at + step);
  const across = step => () => go(strips[strips.indexOf(strip) + step], strip.at);
  const act = {
    ArrowLeft: along(-1), ArrowRight: along(1), ArrowUp: across(-1), ArrowDown: across(1),
    Home: () => go(strip, 0), End: () => go(strip, runs.length - 1), Enter: () => choose(strip, strip.at),
  }[event.key];
  if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  act();
}

function listRuns() {
  const header = ['Began', 'Verdict', 'Run', 'Cluster', 'Cause'], head = element('tr', 'head');
  head.append(...header.map(label => element('th', '', label)));
  document.querySelector('#all-runs table').append(head, ...runs.map((run, i) => {
    const row = element('tr', run.verdict), when = run.when + (i >= chart.current ? ' (baseline)' : '');
    row.append(...[when, run.verdict, `${run.name} `, run.cluster, run.cause].map(words => element('td', '', words)));
    [...row.children].forEach((cell, k) => cell.dataset.label = header[k]);
    row.children[2].append(...links(run));
    return row;
  }));
  byId('all-runs').hidden = false;
  document.querySelector('#all-runs details').open = runs.length <= 60;
}

if (runs.length) {
  for (const strip of strips) {
    moveCursor(strip, 0);
    strip.box.addEventListener('click', event => choose(strip, runAt(strip, event.clientX)));
    strip.box.addEventListener('keydown', event => onKey(strip, event));
  }
  document.addEventListener('keydown', event => event.key === 'Escape' && choose(null));
  listRuns();
  host?.addEventListener('popstate', followAddress);
  followAddress();
}
