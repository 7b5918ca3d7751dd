// What every page's script has: its data, ways to make elements, its address, and copying.

const chart = JSON.parse(document.getElementById('chart-data').textContent);
const byId = id => document.getElementById(id);
const clamp = (n, least, most) => Math.min(Math.max(n, least), most);

// Text reaches the page only through textContent, so it is never parsed.
function element(tag, className = '', text = '') {
  const made = document.createElement(tag);
  if (className) made.className = className;
  if (text) made.textContent = text;
  return made;
}

function button(className, text) {
  return Object.assign(element('button', className, text), {type: 'button'});
}

function action(className, text, act) {
  const made = button(className, text);
  made.addEventListener('click', () => act(made));
  return made;
}

// Prow wraps the page in a div, which pushes the policy out of the head, where alone it counts.
const policy = document.querySelector('body meta[http-equiv]');
if (policy) document.head.append(policy);

// A srcdoc frame has no URL of its own, so there the outermost page's is borrowed. Spyglass divides its
// fragment into "key:escaped value" parts, joined by ";", and keeps those that it does not know.
const BORROWED = location.protocol === 'about:';
const PART = `${document.body.dataset.report}-${chart.start}:`;

// host is the window whose URL holds the address, or null if a sandbox keeps us from it.
const host = (() => {
  try {
    return BORROWED ? top.location.href && top : window;
  } catch {
    return null;
  }
})();

const hostParts = () => host.location.hash.slice(1).split(';').filter(Boolean);

function readAddress() {
  if (!host) return '';
  if (!BORROWED) return location.hash.slice(1);
  return unescape(hostParts().find(part => part.startsWith(PART))?.slice(PART.length) ?? '');
}

function urlOf(address) {
  if (!host) return `#${address}`;
  const parts = BORROWED ? [...hostParts().filter(part => !part.startsWith(PART)), address && PART + escape(address)] : [address];
  const fragment = parts.filter(Boolean).join(';');
  return host.location.href.split('#')[0] + (fragment && `#${fragment}`);
}

// plainly undoes percent-encoding, which chat programs and trackers undo or add on a link's way.
function plainly(address) {
  for (let round = 0; round < 3; round++) {
    address = address.replace(/(%[\da-f]{2})+/gi, bytes => new TextDecoder().decode(Uint8Array.from(unescape(bytes), c => c.charCodeAt())));
  }
  return address.replaceAll('+', ' ');
}

// bringIntoSight waits for a frame that Spyglass has collapsed, or has yet to size, to be as tall as its target.
function bringIntoSight(target) {
  const scroll = () => {
    if (!innerWidth || (BORROWED && target.getBoundingClientRect().bottom + scrollY > innerHeight)) return;
    removeEventListener('resize', scroll);
    target.scrollIntoView({block: 'center'});
  };
  addEventListener('resize', scroll);
  scroll();
}

const COPIED_FOR = 2000;

// The Clipboard API would not do: it is refused on plain http, and in a frame that was not granted it.
function toClipboard(text) {
  let copied = false;
  const fill = event => {
    event.clipboardData.setData('text/plain', text);
    event.preventDefault();
    copied = true;
  };
  document.addEventListener('copy', fill);
  document.execCommand('copy');
  document.removeEventListener('copy', fill);
  return copied;
}

// offer shows a text, selected, under the buttons.
function offer(trigger, text, why) {
  byId('offer')?.remove();
  const box = Object.assign(element('div'), {id: 'offer'}), content = element('pre', '', text);
  box.append(element('p', 'caveat', why), content);
  trigger.closest('.row, .note, #details').append(box);
  getSelection().selectAllChildren(content);
}

function copy(trigger, text) {
  if (!toClipboard(text)) {
    offer(trigger, text, 'The browser would not copy this. It is selected for you to copy.');
    return;
  }
  byId('announcement').textContent = `Copied the ${trigger.textContent.replace('Copy ', '')}.`;
  trigger.classList.add('copied');
  setTimeout(() => trigger.classList.remove('copied'), COPIED_FOR);
}

function copyLink(trigger, address) {
  if (host) copy(trigger, urlOf(address));
  else offer(trigger, urlOf(address), 'This frame hides its address. Add this to the address of the HTML file itself.');
}
