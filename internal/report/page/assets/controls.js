// What the reader can do: filter, zoom and open details, by pointer or by keyboard.

const shownLanes = () => lanes.filter(lane => !lane.row.hidden);
const laneOf = node => lanes.find(lane => lane.row.contains(node));

function applyFilter() {
  const terms = byId('filter').value.toLowerCase().split(',').map(term => term.trim()).filter(Boolean);
  const operators = lanes.filter(lane => lane.stage);
  let stage = lanes[0].stage;
  for (const lane of operators) {
    lane.words ??= [lane.name, ...lane.findings.map(f => `${f.rule} ${f.title} ${f.count ? f.lines[0] : ''}`)].join('\n').toLowerCase();
    const matches = !terms.length || terms.some(term => lane.words.includes(term));
    lane.row.hidden = !matches || (byId('only-findings').checked && !lane.findings.length);
    if (lane.row.hidden) continue;
    lane.row.classList.toggle('first-of-stage', lane.stage !== stage || lane === lanes[0]);
    stage = lane.stage;
  }
  const shown = operators.filter(lane => !lane.row.hidden).length;
  byId('shown').textContent = shown < operators.length ? `Showing ${shown} of ${operators.length} operators.` : '';
  if (selection?.lane.row.hidden) closeDetails();
  setTabStop(shownLanes()[0]);
  draw();
}

// The chart is one stop for the Tab key; the arrows move within it.
function setTabStop(stop) {
  for (const lane of lanes) lane.button.tabIndex = lane === stop ? 0 : -1;
}

function moveAlong(lane, from, step) {
  const boxes = [...lane.track.querySelectorAll('button')].sort((a, b) => groupOf.get(a).from - groupOf.get(b).from);
  const stops = [lane.button, ...boxes];
  stops[stops.indexOf(from) + step]?.focus();
}

function onKey(event) {
  const lane = laneOf(event.target), group = groupOf.get(event.target);
  if (event.key === 'Escape') closeDetails();
  if (!lane || event.ctrlKey || event.metaKey || event.altKey) return;
  const across = step => shownLanes()[shownLanes().indexOf(lane) + step]?.button.focus();
  const along = step => event.shiftKey ? pan(step / 4) : moveAlong(lane, event.target, step);
  const pivot = group ? clamp(group.from, view.from, view.to) : undefined;
  const action = {
    'ArrowUp': () => across(-1), 'ArrowDown': () => across(1), 'ArrowLeft': () => along(-1), 'ArrowRight': () => along(1),
    '+': () => zoom(2, pivot), '=': () => zoom(2, pivot), '-': () => zoom(1 / 2, pivot), '0': () => setView(0, chart.length),
  }[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

function onClick(event) {
  const box = event.target.closest('button'), lane = laneOf(box);
  if (!lane) return;
  const group = groupOf.get(box);
  if (selection?.lane === lane && selection.mark === group?.marks[0]) closeDetails();
  else if (group) openGroup(lane, group);
  else openLane(lane);
}

function timeAt(clientX) {
  const bounds = document.querySelector('.ticks').getBoundingClientRect();
  return view.from + clamp((clientX - bounds.left) / bounds.width, 0, 1) * viewLength();
}

// A drag across the lanes zooms to what it covers. A shorter move is still a click.
function onPointerDown(down) {
  if (down.button !== 0 || !down.target.closest('.track')) return;
  const plot = byId('plot'), brush = byId('brush'), drag = new AbortController();
  const listen = (type, handle) => window.addEventListener(type, handle, {signal: drag.signal});
  const finish = () => {
    brush.hidden = true;
    drag.abort();
  };
  listen('pointermove', move => {
    if (brush.hidden && Math.abs(move.clientX - down.clientX) < 6) return;
    plot.setPointerCapture(down.pointerId);
    brush.hidden = false;
    brush.style.left = `${Math.min(move.clientX, down.clientX) - plot.getBoundingClientRect().left}px`;
    brush.style.width = `${Math.abs(move.clientX - down.clientX)}px`;
  });
  listen('pointerup', up => {
    if (!brush.hidden) setView(timeAt(Math.min(up.clientX, down.clientX)), timeAt(Math.max(up.clientX, down.clientX)));
    finish();
  });
  listen('pointercancel', finish);
}

// A plain wheel is left to scroll the page.
function onWheel(event) {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  zoom(Math.exp(-clamp(event.deltaY, -40, 40) / 100), timeAt(event.clientX));
}

// showFinding goes from a row of a list to its finding. A link to an anchor would not do:
// in a srcdoc frame it loads the parent's address.
function showFinding(trigger) {
  const lane = lanes[trigger.dataset.lane - 1], rule = trigger.closest('.row').querySelector('.rule').textContent;
  const listed = lane.findings.filter(f => f.rule === rule && trigger.closest('section').classList.contains(f.standing));
  const mark = listed.findLast(f => f.from <= Number(trigger.dataset.at)) ?? listed[0];
  if (lane.row.hidden) {
    byId('filter').value = '';
    byId('only-findings').checked = false;
    applyFilter();
  }
  zoomTo(mark);
  const box = boxOf(lane, mark);
  openGroup(lane, groupOf.get(box));
  box.focus({preventScroll: true});
  lane.row.scrollIntoView({block: 'center'});
}

function connectControls() {
  const actions = {
    'zoom-in': () => zoom(2, selection?.mark && inView(selection.mark) ? Math.max(selection.mark.from, view.from) : undefined),
    'zoom-out': () => zoom(1 / 2), 'earlier': () => pan(-1 / 2), 'later': () => pan(1 / 2), 'reset': () => setView(0, chart.length),
  };
  for (const [id, action] of Object.entries(actions)) byId(id).addEventListener('click', action);
  for (const id of ['filter', 'only-findings']) byId(id).addEventListener('input', applyFilter);
  const plot = byId('plot');
  plot.addEventListener('keydown', onKey);
  plot.addEventListener('click', onClick);
  plot.addEventListener('pointerdown', onPointerDown);
  plot.addEventListener('wheel', onWheel, {passive: false});
  plot.addEventListener('focusin', event => setTabStop(laneOf(event.target) ?? selection?.lane));
  for (const trigger of document.querySelectorAll('button[data-lane]')) {
    trigger.hidden = false;
    trigger.addEventListener('click', () => showFinding(trigger));
  }
}

// The buttons are not truly disabled, which would drop the keyboard's focus.
function updateControls() {
  const atStart = view.from < 1, atEnd = view.to > chart.length - 1, whole = atStart && atEnd;
  const useless = {'earlier': atStart, 'later': atEnd, 'zoom-out': whole, 'reset': whole, 'zoom-in': viewLength() < NARROWEST + 1};
  for (const [id, off] of Object.entries(useless)) byId(id).setAttribute('aria-disabled', off);
}
