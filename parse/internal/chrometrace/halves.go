package chrometrace

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pulsereport/pulsereport/model"
)

// A half is an event that only begins or only ends. Files list them in any order, so they are paired at the end.
type half struct {
	slice
	ends, named bool
}

func (r *reader) takeHalf(e *event) error {
	s, err := r.begin(e)
	if err != nil {
		return err
	}
	h := half{slice: s, named: len(e.fields[name]) > 0}
	key := s.thread.process + "\x00" + s.thread.thread
	switch string(e.fields[phase]) {
	case "E":
		h.ends = true
	case "b", "e":
		h.ends = e.fields[phase][0] == 'e'
		key = s.thread.process + "\x01" + string(e.fields[category]) + "\x01" + string(e.fields[identity])
	}
	r.halves[key] = append(r.halves[key], h)
	r.halfCount++
	return nil
}

func (r *reader) pairHalves() {
	var open []half
	for _, key := range slices.Sorted(maps.Keys(r.halves)) {
		halves := r.halves[key]
		slices.SortStableFunc(halves, func(a, b half) int { return cmp.Compare(a.Start, b.Start) })
		open = append(open, r.pair(halves)...)
	}
	if r.halves = nil; len(open) > 0 {
		first := slices.MinFunc(open, func(a, b half) int { return cmp.Compare(a.Line, b.Line) })
		r.trace.Run.Warn(model.DamagedRecord, int(first.Line),
			"events that begin but never end are left out: %d, from here on", len(open))
	}
}

// pair takes halves in the order of their times, and gives those that stay open.
func (r *reader) pair(halves []half) (open []half) {
	// early holds the ends that may stand before their own beginning, at the same time.
	var early []half
	for i, h := range halves {
		if !h.ends {
			open = append(open, h)
		} else if !r.close(&open, h, false) {
			early = append(early, h)
		}
		if i+1 < len(halves) && halves[i+1].Start == h.Start {
			continue
		}
		for _, end := range early {
			if !r.close(&open, end, true) {
				r.trace.Run.Warn(model.DamagedRecord, int(end.Line),
					"%.60q ends without having begun; the event is left out", r.trace.Names.All[end.Name])
			}
		}
		early = early[:0]
	}
	return open
}

// close ends the innermost open event that began earlier under the end's name. An end without a name takes
// the innermost whatever it is, and so in the last resort does any.
func (r *reader) close(open *[]half, end half, lastResort bool) bool {
	const searched = 64
	at := len(*open) - 1
	for i := at; end.named && i >= 0; i-- {
		if h := &(*open)[i]; r.sameName(&h.slice, &end.slice) && (lastResort || h.Start < end.Start) {
			at = i
			break
		}
		if i == 0 || i == len(*open)-searched {
			if !lastResort {
				return false
			}
			break
		}
	}
	if at < 0 {
		return false
	}
	s := (*open)[at].slice
	*open = slices.Delete(*open, at, at+1)
	s.Length, s.Link, s.Bytes = end.Start-s.Start, max(s.Link, end.Link), max(s.Bytes, end.Bytes)
	r.finish(s)
	return true
}

// sameName allows for an end without its beginning's category, whose name was therefore taken apart in another way.
func (r *reader) sameName(a, b *slice) bool {
	return a.Name == b.Name && a.Number == b.Number || a.role != b.role && r.wholeName(a) == r.wholeName(b)
}
