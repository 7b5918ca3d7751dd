package files

import (
	"io/fs"
	"time"
)

// Downloads has the files of the inputs that are not on this machine, by the inputs' names.
type Downloads map[string]Download

// Download is read as a folder, or as a file if it has one of the input's own name.
type Download struct {
	Files []Downloaded
	// Notes go into the report.
	Notes []string
	// Abridged is set if poorer accounts of the run were left out.
	Abridged bool
}

// Downloaded is a whole file, which can be read once.
type Downloaded struct {
	Name    string
	Saved   time.Time
	Content fs.File
}

// Close releases every file.
func (d Downloads) Close() {
	for _, download := range d {
		download.Close()
	}
}

// Close releases the files.
func (d Download) Close() {
	for _, f := range d.Files {
		if f.Content != nil {
			_ = f.Content.Close() // It was only read.
		}
	}
}
