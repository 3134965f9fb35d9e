package parse

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/parse/internal/text"
)

// content is what one item holds: part or all of a run, or revisions with labels of their own.
type content struct {
	run       *model.Run
	revisions []*model.Revision
}

func (c content) runs() []*model.Run {
	if c.run != nil {
		return []*model.Run{c.run}
	}
	var runs []*model.Run
	for _, revision := range c.revisions {
		runs = append(runs, revision.Runs...)
	}
	return runs
}

type loader struct {
	options Options
	done    atomic.Int64
	total   int64
}

func newLoader(items []*item, options Options) *loader {
	l := &loader{options: options}
	for _, it := range items {
		paths := []string{it.path}
		if it.isRunDir {
			paths = listedFiles(it.path)
		}
		for _, path := range paths {
			if info, err := os.Stat(path); err == nil {
				l.total += info.Size()
			}
		}
	}
	return l
}

func (l *loader) read(it *item) (content, error) {
	if it.isRunDir {
		run, err := l.readRunDir(it.path)
		return content{run: run}, err
	}
	return l.readFile(it.path)
}

func (l *loader) readFile(path string) (content, error) {
	if path == stdinPath {
		if l.options.Stdin == nil {
			return content{}, errors.New("there is no standard input to read")
		}
		return l.readStream("stdin", l.options.Stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return content{}, pathError(path, err)
	}
	defer func() { _ = file.Close() }()
	return l.readStream(path, file)
}

func (l *loader) readStream(name string, r io.Reader) (content, error) {
	source, err := text.Open(name, progressReader{r, l})
	if err != nil {
		return content{}, err
	}
	defer source.Close()
	if file, isFile := r.(*os.File); isFile && file.Name() == name && isRegular(file) {
		source.Path = name
	}
	if len(source.Head()) < 1024 && len(bytes.TrimSpace(source.Head())) == 0 {
		if source.Cut() {
			return content{}, fmt.Errorf("%s: the compressed data is cut off before anything can be read", name)
		}
		return content{}, fmt.Errorf("%s: %w", name, errEmpty)
	}
	read, mayHide := recognise(source, l.options)
	found, err := read()
	if mayHide && mayHideRecords(found, err) {
		if run := rereadAsTornadoLog(name, r); run != nil {
			found, err = content{run: run}, nil
		}
	}
	if err != nil {
		return content{}, err
	}
	runs := found.runs()
	usable := false
	for _, run := range runs {
		run.Check()
		usable = usable || holdsData(run)
	}
	if !usable {
		return content{}, nothingUsable(source, runs)
	}
	if source.Cut() {
		runs[0].Warnings = append(runs[0].Warnings, model.Warning{
			Kind: model.DamagedRecord, File: name, Line: source.Number(), Text: "the compressed data is cut off, or followed by other bytes; what came before is kept",
		})
	}
	return found, nil
}

func isRegular(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}

func nothingUsable(source *text.Source, runs []*model.Run) error {
	for _, run := range runs {
		for _, warning := range run.Warnings {
			if warning.Damage() {
				return fmt.Errorf("%s, and the file holds nothing else that is usable", warning)
			}
		}
	}
	return fmt.Errorf("%s: %w", source.Name, errNoMeasurements)
}

type progressReader struct {
	io.Reader
	loader *loader
}

func (p progressReader) Read(buffer []byte) (int, error) {
	n, err := p.Reader.Read(buffer)
	if report := p.loader.options.Progress; report != nil {
		report(p.loader.done.Add(int64(n)), p.loader.total)
	}
	return n, err
}
