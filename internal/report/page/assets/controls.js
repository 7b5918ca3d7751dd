// What the reader can do on the timeline: zoom and open details, by pointer or by keyboard.

// The chart is one stop for the Tab key; the arrows move within it.
function setTabStop(stop) {
  for (const lane of shownLanes) lane.button.tabIndex = lane === stop ? 0 : -1;
}

function moveAlong(lane, from, step) {
  const boxes = [...lane.track.querySelectorAll('button')].sort((a, b) => groupOf.get(a).from - groupOf.get(b).from);
  const stops = [lane.button, ...boxes];
  stops[stops.indexOf(from) + step]?.focus();
}

// The zoom keys work wherever the focus is, but in a field. The arrows need it in the timeline.
function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches('#filter, select')) return;
  const lane = laneOf(event.target), group = groupOf.get(event.target);
  const pivot = group ? clamp(group.from, view.from, view.to) : selectedTime();
  const actions = {
    'Escape': closeDetails, '+': () => zoom(2, pivot), '=': () => zoom(2, pivot), '-': () => zoom(1 / 2, pivot), '0': VIEW_ACTIONS.reset,
  };
  if (event.shiftKey && byId('timeline').contains(event.target)) {
    Object.assign(actions, {'ArrowLeft': () => pan(-1 / 4), 'ArrowRight': () => pan(1 / 4)});
  } else if (lane) {
    const across = step => () => shownLanes[shownLanes.indexOf(lane) + step]?.button.focus();
    const along = step => () => moveAlong(lane, event.target, step);
    Object.assign(actions, {'ArrowUp': across(-1), 'ArrowDown': across(1), 'ArrowLeft': along(-1), 'ArrowRight': along(1)});
  }
  if (!actions[event.key]) return;
  event.preventDefault();
  actions[event.key]();
}

function togglePool(pool) {
  pool.open = !pool.open;
  arrangeLanes();
  pool.row.scrollIntoView({block: 'nearest'});
}

function onClick(event) {
  const box = event.target.closest('button'), lane = laneOf(box);
  if (!lane) return;
  const group = groupOf.get(box);
  if (!group && lane.kind === 'pool') togglePool(lane);
  else if (selection?.lane === lane && selection.mark === group?.marks[0]) closeDetails();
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
  const plot = byId('plot'), brush = byId('brush'), drag = new AbortController(), lane = laneOf(down.target);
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
    // Pressing on a track takes the focus out of the chart, and the arrow keys with it.
    if (!laneOf(document.activeElement)) lane.button.focus({preventScroll: true});
  });
  listen('pointercancel', finish);
}

// A plain wheel is left to scroll the page.
function onWheel(event) {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  zoom(Math.exp(-clamp(event.deltaY, -40, 40) / 100), timeAt(event.clientX));
}

const selectedTime = () => selection?.mark && inView(selection.mark) ? Math.max(selection.mark.from, view.from) : undefined;

const VIEW_ACTIONS = {
  'zoom-in': () => zoom(2, selectedTime()), 'zoom-out': () => zoom(1 / 2, selectedTime()),
  'earlier': () => pan(-1 / 2), 'later': () => pan(1 / 2), 'reset': () => setView(0, chart.length),
};

function connectControls() {
  byId('timeline').addEventListener('click', event => VIEW_ACTIONS[event.target.dataset.view]?.());
  for (const id of ['order', 'only-findings']) byId(id).addEventListener('input', arrangeLanes);
  byId('sort').addEventListener('click', () => {
    byId('order').selectedIndex = (byId('order').selectedIndex + 1) % byId('order').length;
    arrangeLanes();
  });
  document.addEventListener('keydown', onKey);
  const plot = byId('plot');
  plot.addEventListener('click', onClick);
  plot.addEventListener('pointerdown', onPointerDown);
  plot.addEventListener('wheel', onWheel, {passive: false});
  plot.addEventListener('focusin', event => setTabStop(laneOf(event.target) ?? selection?.lane));
}

// The buttons are not truly disabled, which would drop the keyboard's focus.
function updateControls() {
  const atStart = view.from < 1, atEnd = view.to > chart.length - 1, whole = atStart && atEnd;
  const useless = {'earlier': atStart, 'later': atEnd, 'zoom-out': whole, 'reset': whole, 'zoom-in': viewLength() < NARROWEST + 1};
  for (const control of document.querySelectorAll('[data-view]')) control.setAttribute('aria-disabled', useless[control.dataset.view]);
}
