package compare

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/profile"
)

const peakBytes = "peak_bytes"

// A Budget limits a metric of a step, for the whole or for the sum of some tasks.
type Budget struct {
	text    string
	pattern *profile.Pattern
	measure model.Measure
	// The limit is amount, or if relative the baseline's value × (1 + fraction) + amount.
	// For a measure that is better when higher, it is the least.
	relative         bool
	fraction, amount float64
	written          writtenUnit
}

var (
	limitSyntax = regexp.MustCompile(`^([+-]?)(\d+\.?\d*|\.\d+) *(\S*)$`)
	limitUnits  = map[model.Unit]map[string]float64{
		model.Nanoseconds: {"ns": 1, "us": 1e3, "µs": 1e3, "μs": 1e3, "ms": 1e6, "s": 1e9},
		model.Bytes:       {"b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40},
		model.Count:       {"": 1},
		model.Joules:      {"mj": 1e-3, "j": 1},
	}
	limitExamples = map[model.Unit]string{model.Nanoseconds: "12ms", model.Bytes: "2GiB", model.Count: "150", model.Joules: "5J"}
)

// ParseBudget reads [PATTERN:]METRIC=LIMIT. Patterns may contain ":" and "=" themselves.
func ParseBudget(text string) (Budget, error) { return ParseBudgetOf(text, nil) }

// ErrUnknownMeasure is the cause of a budget's error that other declared measures might mend.
var ErrUnknownMeasure = errors.New("is not one of")

// ParseBudgetOf is like [ParseBudget], and also knows the declared measures.
func ParseBudgetOf(text string, declared []model.Measure) (Budget, error) {
	equals := strings.LastIndexByte(text, '=')
	if equals < 0 {
		return Budget{}, errors.New("write it as [PATTERN:]METRIC=LIMIT, such as kernel_ns=+10%")
	}
	colon := strings.LastIndexByte(text[:equals], ':')
	var measures []model.Measure
	for _, q := range profile.Quantities() {
		measures = append(measures, q.Measure())
	}
	measures = append(append(measures, declared...), model.Measure{Name: peakBytes, Unit: model.Bytes})
	b, name := Budget{text: text}, strings.TrimSpace(text[colon+1:equals])
	var names []string
	for _, measure := range measures {
		if names = append(names, measure.Name); measure.Name == name {
			b.measure = measure
		}
	}
	if b.measure.Name == "" {
		return b, fmt.Errorf("the metric %q %w %s", name, ErrUnknownMeasure, strings.Join(names, ", "))
	}
	if colon >= 0 {
		pattern, err := profile.ParsePattern(text[:colon])
		if err != nil {
			return b, err
		}
		if b.measure.Name == peakBytes {
			return b, errors.New("peak_bytes is a figure of the whole run, and takes no pattern")
		}
		b.pattern = &pattern
	}
	err := b.parseLimit(strings.TrimSpace(text[equals+1:]))
	return b, err
}

func (b *Budget) parseLimit(limit string) error {
	unfit := fmt.Errorf("the limit %q does not fit %s; write one such as %s, or +10%% for a change from the baseline",
		limit, b.measure.Name, cmp.Or(limitExamples[b.measure.Unit], "150"))
	parts := limitSyntax.FindStringSubmatch(limit)
	if parts == nil {
		return unfit
	}
	number, err := strconv.ParseFloat(parts[1]+parts[2], 64)
	scale, isAmount := limitUnits[b.measure.Unit][strings.ToLower(parts[3])]
	if limitUnits[b.measure.Unit] == nil {
		scale, isAmount = 1, parts[3] == "" || parts[3] == string(b.measure.Unit)
	}
	b.relative = parts[1] != ""
	switch {
	case err == nil && parts[3] == "%" && b.relative:
		b.fraction = number / 100
	case err == nil && (isAmount || parts[3] == "" && number == 0):
		if b.amount = number * scale; limitUnits[b.measure.Unit] != nil && parts[3] != "" {
			b.written = writtenUnit{symbolOf(parts[3]), scale}
		}
	default:
		return unfit
	}
	return nil
}

// ofTasks reports whether single tasks have the budget's metric.
func (b *Budget) ofTasks(revision *profile.Revision) bool {
	if q, builtIn := profile.QuantityNamed(b.measure.Name); builtIn {
		return q == profile.Kernel || q == profile.Launches || q == profile.Energy
	}
	return slices.ContainsFunc(profile.Tasks(revision.AllGraphs), func(task *profile.Task) bool {
		return model.Measured(task.Series(b.measure.Name).Steady)
	})
}

func (b *Budget) hint(revision *profile.Revision) string {
	if b.ofTasks(revision) {
		return profile.PatternHint(profile.Tasks(revision.Graphs))
	}
	return fmt.Sprintf("; tasks have no %s, so the pattern must name whole graphs", b.measure.Name)
}
