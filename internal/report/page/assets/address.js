// The address: what is selected, the zoom, the filter and the order, kept in the URL's fragment.
//
//   #etcd/degraded/20260302T113448Z&zoom=5340000-5461000&filter=etcd

// Browsers refuse a page that rewrites its address many times a second.
const REWRITE_PAUSE = 350;

function currentAddress() {
  const chosen = selection ? addressOf(selection.lane, selection.mark) : chosenItem?.dataset.address ?? '';
  const settings = {
    // A selection with no zoom is a link, which zooms to it.
    zoom: selection || viewLength() < chart.length ? `${Math.round(view.from)}-${Math.round(view.to)}` : '',
    filter: byId('filter').value,
    only: byId('only-findings')?.checked ? 'findings' : '',
    order: byId('order')?.selectedIndex ? byId('order').value : '',
    pools: lanes.filter(lane => lane.open).map(lane => lane.id).join(' '),
  };
  const query = new URLSearchParams(Object.entries(settings).filter(([, value]) => value)).toString();
  return chosen + (query && `&${query}`);
}

let rewriting = null, followed = null;

// saveAddress writes at once, and again after a pause if more has changed by then.
function saveAddress() {
  if (!host || rewriting || followed === null || currentAddress() === followed) return;
  followed = currentAddress();
  host.history.replaceState(host.history.state, '', urlOf(followed));
  rewriting = setTimeout(() => {
    rewriting = null;
    saveAddress();
  }, REWRITE_PAUSE);
}

// followAddress ignores whatever it does not understand, since an address may be of another run.
function followAddress() {
  const address = readAddress();
  if (address === followed) return;
  followed = null;
  // A name that was decoded may hold an "&", so only a setting's key ends it.
  const [chosen, ...rest] = address.split(/&(?=(?:zoom|filter|only|order|pools)=)/), settings = new URLSearchParams(rest.join('&'));
  byId('filter').value = settings.get('filter') ?? '';
  if (lanes.length) {
    closeDetails();
    byId('only-findings').checked = settings.has('only');
    byId('order').value = Object.hasOwn(ORDERS, settings.get('order')) ? settings.get('order') : 'stage';
    for (const lane of lanes) lane.open = settings.get('pools')?.split(' ').map(plainly).includes(plainly(lane.id));
  }
  applyFilter();
  const zoomed = /^(\d{1,15})-(\d{1,15})$/.exec(settings.get('zoom'));
  if (lanes.length) setView(...(zoomed?.slice(1).map(Number) ?? [0, chart.length]));
  byId('lost').hidden = !chosen || reveal(asWritten(chosen), {keepZoom: Boolean(zoomed)});
  followed = address;
}

// Without a script, the browser finds a finding by its id. With one, reveal does, and the browser must not scroll too.
function connectAddress() {
  for (const item of document.querySelectorAll('.list [id]')) {
    item.dataset.address = item.id;
    item.removeAttribute('id');
  }
  host?.addEventListener('hashchange', followAddress);
  followAddress();
}
