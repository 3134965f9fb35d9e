package html

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/counters"
	"github.com/pulsereport/pulsereport/render/internal/page"
	"github.com/pulsereport/pulsereport/render/internal/view"
)

func countersSection(r *view.Report) *page.Section {
	if !r.HasCounters() {
		return nil
	}
	var cards []*page.Card
	if c := r.Latest(); c != nil {
		changes, others := view.CounterChanges(c)
		content := tableOr(changes, others)
		if len(changes.Rows) > 0 {
			content = page.Brief(changes)
			content.Note = others
		}
		cards = append(cards, (&page.Card{
			ID: "counter-changes", Title: "Why a launch changed", Wide: true,
			Note: "From " + c.Base.Label + " to " + c.New.Label +
				": the time of one launch, and the few counters that moved with it.",
		}).Show(content))
	}
	limits := &page.Card{ID: "limits", Title: "What limits each kernel", Wide: true, Note: view.LimitsNote}
	cards = append(append(cards, limits.Show(page.Tabulate(view.Limits(r.Shown)))), rooflineCards(r)...)
	if advice := view.KernelAdvice(r.Shown, 1); len(advice.Rows) > 0 {
		cards = append(cards, (&page.Card{
			ID: "kernel-advice", Title: "Nsight Compute's advice", Wide: true,
			Note: "Its rule that would save most, in its own words. A kernel's name opens more, and the workbook has all.",
		}).Show(page.Tabulate(advice)))
	}
	all := view.AllCounters(r.Shown, page.MostRows)
	omitted := view.TakeOmitted(all, "last")
	content := page.Tabulate(all)
	if omitted != "" {
		content.Note = omitted + " summary.json has them all."
	}
	cards = append(cards, (&page.Card{ID: "all-counters", Title: "All counters", Wide: true}).Show(content))
	return &page.Section{ID: "counters", Title: "Counters", Cards: cards}
}

// counterSubjects adds its key counters and the profiler's advice to each task that has them.
func counterSubjects(r *view.Report, all *page.Subjects) {
	var ids []string
	kernels := map[string][]*counters.Kernel{}
	for i, revision := range r.Shown {
		for _, k := range counters.Kernels(revision) {
			id := k.Task.ID()
			if kernels[id] == nil {
				ids, kernels[id] = append(ids, id), make([]*counters.Kernel, len(r.Shown))
			}
			kernels[id][i] = k
		}
	}
	for _, id := range ids {
		if subject := all.Find("task", id); subject != nil {
			addCounters(r, subject, kernels[id])
		}
	}
}

// addCounters takes the task's kernel in each shown revision, or nil.
func addCounters(r *view.Report, subject *page.Subject, kernels []*counters.Kernel) {
	t := newSideBySide(r, "One launch")
	for counter, measure := range model.KeyCounters() {
		t.add(measure.Title, measure.Unit, func(i int) float64 {
			if kernels[i] == nil {
				return model.Missing()
			}
			return kernels[i].Values[counter]
		})
	}
	present := slices.DeleteFunc(slices.Clone(kernels), func(k *counters.Kernel) bool { return k == nil })
	latest, content := present[len(present)-1], page.Brief(&t.Table)
	if latest.Limit != "" {
		content.Lead = fmt.Sprintf("Its limit is %s, at %s of the peak.", view.LimitText(latest.Limit),
			model.Share.Format(latest.PeakShare))
	}
	subject.Add("Counters", content)
	const mostAdvice = 3
	for _, advice := range latest.Advice[:min(len(latest.Advice), mostAdvice)] {
		subject.Add(strings.TrimSpace("Nsight's advice "+advice.Rule), page.Content{Lead: advice.Text})
	}
}
