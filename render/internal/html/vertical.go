package html

import (
	"math"
	"slices"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/render/internal/page"
	"github.com/pulsereport/pulsereport/render/internal/view"
)

const (
	noSignals = "These inputs have no signals of the machine. “pulsereport run -- COMMAND” records them, " +
		"to show whether slow steps coincide with GC pauses, page faults or a throttled GPU."
	onlyTotals = "These signals are totals or single readings, with no timestamps. " +
		"“perf stat -I 10” and “pulsereport run -- COMMAND” record them over time."
	noTimestamps = "The profile has no timestamps, so its steps cannot be set against the signals, which stand on their own clock. “pulsereport run -- COMMAND” records them."
)

func verticalSection(r *view.Report) *page.Section {
	section := &page.Section{ID: "layers", Title: "System signals"}
	absent := &page.Card{ID: "timeline", Title: "Signals over time", Wide: true}
	if !r.HasSignals() {
		if !r.OnlyBenchmarks() {
			section.Cards = []*page.Card{absent.Show(page.Content{Empty: noSignals})}
		}
		return section
	}
	timeline, untimed := timelineCard(r), untimedCard(r)
	if timeline == nil && untimed == nil {
		timeline = absent.Show(page.Content{Empty: onlyTotals})
	}
	section.Cards = slices.DeleteFunc([]*page.Card{
		timeline, untimed, anomaliesCard(r), leadsCard(r),
		signalTableCard(r, "signal-changes", "Signals against the baseline", r.SignalChanges(r.Shown),
			"Medians over the runs, not tested. Amounts are taken a step where the steps have timestamps."),
		signalTableCard(r, "signals", "Signals", r.SignalTable(r.Shown),
			"Mean and maximum are of single samples. “In a step” is the mean amount, or the mean reading, within a steady step."),
		hotMethodsCard(r), joinedCard(r), clocksCard(r),
	}, func(card *page.Card) bool { return card == nil })
	return section
}

// patternsSection stands with the steps where there are no signals to set their patterns against.
func patternsSection(r *view.Report) *page.Section {
	if r.HasSignals() {
		return nil
	}
	return &page.Section{ID: "patterns", Title: "Patterns", Cards: []*page.Card{anomaliesCard(r), leadsCard(r)}}
}

// trimmed drops the columns that would say nothing.
func trimmed(r *view.Report, table *view.Table) *view.Table {
	if len(r.Shown) == 1 {
		table.Without(view.RevisionName().Title)
	}
	for _, column := range slices.Clone(table.Columns) {
		at := table.Column(column.Title)
		if column.Unit != view.UnitName && !slices.ContainsFunc(table.Rows, func(row []any) bool { return row[at] != nil && row[at] != "" }) {
			table.Without(column.Title)
		}
	}
	return table
}

// listed gives a table tools only if it is long enough to need them.
func listed(table *view.Table) page.Content {
	const short = 10
	if len(table.Rows) <= short {
		return page.Brief(table)
	}
	return page.Tabulate(table)
}

func signalTableCard(r *view.Report, id, title string, table *view.Table, note string) *page.Card {
	if len(table.Rows) == 0 {
		return nil
	}
	return (&page.Card{ID: id, Title: title, Note: note, Wide: true}).Show(listed(trimmed(r, table)))
}

// clocksCard is left out where no file had to be joined, or moved by a millisecond.
func clocksCard(r *view.Report) *page.Card {
	table := r.Clocks()
	moved, note := table.Column("Moved by"), table.Column("Note")
	if !slices.ContainsFunc(table.Rows, func(row []any) bool {
		ns, _ := row[moved].(float64)
		return math.Abs(ns) >= 1e6 || row[note] != ""
	}) {
		return nil
	}
	return signalTableCard(r, "clocks", "Clocks", table, "How each file came onto its run's clock. -offset FILE=DURATION moves one.")
}

func hotMethodsCard(r *view.Report) *page.Card {
	const drawn = 15
	shares, hottest := map[[2]any]float64{}, r.HotMethods().Rows
	if len(hottest) == 0 {
		return nil
	}
	slices.SortStableFunc(hottest, func(a, b []any) int { return int(1e9 * (b[3].(float64) - a[3].(float64))) })
	var rows []page.Row
	for _, method := range hottest {
		shares[[2]any{method[0], method[1]}] = method[3].(float64)
		if row := (page.Row{Label: method[1].(string)}); len(rows) < drawn && !slices.Contains(rows, row) {
			rows = append(rows, row)
		}
	}
	series := byRevision(r, len(rows), func(revision, row int) float64 {
		if len(r.Vertical.Of(r.Shown[revision]).HotMethods) == 0 {
			return model.Missing()
		}
		return shares[[2]any{r.Shown[revision].Label, rows[row].Label}]
	})
	card := &page.Card{ID: "hot-methods", Title: "Hot methods", Wide: true, Note: "The share of the flight recording's samples with the method on top of the stack. The workbook lists them all."}
	return card.Show(page.Draw(page.Bars(model.Share, rows, series)))
}

// A menuEntry is one of the contents that a card's menu chooses from.
type menuEntry struct {
	label   string
	content page.Content
	// revision is the label of the one that the entry is about.
	revision string
}

// withMenu gives the card its contents, with a menu if there are several. It is nil if there are none.
func withMenu(card *page.Card, label string, entries []menuEntry) *page.Card {
	switch len(entries) {
	case 0:
		return nil
	case 1:
		return card.Show(entries[0].content)
	}
	control := page.Control{Key: card.ID + "-choice", Label: label}
	for i, entry := range entries {
		value := model.Ordinal.Format(float64(i))
		control.Options = append(control.Options, page.Option{Value: value, Label: entry.label, Revision: entry.revision})
		card.ShowWhen(page.When{control.Key: value}, entry.content)
	}
	card.Controls = append(card.Controls, control)
	return card
}
