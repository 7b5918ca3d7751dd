// The details of a mark or a lane. They open under the lane: in Prow's frame, which is as tall as
// the page and never scrolls, a fixed panel would be out of sight.

const NOTES_SHOWN = 30;
// selection holds the open lane and its chosen marks, or is null.
let selection = null;

function drawNote(note) {
  const box = element('div', `note ${note.standing ?? ''}`), title = element('p');
  if (note.standing) title.append(badge(note.standing), element('span', 'rule', `${STANDINGS[note.standing]}: ${note.rule}`), ' ');
  title.append(note.title);
  for (const link of note.links ?? []) {
    title.append(Object.assign(element('a', '', link.text), {href: link.url, target: '_blank', rel: 'noopener noreferrer'}));
  }
  const lines = element('ul', 'lines');
  lines.append(...(note.lines ?? []).map(line => element('li', '', line)));
  box.append(title, lines);
  return box;
}

// withFindings puts the findings that are about the marks first, in place of a mark that says the same.
function withFindings(lane, marks) {
  const same = (finding, mark) => finding.from === mark.from && finding.to === mark.to && mark.kind !== 'turn';
  const findings = lane.findings.filter(f => marks.some(m => f.about === m.kind && f.from <= m.to && f.to >= m.from));
  findings.sort((a, b) => (b.standing === 'fail') - (a.standing === 'fail') || a.from - b.from);
  return [...findings, ...marks.filter(mark => !findings.some(finding => same(finding, mark)))];
}

function openDetails(lane, notes, group) {
  closeDetails();
  const list = element('div', 'notes'), buttons = element('span', 'buttons'), close = button('close', 'Close');
  list.append(...notes.slice(0, NOTES_SHOWN).map(drawNote));
  if (notes.length > NOTES_SHOWN) list.append(element('p', 'note', `and ${notes.length - NOTES_SHOWN} more; zoom in to tell them apart`));
  if (group) {
    const closer = button('zoom-to', 'Zoom to this');
    closer.addEventListener('click', () => zoomTo(group));
    buttons.append(closer);
  }
  close.addEventListener('click', closeDetails);
  buttons.append(close);
  const panel = Object.assign(element('div'), {id: 'details'});
  panel.setAttribute('role', 'region');
  panel.setAttribute('aria-label', `Details for ${lane.name}`);
  panel.append(list, buttons);
  lane.row.after(panel);
  selection = {lane, mark: group?.marks[0]};
  showSelection();
}

const openGroup = (lane, group) => openDetails(lane, withFindings(lane, group.marks), group);

function openLane(lane) {
  openDetails(lane, lane.stage ? [{title: `${lane.name}, stage ${lane.stage}`, lines: lane.cases}] : lane.marks);
}

function closeDetails() {
  if (!selection) return;
  const panel = byId('details'), {lane, mark} = selection;
  if (panel.contains(document.activeElement)) (boxOf(lane, mark) ?? lane.button).focus();
  panel.remove();
  selection = null;
  showSelection();
}

const boxOf = (lane, mark) => [...lane.track.children].find(box => groupOf.get(box)?.marks.includes(mark));

function showSelection() {
  document.querySelector('.mark.selected')?.classList.remove('selected');
  if (selection) boxOf(selection.lane, selection.mark)?.classList.add('selected');
}
