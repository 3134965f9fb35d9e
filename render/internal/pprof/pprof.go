// Package pprof writes the flame graphs as one profile for `go tool pprof`.
package pprof

import (
	"fmt"
	"io"
	"math"
	"slices"

	pprof "github.com/google/pprof/profile"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/flame"
	"github.com/pulsereport/pulsereport/render/internal/view"
)

// Write gives each flame graph a sample type, which -sample_index chooses: "device", "idle" and "samples" are
// the latest revision's, "device:LABEL" is any revision's, and "device-change" the latest less the baseline.
func Write(w io.Writer, r *view.Report) error {
	p := &writer{locations: map[[2]string]*pprof.Location{}}
	latest := r.Shown[len(r.Shown)-1]
	if c := r.Latest(); c != nil {
		latest = c.New
	}
	p.Comments = []string{
		fmt.Sprintf("Times are of %s of %s; samples are of its whole runs.", r.OneStep(), view.Printable(latest.Label)),
	}
	for at, subject := range flame.Subjects {
		graph := r.Profile(latest).Flames[at]()
		p.add(subject.Key, subject.Unit, graph)
		if len(r.Shown) == 1 {
			continue
		}
		for _, revision := range r.Shown {
			own := graph
			if revision != latest {
				own = r.Profile(revision).Flames[at]()
			}
			p.add(subject.Key+":"+view.Printable(revision.Label), subject.Unit, own)
			if c := r.Latest(); c != nil && revision == c.Base && len(own) > 0 && len(graph) > 0 {
				p.add(subject.Key+"-change", subject.Unit, r.Details(c).RawFlames[at]())
			}
		}
	}
	if len(p.SampleType) == 0 {
		p.SampleType = []*pprof.ValueType{{Type: "device", Unit: "nanoseconds"}}
		p.Comments = []string{"The inputs hold neither device times nor sampled stacks."}
	}
	p.DefaultSampleType = p.SampleType[0].Type
	for _, sample := range p.Sample {
		sample.Value = append(sample.Value, make([]int64, len(p.SampleType)-len(sample.Value))...)
	}
	return p.Write(w)
}

type writer struct {
	pprof.Profile
	locations map[[2]string]*pprof.Location
}

// add makes a sample type of a graph, unless that is empty.
func (p *writer) add(name string, unit model.Unit, graph flame.Graph) {
	if len(graph) == 0 {
		return
	}
	sampleType := &pprof.ValueType{Type: name, Unit: "count"}
	switch unit {
	case model.Nanoseconds:
		sampleType.Unit = "nanoseconds"
	case model.Bytes:
		sampleType.Unit = "bytes"
	}
	for i, frame := range graph {
		value := int64(math.Round(frame.Self - frame.Base))
		if value == 0 {
			continue
		}
		sample := &pprof.Sample{Value: append(slices.Repeat([]int64{0}, len(p.SampleType)), value)}
		for at := int32(i); at != model.None; at = graph[at].Parent {
			sample.Location = append(sample.Location, p.location(&graph[at]))
		}
		p.Sample = append(p.Sample, sample)
	}
	p.SampleType = append(p.SampleType, sampleType)
}

// location leaves the system name empty: pprof would strip a name that equals it of all in brackets.
func (p *writer) location(frame *flame.Frame) *pprof.Location {
	key := [2]string{frame.Kind, frame.Name}
	if p.locations[key] == nil {
		const longest = 4096
		id, name := uint64(len(p.Location)+1), view.Clip(frame.Name, longest)
		if frame.Kind == model.KernelEvent.String() {
			name = model.ShortName(frame.Name)
		}
		function := &pprof.Function{ID: id, Name: view.Printable(name)}
		p.locations[key] = &pprof.Location{ID: id, Line: []pprof.Line{{Function: function}}}
		p.Function, p.Location = append(p.Function, function), append(p.Location, p.locations[key])
	}
	return p.locations[key]
}
