// Start-up, and the redraw that every change of view ends in.

let drawnWidth = 0;

// Prow hides its frame until it is expanded, and there is no width to measure until then.
const trackWidth = () => document.querySelector('.ticks').clientWidth || 800;

function draw() {
  const focused = groupOf.get(document.activeElement), focusedLane = laneOf(document.activeElement);
  drawnWidth = trackWidth();
  const allTicks = ticks(drawnWidth);
  drawAxes(allTicks);
  drawBands(allTicks, drawnWidth);
  for (const lane of shownLanes) drawLane(lane, drawnWidth);
  if (focused) (boxOf(focusedLane, focused.marks[0]) ?? focusedLane.button).focus({preventScroll: true});
  showSelection();
  updateControls();
}

if (lanes.length) {
  byId('timeline').hidden = false;
  drawLegend();
  connectControls();
  new ResizeObserver(() => {
    byId('chart').style.setProperty('--head', `${byId('head').offsetHeight}px`);
    if (trackWidth() !== drawnWidth) draw();
  }).observe(byId('head'));
}
byId('search').hidden = false;
byId('filter').addEventListener('input', applyFilter);
connectRows();
connectAddress();
