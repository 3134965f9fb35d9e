// Package assemble is what format readers share for filling a run: the name
// tables with their limit, compact storage for values, and the account of the file.
package assemble

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/parse/internal/text"
)

const (
	// MaxNames bounds the distinct graphs, tasks, metrics and texts of one run.
	MaxNames = 100_000
	// MaxRecords bounds the records of one run, each of which costs the analyses some hundred bytes.
	MaxRecords = 4_000_000
	// maxValues bounds the readings in them at 1.6 GB, which about 8 GB of log give.
	maxValues = 100_000_000
	// Values are stored in blocks, so that a growing log is never copied.
	smallestBlock, largestBlock = 256, 1 << 16
)

// ErrTooManyRecords says that [MaxRecords] is passed.
var ErrTooManyRecords = fmt.Errorf("more than the limit of %d records in a run; record fewer steps, or split the log",
	MaxRecords)

// Unused is the error for a sound table of a profiler that holds no times of device work. Beside the
// other tables of its run, it costs only a note.
type Unused struct{ Err error }

func (u Unused) Error() string { return u.Err.Error() }

// A Builder fills one run. Its methods do not fail; check Err once in each turn of a read loop.
type Builder struct {
	Run *model.Run
	Account

	graphs  map[string]int32
	tasks   map[model.Task]int32
	metrics map[model.MetricInfo]model.Metric
	texts   map[string]int32
	block   []model.Value
	values  int
}

// New starts the run of a file. Source names the tool that took the measurements.
func New(file, source string) *Builder {
	return &Builder{
		Run:     &model.Run{Name: file, Source: model.SourceNamed(source)},
		graphs:  map[string]int32{},
		tasks:   map[model.Task]int32{},
		metrics: map[model.MetricInfo]model.Metric{},
		texts:   map[string]int32{},
	}
}

// Err reports a passed limit, at the given line.
func (b *Builder) Err(line int) error {
	if len(b.graphs)+len(b.tasks)+len(b.metrics)+len(b.texts) > MaxNames {
		return fmt.Errorf("%s:%d: more than the limit of %d distinct names of kernels, graphs and metrics", b.Run.Name, line, MaxNames)
	}
	if len(b.Run.Records) > MaxRecords {
		return fmt.Errorf("%s:%d: %w", b.Run.Name, line, ErrTooManyRecords)
	}
	if b.values > maxValues {
		return fmt.Errorf("%s:%d: more than the limit of %d values in a run; record fewer steps, or split the log",
			b.Run.Name, line, maxValues)
	}
	return nil
}

// Intern gives the index of an entry in a table. A new one is added as clone gives it, since it may be part of a
// long line.
func Intern[T comparable](indexes map[T]int32, table *[]T, entry T, clone func(T) T) int32 {
	index, known := indexes[entry]
	if !known {
		index, entry = int32(len(*table)), clone(entry)
		indexes[entry], *table = index, append(*table, entry)
	}
	return index
}

// Graph gives the index of a graph, adding it if it is new.
func (b *Builder) Graph(name string) int32 {
	return Intern(b.graphs, &b.Run.Graphs, name, strings.Clone)
}

// Task gives the index of a task, adding it if it is new.
func (b *Builder) Task(task model.Task) int32 {
	return Intern(b.tasks, &b.Run.Tasks, task, func(task model.Task) model.Task {
		for _, field := range []*string{&task.Name, &task.Method, &task.Backend, &task.Device, &task.DeviceID} {
			*field = strings.Clone(*field)
		}
		return task
	})
}

// ExtraMetric identifies a metric that the model does not know.
func (b *Builder) ExtraMetric(name string, unit model.Unit) model.Metric {
	key := model.MetricInfo{Name: name, Unit: unit}
	metric, known := b.metrics[key]
	if !known {
		metric = model.FirstExtraMetric + model.Metric(len(b.Run.Extra))
		b.metrics[key] = metric
		b.Run.Extra = append(b.Run.Extra, model.MetricInfo{Name: strings.Clone(name), Title: strings.Clone(name), Unit: unit})
	}
	return metric
}

// Text gives the amount that stands for a value of unit [model.Text].
func (b *Builder) Text(value string) float64 {
	return float64(Intern(b.texts, &b.Run.Texts, value, strings.Clone))
}

// Add appends a record. Its values are copied, so the caller may reuse the slice.
func (b *Builder) Add(record model.Record) {
	if len(record.Values) > cap(b.block)-len(b.block) {
		size := min(max(2*cap(b.block), smallestBlock), largestBlock)
		b.block = make([]model.Value, 0, max(size, len(record.Values)))
	}
	start := len(b.block)
	b.values += len(record.Values)
	b.block = append(b.block, record.Values...)
	record.Values = b.block[start:len(b.block):len(b.block)]
	// append would grow a long list by only a quarter each time, and so copy it five times over.
	if n := len(b.Run.Records); n == cap(b.Run.Records) {
		b.Run.Records = slices.Grow(b.Run.Records, min(n, largestBlock))
	}
	b.Run.Records = append(b.Run.Records, record)
}

// WarnOnce is like [model.Run.Warn], unless the run has a warning of that kind.
func (b *Builder) WarnOnce(kind string, line int, format string, args ...any) {
	if !slices.ContainsFunc(b.Run.Warnings, func(w model.Warning) bool { return w.Kind == kind }) {
		b.Run.Warn(kind, line, format, args...)
	}
}

// Finish returns the run, with the account of its file.
func (b *Builder) Finish(format string, lines int) *model.Run {
	b.Run.Inputs = append(b.Run.Inputs, b.Input(b.Run.Name, format, lines))
	return b.Run
}

// keptRanges bounds the line ranges of a tally, which a long capture would have millions of.
const keptRanges = 12

// An Account records what was recognised in a file and what was skipped.
type Account struct {
	recognised, skipped []model.Tally
}

// Recognise counts one thing, named in the plural, that stands on lines first to last.
// Only the first and last line of all such things are kept.
func (a *Account) Recognise(what string, first, last int) {
	tally := find(&a.recognised, what)
	if tally.Count == 0 {
		tally.Ranges = [][2]int{{first, last}}
	}
	tally.Count++
	tally.Ranges[0][1] = last
}

// Skip counts lines first to last as not read. Example is the first of them.
func (a *Account) Skip(reason string, first, last int, example []byte) {
	tally := find(&a.skipped, reason)
	if tally.Count == 0 {
		tally.Example = text.Excerpt(example)
	}
	tally.Count += last - first + 1
	switch n := len(tally.Ranges); {
	case n > 0 && tally.Ranges[n-1][1] >= first-1:
		tally.Ranges[n-1][1] = last
	case n < keptRanges:
		tally.Ranges = append(tally.Ranges, [2]int{first, last})
	default:
		tally.More = true
	}
}

// Input gives the account as the model holds it.
func (a *Account) Input(file, format string, lines int) model.Input {
	return model.Input{File: file, Format: format, Lines: lines, Recognised: a.recognised, Skipped: a.skipped}
}

func find(tallies *[]model.Tally, what string) *model.Tally {
	for i := range *tallies {
		if (*tallies)[i].What == what {
			return &(*tallies)[i]
		}
	}
	*tallies = append(*tallies, model.Tally{What: what})
	return &(*tallies)[len(*tallies)-1]
}
