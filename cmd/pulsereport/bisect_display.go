package main

import (
	"fmt"
	"io"
	"math/bits"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/pulsereport/pulsereport/cmd/pulsereport/internal/bisect"
	"github.com/pulsereport/pulsereport/runner"
)

// A huntDisplay prints a line for each build, series of runs and trial, and on a terminal a bar for the runs.
type huntDisplay struct {
	c        *cli.Context
	subjects map[string]string
	runs     *runDisplay
	// shown counts the findings that have been printed.
	shown int
}

func newHuntDisplay(c *cli.Context, history *bisect.History) *huntDisplay {
	d := &huntDisplay{c: c, subjects: map[string]string{}, runs: newRunDisplay(c, 1)}
	for _, commit := range history.Commits {
		d.subjects[commit.Hash] = commit.Subject
	}
	d.say("Searching %s after %s, up to %s", commitsLeft(len(history.Commits)), bisect.Short(history.Good),
		bisect.Short(history.Bad()))
	return d
}

func commitsLeft(count int) string {
	if count == 1 {
		return "1 commit"
	}
	return fmt.Sprintf("%d commits", count)
}

func (d *huntDisplay) say(format string, args ...any) {
	d.runs.clear()
	say(d.c.App.ErrWriter, format, args...)
}

func (d *huntDisplay) building(commit string) {
	d.say("  building %s", strings.TrimSpace(bisect.Short(commit)+" "+d.subjects[commit]))
}

func (d *huntDisplay) measuring(trial bisect.Trial, made, wanted int) {
	d.say("  runs %d to %d of %s and %s, in turn", made+1, wanted, bisect.Short(trial.Base), bisect.Short(trial.Candidate))
	noted := d.runs.noted
	*d.runs = *newRunDisplay(d.c, 2*(wanted-made))
	d.runs.noted = noted
}

// running moves the bar. A line for each run would bury the hunt's own.
func (d *huntDisplay) running(p runner.Progress) {
	if !p.Ended {
		d.runs.show(p)
		return
	}
	d.runs.ended++
	for _, note := range p.Notes {
		if !slices.Contains(d.runs.noted, note) {
			d.runs.noted = append(d.runs.noted, note)
			d.say("note: %s", note)
		}
	}
}

func (d *huntDisplay) found(result *bisect.Result) {
	for _, f := range result.Findings[d.shown:] {
		d.shown++
		verdict := string(f.Outcome)
		switch {
		case f.Purpose == bisect.Search:
		case f.Outcome == bisect.Skipped:
			verdict = "not compared with " + bisect.Short(f.Base)
		case f.Outcome == bisect.Bad:
			verdict = "worse than " + bisect.Short(f.Base)
		default:
			verdict = "not worse than " + bisect.Short(f.Base)
		}
		cause, _, _ := strings.Cut(f.Evidence, "\n")
		d.say("%s is %s: %s", bisect.Short(f.Candidate), verdict, cause)
	}
	if left := len(result.Candidates); left > 1 && result.Doubt == "" {
		d.say("%s left; trials to go: about %d", commitsLeft(left), bits.Len(uint(left-1))+1)
	}
}

func showAnswer(w io.Writer, result *bisect.Result) {
	if len(result.Candidates) > 0 {
		say(w, "")
	}
	if commit := result.FirstBad; commit != nil {
		against := "its parent"
		if !slices.Contains(commit.Parents, result.Shown.Base) {
			against = "the good end, since its parent cannot be measured"
		}
		say(w, "The first bad commit is %s", commit.Hash)
		say(w, "  %s", commit.Subject)
		say(w, "  Against %s: %s, over %d runs a side", against, result.Shown.Evidence, result.Shown.Runs)
		return
	}
	const listed = 30
	for i, commit := range result.Candidates {
		if i == listed {
			say(w, "%d more candidates are in %s", len(result.Candidates)-listed, bisect.JournalName)
			break
		}
		say(w, "Candidate %s %s", commit.Hash, commit.Subject)
	}
}
