package html

import (
	"github.com/pulsereport/pulsereport/render/internal/page"
	"github.com/pulsereport/pulsereport/render/internal/view"
)

func tablesSection(r *view.Report) *page.Section {
	if !r.HasProfile() {
		return nil
	}
	statistics := &page.Card{
		ID: "statistics", Title: "Statistics", Wide: true, Controls: []page.Control{readingsControl(r)},
		Note: "Single readings of each metric, over all runs. CV is the standard deviation ÷ the mean; the geometric mean covers values above zero." +
			ifTornado(r, " Compilation shows with all executions."),
	}
	statistics.ShowEach(func(scope view.Scope, fold view.Fold) page.Content {
		return tableOr(r.StatisticsTable(r.Shown, scope, fold),
			"There are no single readings in this scope. Choose all executions, or build from the profiler's own log.").
			LargestBy("Count", "Mean")
	})
	records := &page.Card{
		ID: "records", Title: "Raw records", Wide: true, Note: "Values as the logs give them, unknown metrics included.",
		Controls: []page.Control{{Key: "record-level", Label: "Rows", Options: []page.Option{{Value: "graphs", Label: "Graphs"}, {Value: "tasks", Label: "Tasks"}}}},
	}
	for _, level := range records.Controls[0].Options {
		table := view.Records(r.Shown, level.Value == "tasks", page.MostRows)
		records.ShowWhen(page.When{"record-level": level.Value},
			tableOr(table, "The inputs hold no such records, only summaries. Build from the profiler's own log to see them.").
				LargestBy(map[string]string{"graphs": "Wall time", "tasks": "Kernel time"}[level.Value]))
	}
	return &page.Section{ID: "tables", Title: "Tables", Cards: []*page.Card{statistics, records}}
}

func inputsSection(r *view.Report) *page.Section {
	files := &page.Card{ID: "files", Title: "Files", Wide: true, Note: "What was recognised in each file and what was skipped, with line numbers."}
	section := &page.Section{ID: "inputs", Title: "Inputs", Cards: []*page.Card{files.Show(page.Tabulate(r.Inputs()))}}
	section.Cards = append(section.Cards, recordingCards(r)...)
	if len(r.Gates) > 0 {
		section.Cards = append(section.Cards, (&page.Card{ID: "gates", Title: "Gates", Wide: true}).Show(page.Brief(r.GatesTable())))
	}
	if len(r.Warnings) > 0 {
		warnings := &page.Card{ID: "warnings", Title: "Warnings", Wide: true, Note: "What limits trust in the figures."}
		section.Cards = append(section.Cards, warnings.Show(page.Tabulate(r.WarningsTable())))
	}
	return section
}

// tableOr shows a table, or the reason why it has no rows.
func tableOr(table *view.Table, reason string) page.Content {
	if len(table.Rows) == 0 {
		return page.Content{Empty: reason}
	}
	return page.Tabulate(table)
}
