// Package benchtest is what the tests of the harnesses' readers share.
package benchtest

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/parse/internal/sheet"
	"github.com/pulsereport/pulsereport/parse/internal/text"
)

// A Reader gives nil for a source that it does not recognise.
type Reader func(*text.Source) (*model.Run, error)

// Text is the reader of a format that is recognised by its marks.
func Text(matches func(*text.Source) bool, read Reader) Reader {
	return func(source *text.Source) (*model.Run, error) {
		if !matches(source) {
			return nil, nil
		}
		return read(source)
	}
}

// Table is the reader of a format that is recognised by its header.
func Table(find func(*text.Source) (sheet.Layout, bool), read func(*text.Source, sheet.Layout) (*model.Run, error)) Reader {
	return func(source *text.Source) (*model.Run, error) {
		layout, found := find(source)
		if !found {
			return nil, nil
		}
		return read(source, layout)
	}
}

func (read Reader) of(input string) (*model.Run, error) {
	source, err := text.Open("results", strings.NewReader(input))
	if err != nil {
		return nil, err
	}
	defer source.Close()
	return read(source)
}

// Sample gives a file of testdata/benchmarks, with the first occurrence of each old text replaced by the new one after it.
func Sample(t testing.TB, name string, oldAndNew ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("..", "..", "..", "..", "testdata", "benchmarks", name))
	if err != nil {
		t.Fatal(err)
	}
	sample := string(content)
	for pair := range slices.Chunk(oldAndNew, 2) {
		if !strings.Contains(sample, pair[0]) {
			t.Fatalf("%s does not hold %q", name, pair[0])
		}
		sample = strings.Replace(sample, pair[0], pair[1], 1)
	}
	return sample
}

// A Case is an input with all that it must give.
type Case struct {
	Name, Input string
	// Want has a line for each benchmark, one for each of its measures, and one for each warning.
	// A reading is written value±deviation[repeats].
	Want string
}

// Run checks the cases.
func (read Reader) Run(t *testing.T, cases []Case) {
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			run, err := read.of(c.Input)
			if run == nil {
				t.Fatalf("the input is not read: %v", err)
			}
			if got, want := describe(run), strings.ReplaceAll(strings.TrimSpace(c.Want), "\t", ""); got != want {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
		})
	}
}

func describe(run *model.Run) string {
	var lines []string
	for _, b := range run.Benchmarks {
		line := b.Package + b.Name + " | " + b.Family + " |"
		for _, p := range b.Parameters {
			line += " " + p.Name + "=" + p.Value
		}
		if b.Failure != "" {
			line += fmt.Sprintf(" | %s: %s", map[bool]string{false: "failed", true: "skipped"}[b.Skipped], b.Failure)
		}
		lines = append(lines, line)
		for _, result := range b.Results {
			line = fmt.Sprintf("- %s in %q, %s:", result.Name, result.Unit, result.Better)
			for _, reading := range result.Readings {
				written := fmt.Sprintf(" %.10g±%.4g%.10g", reading.Value, reading.Deviation, reading.Repeats)
				line += strings.NewReplacer("±NaN", "", "NaN", "", "[]", "").Replace(written)
			}
			lines = append(lines, line)
		}
	}
	for _, w := range run.Warnings {
		lines = append(lines, fmt.Sprintf("%s at %d", w.Kind, w.Line))
	}
	return strings.Join(lines, "\n")
}

// Fuzz checks what analyses rely on: a benchmark has figures or a reason, and a reading has finite values.
func (read Reader) Fuzz(f *testing.F, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		run, err := read.of(input)
		if run == nil || err != nil {
			return
		}
		for _, b := range run.Benchmarks {
			if (len(b.Results) == 0) == (b.Failure == "") {
				t.Errorf("%q has %d results and the failure %q", b.Name, len(b.Results), b.Failure)
			}
			for i, result := range b.Results {
				for _, reading := range result.Readings {
					values := reading.Repeats
					if model.Measured(reading.Value) || len(values) == 0 {
						values = append(values, reading.Value)
					}
					if slices.ContainsFunc(values, func(x float64) bool { return !(math.Abs(x) < 1e60) || i == 0 && x < 0 }) {
						t.Errorf("%s of %q has the reading %v", result.Name, b.Name, reading)
					}
				}
			}
		}
	})
}
