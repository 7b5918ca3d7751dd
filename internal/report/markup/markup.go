// Package markup is what the HTML reports share: one stylesheet, one way to keep an
// address, and the promise that outside text never becomes markup.
package markup

import (
	"html/template"
	"strings"
)

var entities = strings.NewReplacer("&lt;", "&lt;<!---->", "&amp;", "&amp;<!---->")

// guard keeps a page's text from becoming markup when it is decoded twice. Some
// versions of Prow put the page in a srcdoc attribute escaping only its quotes,
// so the browser turns "&lt;script" back into a tag before it parses the page.
// With an empty comment after it, a "<" or "&" is text either way. Comments
// don't work in attributes, so outside text goes in one only percent-encoded.
func guard(page string) string { return entities.Replace(page) }

// Href is the attribute for an address from describe.Link or describe.EscapeLink.
// It spells "&" in a way that guard leaves alone.
func Href(link string) template.HTMLAttr {
	return template.HTMLAttr(`href="` + strings.ReplaceAll(link, "&", "&#38;") + `"`)
}
