package main

import (
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/schollz/progressbar/v3"
	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/render"
	"github.com/pulsereport/pulsereport/runner"
)

// A runDisplay prints a line for each run that has ended, and on a terminal a bar for the rest.
type runDisplay struct {
	stdout, stderr    io.Writer
	bar               *progressbar.ProgressBar
	ended, runs, jobs int
	// noted holds the notes that were shown, since every run has the same ones.
	noted []string
	// skipped has the directories of the jobs that get no runs.
	skipped []string
}

func newRunDisplay(c *cli.Context, runs int) *runDisplay {
	d := &runDisplay{stdout: c.App.Writer, stderr: c.App.ErrWriter, runs: runs}
	if file, isFile := d.stderr.(*os.File); isFile && term.IsTerminal(int(file.Fd())) {
		options := []progressbar.Option{progressbar.OptionSetWriter(file), progressbar.OptionSetWidth(20), progressbar.OptionShowDescriptionAtLineEnd()}
		if runs == 1 {
			// How long a single run will take is unknown, so it gets a spinner.
			runs, options = -1, append(options, progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionSetElapsedTime(false))
		}
		d.bar = progressbar.NewOptions(runs, options...)
	}
	return d
}

func (d *runDisplay) show(p runner.Progress) {
	if p.Skipped != "" {
		d.clear()
		say(d.stderr, "%s", p.Skipped)
		d.runs -= d.runs / max(1, d.jobs)
		d.jobs, d.noted, d.skipped = d.jobs-1, append(d.noted, p.Skipped), append(d.skipped, p.Dir)
		return
	}
	state := fmt.Sprintf("%s: %s", p.Dir, model.Nanoseconds.Format(float64(p.Elapsed)))
	if p.Records > 0 {
		state += ", records: " + model.Count.Format(float64(p.Records))
	}
	if !p.Ended {
		if d.bar != nil {
			_ = d.bar.Set(d.ended) // a terminal that is gone needs no bar
			d.bar.Describe(render.Printable(state))
		}
		return
	}
	d.clear()
	d.ended++
	for _, note := range p.Notes {
		if !slices.Contains(d.noted, note) {
			d.noted = append(d.noted, note)
			say(d.stderr, "note: %s", note)
		}
	}
	if printed, err := os.Open(p.Stdout); err == nil {
		_, _ = io.Copy(d.stdout, printed) // the file is kept, whatever becomes of the copy
		_ = printed.Close()
	}
	say(d.stderr, "[%d/%d] Recorded %s", d.ended, d.runs, state)
}

func (d *runDisplay) clear() {
	if d.bar != nil {
		_ = d.bar.Clear()
	}
}
