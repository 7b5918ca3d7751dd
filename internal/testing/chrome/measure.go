package chrome

import "fmt"

// Clipped is a script that lists the text, within the matches of a selector, that a reader
// cannot see whole: it spills out of its match, the window or a box that cuts it, or lies under something.
func Clipped(selector string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).flatMap(match => {
		match.scrollIntoView({block: 'center'});
		const boxes = [new DOMRect(0, -1e9, document.documentElement.clientWidth, 2e9), match.getBoundingClientRect()];
		for (let e = match.parentElement; e; e = e.parentElement) {
			if (getComputedStyle(e).overflowX !== 'visible') boxes.push(e.getBoundingClientRect());
		}
		const spills = r => boxes.some(b => r.left < b.left - 1 || r.right > b.right + 1 ||
			r.top < b.top - 3 || r.bottom > b.bottom + 3);
		const covered = r => [r.left + 1, r.right - 1].some(x =>
			!match.contains(document.elementFromPoint(x, r.top + r.height / 2)));
		const texts = document.createTreeWalker(match, NodeFilter.SHOW_TEXT), range = document.createRange(), clipped = [];
		while (texts.nextNode()) {
			range.selectNodeContents(texts.currentNode);
			const lines = [...range.getClientRects()].filter(r => r.width > 2);
			if (lines.some(r => spills(r) || covered(r))) clipped.push(texts.currentNode.data);
		}
		return clipped;
	})`, selector)
}
