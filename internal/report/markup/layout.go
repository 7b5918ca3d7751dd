package markup

import (
	"embed"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"strings"
)

//go:embed assets
var shared embed.FS

// Layout makes one kind of page, as a single file that needs no network.
type Layout struct{ template *template.Template }

// NewLayout takes the files in the folder "assets": page.html.tmpl, the styles of the
// page's own chart, and its scripts, which share one scope with common.js.
func NewLayout(own fs.FS, chartStyle string, scripts ...string) (*Layout, error) {
	var errs []error
	read := func(from fs.FS, names ...string) string {
		var all []byte
		for _, name := range names {
			content, err := fs.ReadFile(from, "assets/"+name)
			all, errs = append(all, content...), append(errs, err)
		}
		return string(all)
	}
	style := read(shared, "style.css") + read(own, chartStyle)
	script := "(() => {\n'use strict';\n" + read(shared, "common.js") + read(own, scripts...) + "})();"
	parsed, err := template.New("page").Funcs(template.FuncMap{
		"style":  func() template.CSS { return template.CSS(style) },
		"script": func() template.JS { return template.JS(script) },
		"href":   Href,
	}).Parse(read(own, "page.html.tmpl") + read(shared, "shared.html.tmpl"))
	return &Layout{parsed}, errors.Join(append(errs, err)...)
}

// Page fills the layout.
func (l *Layout) Page(view any) (string, error) {
	var html strings.Builder
	if err := l.template.Execute(&html, view); err != nil {
		return "", fmt.Errorf("laying out the page: %w", err)
	}
	return guard(html.String()), nil
}
