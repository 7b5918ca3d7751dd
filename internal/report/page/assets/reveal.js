// Going to what an address names: on the timeline if it is drawn there, and else in its list.

// chosenItem is the entry of a list that an address led to, or null.
let chosenItem = null;

const stamp = time => iso(time).replace(/[-:]|\.000/g, '');
const caseOf = address => address.slice(0, address.lastIndexOf('/'));
const addressOf = (lane, mark) => mark ? mark.id ?? `${lane.id}/${mark.kind}/${stamp(mark.from)}` : lane.id;
const listedItem = address => [...document.querySelectorAll('[data-address]')].find(item => item.dataset.address === address);

// locate returns the lane, and the mark if the address names one. A case's addresses sort by time,
// so a finding that was merged is in the last merged mark before it.
function locate(address) {
  let merged;
  for (const lane of lanes) {
    if (lane.id === address) return {lane};
    for (const mark of lane.marks) {
      if (mark.id ? mark.id === address : address.startsWith(lane.id) && addressOf(lane, mark) === address) return {lane, mark};
      if (mark.count && mark.id < address && caseOf(mark.id) === caseOf(address)) merged = {lane, mark};
    }
  }
  return merged;
}

function chooseItem(item) {
  chosenItem?.closest('.row').classList.remove('chosen');
  chosenItem = item;
  item?.closest('.row').classList.add('chosen');
}

function revealItem(item) {
  if (item.closest('[hidden]')) clearFilter();
  for (let fold = item.closest('details'); fold; fold = fold.parentElement.closest('details')) fold.open = true;
  bringIntoSight(item);
}

function revealMark({lane, mark}, keepZoom) {
  if (lane.pool && !isShown(lane)) lane.pool.open = true;
  arrangeLanes();
  if (!isShown(lane)) clearFilter();
  if (mark && !keepZoom) zoomTo(mark);
  if (mark) openMark(lane, mark);
  else openLane(lane);
  (boxOf(lane, mark) ?? lane.button).focus({preventScroll: true});
  bringIntoSight(lane.row);
}

// asWritten returns an address in this page's own spelling, however its link was encoded since.
function asWritten(address) {
  const listed = [...document.querySelectorAll('[data-address]')].map(item => item.dataset.address);
  const known = [...listed, ...lanes.flatMap(lane => [lane.id, ...lane.marks.map(mark => addressOf(lane, mark))])];
  const wanted = plainly(address);
  return known.includes(address) ? address : known.find(other => plainly(other) === wanted) ?? address;
}

// reveal reports whether the page has what the address names.
function reveal(address, {keepZoom = false, evenMerged = false} = {}) {
  const drawn = locate(address), item = listedItem(address);
  // A merged mark says less of one finding than its list does.
  if (drawn && (evenMerged || !item || !drawn.mark?.count)) revealMark(drawn, keepZoom);
  else if (item) revealItem(item);
  chooseItem(item ?? null);
  return Boolean(drawn ?? item);
}

// connectRows gives life to the lists' buttons, each of which is for the nearest address around it.
function connectRows() {
  const addressAt = trigger => (trigger.closest('[data-address]') ?? trigger.closest('.row').querySelector('[data-address]')).dataset.address;
  for (const trigger of document.querySelectorAll('.list button')) trigger.hidden = false;
  document.addEventListener('click', ({target}) => {
    if (!target.matches('.list button')) return;
    if (target.matches('.show')) reveal(addressAt(target), {evenMerged: true});
    else if (target.matches('.copy-link')) copyLink(target, addressAt(target));
    else copyDraft(target, target.closest('.row'));
  });
}
