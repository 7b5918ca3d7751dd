package exceptionlist

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/yamlfile"
)

// Load reads files, and the YAML files in and below folders, as one list. Its
// error is a yamlfile.Faults with every fault.
func Load(paths ...string) (List, error) { return LoadFor(nil, paths...) }

// LoadFor is Load for entries that may also name the added rules.
func LoadFor(addedRules []string, paths ...string) (List, error) {
	p := newParser()
	p.addedRules = addedRules
	var seen []fs.FileInfo
	// A file may be named twice, or also lie in a folder that is named.
	read := func(name string, info fs.FileInfo) {
		if !slices.ContainsFunc(seen, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
			seen = append(seen, info)
			p.file(yamlfile.Read(name))
		}
	}
	for _, name := range paths {
		info, err := os.Stat(name)
		switch {
		case err != nil:
			p.faults = append(p.faults, yamlfile.Unreadable(name, err))
		case info.IsDir():
			p.walk(os.DirFS(name), name, func(file string, info fs.FileInfo) { read(filepath.Join(name, file), info) })
		default:
			read(name, info)
		}
	}
	return p.result()
}

// LoadFS is Load for a whole file system, which messages call root.
func LoadFS(files fs.FS, root string) (List, error) {
	p := newParser()
	p.walk(files, root, func(file string, _ fs.FileInfo) {
		name := path.Join(root, file)
		data, err := fs.ReadFile(files, file)
		if err != nil {
			p.faults = append(p.faults, yamlfile.Unreadable(name, err))
			return
		}
		p.file(yamlfile.Parse(name, bytes.NewReader(data)))
	})
	return p.result()
}

// walk visits the YAML files in lexical order. It passes over hidden names:
// editors' lock files, .github, and the second copy in a mounted ConfigMap.
func (p *parser) walk(files fs.FS, root string, visit func(file string, info fs.FileInfo)) {
	// The callback keeps every error as a fault, so the walk returns none.
	_ = fs.WalkDir(files, ".", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && file != "." && strings.HasPrefix(entry.Name(), ".") {
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		if err == nil && slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(path.Ext(file))) {
			var info fs.FileInfo
			info, err = fs.Stat(files, file)
			if err == nil && info.Mode().IsRegular() {
				visit(file, info)
			}
		}
		if err != nil {
			p.faults = append(p.faults, yamlfile.Unreadable(filepath.Join(root, file), err))
		}
		return nil
	})
}

// LoadWithBuiltin is LoadFor, followed by the built-in entries whose ids the paths
// do not reuse.
func LoadWithBuiltin(builtin fs.FS, addedRules []string, paths ...string) (List, error) {
	entries, err := LoadFor(addedRules, paths...)
	if err != nil {
		return nil, err
	}
	base, err := LoadFS(builtin, "built-in")
	if err != nil {
		return nil, err
	}
	for i := range base {
		base[i].Builtin = true
	}
	return entries.over(base), nil
}

// over returns l followed by the entries of base whose ids it does not reuse.
func (l List) over(base List) List {
	replaced := map[string]bool{}
	for i := range l {
		replaced[l[i].ID] = true
	}
	kept := slices.DeleteFunc(slices.Clone(base), func(e Entry) bool { return replaced[e.ID] })
	return slices.Concat(l, kept)
}
