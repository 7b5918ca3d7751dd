// Copying a link, a bug report or an exception entry.

const COPIED_FOR = 2 * SECOND;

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

const copyDraft = (trigger, row) => copy(trigger, row.querySelector(`.draft.${trigger.dataset.draft} pre`).textContent);
