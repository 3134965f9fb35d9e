package gclog

import (
	"cmp"
	"math"
	"regexp"
	"slices"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/parse/internal/series"
)

// rotatedName splits "gc.log.3.gz" into the log's name and the number that the JVM gave a full file.
var rotatedName = regexp.MustCompile(`^(.*?)(\.\d+)?(?:\.(?:gz|zst|zstd))?$`)

// A piece is one file of a rotated log.
type piece struct {
	*model.Run
	// current is set for the file without a number, which the JVM was writing last.
	current bool
	clock   model.Clock
	// first and last are its samples' times, since the epoch if the clock tells. They are missing if there are none.
	first, last float64
}

// JoinRotated makes one log of the files that a JVM wrote in turn, and passes all else through.
func JoinRotated(parts []*model.Run) []*model.Run {
	logs := map[string][]*piece{}
	for _, part := range parts {
		if len(part.Inputs) == 1 && part.Inputs[0].Format == Format && part.Recording == nil {
			if match := rotatedName.FindStringSubmatch(part.Name); match != nil {
				logs[match[1]] = append(logs[match[1]], pieceOf(part, match[2] == ""))
			}
		}
	}
	taken := map[*model.Run]bool{}
	for _, pieces := range logs {
		if len(pieces) > 1 {
			join(pieces, taken)
		}
	}
	return slices.DeleteFunc(slices.Clone(parts), func(part *model.Run) bool { return taken[part] })
}

func pieceOf(run *model.Run, current bool) *piece {
	p := &piece{Run: run, current: current, first: math.Inf(1), last: math.Inf(-1)}
	for _, signal := range run.Signals {
		if p.clock = signal.Clock; len(signal.Times) > 0 {
			origin := float64(signal.Clock.Origin)
			p.first, p.last = min(p.first, origin+signal.Times[0]), max(p.last, origin+signal.Times[len(signal.Times)-1])
		}
	}
	if p.first > p.last {
		p.first, p.last = model.Missing(), model.Missing()
	}
	return p
}

func (p *piece) startsJVM() bool {
	return slices.ContainsFunc(p.Inputs[0].Recognised, func(t model.Tally) bool { return t.What == starts })
}

// precedes reports whether the same JVM can have written p before next.
func (p *piece) precedes(next *piece) bool {
	// Wall clocks get adjusted while a JVM runs, but seldom by this much between two files.
	const drift = 2e9
	if p.clock.Uptime && next.clock.Uptime && math.Abs(float64(p.clock.Origin-next.clock.Origin)) > drift {
		return false
	}
	return !next.startsJVM() && !(p.last > next.first+disorder)
}

// join adds to the newest file those before it. The numbers go round, so only the times give the order.
// A JVM also rotates the log that an earlier one left, which is then no part of this run.
func join(pieces []*piece, taken map[*model.Run]bool) {
	slices.Reverse(pieces)
	slices.SortStableFunc(pieces, func(a, b *piece) int {
		switch {
		case a.current == b.current:
			return cmp.Compare(b.last, a.last)
		case a.current:
			return -1
		}
		return 1
	})
	newest, oldest := pieces[0], pieces[0]
	for _, p := range pieces[1:] {
		switch {
		case p.precedes(oldest):
			prepend(newest.Run, p.Run)
			oldest, taken[p.Run] = p, true
		case newest.current && !p.current:
			newest.Warnings = append(newest.Warnings, model.Warning{
				Kind: series.SeveralProcesses, File: p.Name,
				Text: "an earlier JVM wrote this part of the rotated log, so it is left out",
			})
			taken[p.Run] = true
		}
	}
	if oldest != newest && !oldest.startsJVM() {
		newest.Warn("rotated-log", 0,
			"the start of the log is not among its files, so the earliest pauses are missing; keep them with filecount=0")
	}
}

func prepend(log, earlier *model.Run) {
	log.Inputs, log.Warnings = append(log.Inputs, earlier.Inputs...), append(log.Warnings, earlier.Warnings...)
	clock := earlier.Signals
	if len(log.Signals) > 0 {
		clock = log.Signals
	}
	for _, before := range earlier.Signals {
		at := slices.IndexFunc(log.Signals, func(s model.Signal) bool { return s.Name == before.Name })
		if at < 0 {
			at, log.Signals = len(log.Signals), append(log.Signals, model.Signal{
				Name: before.Name, Layer: before.Layer, Unit: before.Unit, Kind: before.Kind,
				File: log.Name, Clock: clock[0].Clock, Times: []float64{},
			})
		}
		prependSamples(&log.Signals[at], &before)
	}
}

func prependSamples(signal, before *model.Signal) {
	labels := func(s *model.Signal) []string {
		return append(s.Labels, make([]string, len(s.Values)-len(s.Labels))...)
	}
	if signal.Labels != nil || before.Labels != nil {
		signal.Labels = append(labels(before), labels(signal)...)
	}
	signal.Values = append(before.Values, signal.Values...)
	if signal.Times == nil || before.Times == nil {
		signal.Times = nil
		return
	}
	// Uptimes have one zero in all files; wall times count from each file's first line.
	if !signal.Clock.Uptime {
		for i := range before.Times {
			before.Times[i] += float64(before.Clock.Origin - signal.Clock.Origin)
		}
	}
	signal.Times = append(before.Times, signal.Times...)
	series.SortByTime(signal)
}
