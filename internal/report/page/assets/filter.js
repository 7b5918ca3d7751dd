// Which lanes and rows are shown, and the order of the lanes.

const longest = key => (a, b) => (b[key] ?? -1) - (a[key] ?? -1);
// Nodes have no limit, so by share they go by length.
const ORDERS = {stage: () => 0, length: longest('took'), share: (a, b) => longest('used')(a, b) || longest('took')(a, b)};
// The words of a turn name other operators, and would make every lane match its neighbours.
const UNSEARCHED = ['turn', ...DECORATIONS];

let shownLanes = [];
const isShown = lane => shownLanes.includes(lane);

// Commas part the alternatives, and each wants all of its words, in any order.
const filterTerms = () => byId('filter').value.toLowerCase().split(',').map(term => term.match(/\S+/g)).filter(Boolean);
const matches = (words, terms) => terms.some(term => term.every(word => words.includes(word)));
const isNotable = lane => lane.findings.length > 0 || Boolean(lane.standing);

function laneWords(lane) {
  const noteWords = mark => [mark.rule, mark.title, ...mark.lines ?? [], ...(mark.links ?? []).map(link => link.text)];
  const searched = lane.marks.filter(mark => lane.kind !== 'pool' && !UNSEARCHED.includes(mark.kind));
  return lane.words ??= [lane.name, lane.owner, ...lane.unseen ?? [], ...searched.flatMap(noteWords)].join('\n').toLowerCase();
}

// arrangeLanes puts on the page only the lanes that are shown. The cluster's always are, and a pool
// shows the nodes that match a filter without being opened.
function arrangeLanes() {
  const terms = filterTerms(), order = byId('order').value, focused = document.activeElement;
  const wanted = lane => !terms.length || matches(laneWords(lane), terms);
  const ofKind = kind => lanes.filter(lane => lane.kind === kind);
  const nodesShown = pool => pool.nodes.filter(node => (terms.length && wanted(node)) || (pool.open && wanted(pool))).sort(ORDERS[order]);
  const operators = ofKind('operator')
    .filter(lane => wanted(lane) && (isNotable(lane) || !byId('only-findings').checked)).sort(ORDERS[order]);
  const blocks = [...ofKind('cluster').map(lane => [lane]), ...ofKind('pool').map(pool => [pool, ...nodesShown(pool)]), operators];
  shownLanes = blocks.flat();
  const panel = byId('details');
  byId('lanes').replaceChildren(...blocks.map(block => {
    const box = element('div', 'block');
    box.append(...block.map(lane => lane.row ?? buildLane(lane)));
    if (block[0]?.kind === 'pool') block[0].button.setAttribute('aria-expanded', block.length > 1);
    return box;
  }));
  operators.forEach((lane, i) => lane.row.classList.toggle('first-of-stage', lane.stage !== operators[i - 1]?.stage));
  byId('lanes').classList.toggle('sorted', order !== 'stage');
  if (selection && isShown(selection.lane)) selection.lane.row.after(panel);
  else selection = null;
  const all = ofKind('operator').length;
  byId('shown').textContent = operators.length < all ? `Showing ${operators.length} of ${all} operators.` : '';
  setTabStop(shownLanes[0]);
  if (focused.isConnected) focused.focus({preventScroll: true});
  draw();
}

const rowWords = new WeakMap();

// A row's advice and drafts are much the same in every row, but for the whole messages in its bug report.
function wordsOf(row) {
  if (!rowWords.has(row)) {
    const parts = row.matches('.plain') ? [row] : [...row.querySelectorAll('.subject, .title, .lines li, a')];
    const report = row.querySelector('.draft.bug pre')?.textContent ?? '', messages = report.slice(report.indexOf('\nFinding 1 of'));
    rowWords.set(row, [...parts.map(part => part.textContent), messages].join('\n').toLowerCase());
  }
  return rowWords.get(row);
}

function filterLists() {
  const terms = filterTerms(), rows = [...document.querySelectorAll('.list :is(.row, .plain)')];
  for (const row of rows) row.hidden = terms.length > 0 && !matches(wordsOf(row), terms);
  for (const holder of document.querySelectorAll('.list, .folded')) {
    holder.hidden = !holder.querySelector(':is(.row, .plain):not([hidden])');
  }
  for (const fold of document.querySelectorAll('.folded')) {
    if (fold.classList.contains('searched') !== terms.length > 0) fold.open = fold.classList.toggle('searched');
  }
  byId('matched').textContent = terms.length ? `${rows.filter(row => !row.hidden).length} of ${rows.length} rows match.` : '';
}

function applyFilter() {
  filterLists();
  if (lanes.length) arrangeLanes();
  saveAddress();
}

function clearFilter() {
  byId('filter').value = '';
  if (lanes.length) byId('only-findings').checked = false;
  applyFilter();
}
