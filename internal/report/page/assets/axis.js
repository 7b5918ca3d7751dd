// The time axis: which stretch is in view, and its ticks. Times are milliseconds from the chart's start.

const view = {from: 0, to: chart.length};
const SECOND = 1000, MINUTE = 60 * SECOND, HOUR = 60 * MINUTE, DAY = 24 * HOUR;
const NARROWEST = 5 * SECOND;
const STEPS = [
  ...[1, 2, 5, 10, 15, 30].map(n => n * SECOND), ...[1, 2, 5, 10, 15, 30].map(n => n * MINUTE),
  ...[1, 2, 3, 6, 12].map(n => n * HOUR), DAY,
];

const viewLength = () => view.to - view.from;
const fractionAt = time => (time - view.from) / viewLength();
const inView = span => span.to >= view.from && span.from <= view.to;

function setView(from, to) {
  const length = clamp(to - from, Math.min(NARROWEST, chart.length), chart.length);
  view.from = clamp((from + to - length) / 2, 0, chart.length - length);
  view.to = view.from + length;
  draw();
}

// zoom keeps the pivot where it is on the screen.
function zoom(factor, pivot = (view.from + view.to) / 2) {
  const scale = Math.max(1 / factor, NARROWEST / viewLength());
  setView(pivot - (pivot - view.from) * scale, pivot + (view.to - pivot) * scale);
}

function pan(screens) {
  setView(view.from + screens * viewLength(), view.to + screens * viewLength());
}

function zoomTo(span) {
  const from = Math.max(span.from, 0), margin = Math.max((span.to - from) / 4, MINUTE);
  setView(from - margin, span.to + margin);
}

// place stretches a box over the visible part of a span. One at the very end moves in, to stay visible.
function place(box, span) {
  const left = clamp(fractionAt(span.from), 0, 1), right = clamp(fractionAt(span.to), 0, 1);
  box.style.left = `min(${100 * left}%, 100% - 5px)`;
  box.style.width = `${100 * (right - left)}%`;
  return box;
}

const iso = time => new Date(chart.start + time).toISOString();

function ticks(width) {
  const least = viewLength() / Math.max(width / 80, 2);
  const step = STEPS.find(s => s >= least) ?? Math.ceil(least / DAY) * DAY;
  const all = [];
  for (let at = Math.ceil((chart.start + view.from) / step) * step - chart.start; at <= view.to; at += step) {
    const midnight = (chart.start + at) % DAY === 0;
    all.push({at, label: midnight ? iso(at).slice(0, 10) : iso(at).slice(11, step < MINUTE ? 19 : 16)});
  }
  return all;
}

function drawAxes(all) {
  for (const axis of document.querySelectorAll('.ticks')) {
    axis.replaceChildren(...all.filter(tick => fractionAt(tick.at) > 0.01 && fractionAt(tick.at) < 0.98).map(tick => {
      const label = element('span', '', tick.label);
      label.style.left = `${100 * fractionAt(tick.at)}%`;
      return label;
    }));
  }
  const [from, to] = [view.from, view.to].map(time => iso(time).slice(0, 19).split('T'));
  byId('range').textContent = `${from.join(' ')} to ${from[0] === to[0] ? to[1] : to.join(' ')} UTC`;
}
