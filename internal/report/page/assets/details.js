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
  if (note.standing) box.append(...caseTools(note));
  return box;
}

// caseTools repeats under a finding what the row of its case has: the owner, the advice and the drafts.
function caseTools(finding) {
  const items = [...document.querySelectorAll(`.list.${finding.standing} [data-address]`)];
  const row = items.find(item => caseOf(item.dataset.address) === caseOf(finding.id))?.closest('.row');
  const tools = element('p', 'actions'), copies = selector => [...row?.querySelectorAll(selector) ?? []].map(part => part.cloneNode(true));
  const drafts = copies('[data-draft]');
  for (const trigger of drafts) trigger.addEventListener('click', () => copyDraft(trigger, row));
  tools.append(...copies('.owner'), action('copy-link', 'Copy link', trigger => copyLink(trigger, finding.id)), ...drafts);
  return [...copies('.remedy'), tools];
}

// withFindings puts the findings that are about the marks first, in place of a mark that says the same.
function withFindings(lane, marks) {
  const same = (finding, mark) => finding.from === mark.from && finding.to === mark.to && mark.kind !== 'turn';
  const findings = lane.findings.filter(f => marks.some(m => f.about === m.kind && f.from <= m.to && f.to >= m.from));
  findings.sort((a, b) => (b.standing === 'fail') - (a.standing === 'fail') || a.from - b.from);
  return [...findings, ...marks.filter(mark => !findings.some(finding => same(finding, mark)))];
}

// The panel has zoom buttons of its own, since nothing stays in sight in a frame that its parent scrolls.
function detailsButtons(lane, notes, group) {
  const buttons = element('div', 'buttons');
  buttons.append(...[...document.querySelectorAll('#head [data-view]')].map(control => control.cloneNode(true)));
  if (group) buttons.append(action('zoom-to', 'Zoom to this', () => zoomTo(group)));
  if (!notes[0]?.standing) {
    buttons.append(action('copy-link', 'Copy link', trigger => copyLink(trigger, addressOf(lane, group?.marks[0]))));
  }
  buttons.append(action('close', 'Close', closeDetails));
  return buttons;
}

function openDetails(lane, notes, group) {
  closeDetails();
  const list = element('div', 'notes');
  list.append(...notes.slice(0, NOTES_SHOWN).map(drawNote));
  if (notes.length > NOTES_SHOWN) list.append(element('p', 'note', `and ${notes.length - NOTES_SHOWN} more; zoom in to tell them apart`));
  const panel = Object.assign(element('div'), {id: 'details'});
  panel.setAttribute('role', 'region');
  panel.setAttribute('aria-label', `Details for ${lane.name}`);
  panel.append(list, detailsButtons(lane, notes, group));
  lane.row.after(panel);
  selection = {lane, mark: group?.marks[0]};
  chooseItem(null);
  updateControls();
  showSelection();
}

const openGroup = (lane, group) => openDetails(lane, withFindings(lane, group.marks), group);

// openMark leads with the mark, among those that it is drawn as one with.
function openMark(lane, mark) {
  const group = groupOf.get(boxOf(lane, mark)) ?? {...mark, marks: []};
  openGroup(lane, {from: group.from, to: group.to, marks: [mark, ...group.marks.filter(other => other !== mark)]});
}

const openLane = lane => openDetails(lane, lane.about ? [lane.about] : lane.marks.filter(mark => mark.title));

function closeDetails() {
  if (!selection) return;
  const panel = byId('details'), {lane, mark} = selection;
  if (panel.contains(document.activeElement)) (boxOf(lane, mark) ?? lane.button).focus();
  panel.remove();
  selection = null;
  chooseItem(null);
  showSelection();
}

const boxOf = (lane, mark) => [...lane.track.children].find(box => groupOf.get(box)?.marks.includes(mark));

function showSelection() {
  document.querySelector('.mark.selected')?.classList.remove('selected');
  if (selection) boxOf(selection.lane, selection.mark)?.classList.add('selected');
  saveAddress();
}

const copyDraft = (trigger, row) => copy(trigger, row.querySelector(`.draft.${trigger.dataset.draft} pre`).textContent);
