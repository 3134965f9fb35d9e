package runner

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/runner/internal/rundir"
)

// What a workload's process tells the recorder when it fails.
const (
	// workloadRefusal is the status of a workload that cannot run here, and has measured nothing.
	workloadRefusal = 2
	// ownPrefix starts the messages of this executable.
	ownPrefix = "pulsereport: "
	// skipPrefix starts a refusal after which the other jobs go on.
	skipPrefix = "Skipped "
)

var fatalSignal = regexp.MustCompile(`^SIG(SEGV|BUS|ILL|FPE|ABRT|TRAP)\b|^Exception 0x`)

// workloadMessage gives why the workload failed, whole. Drivers print before it, so own says whether it is ours.
func (r *run) workloadMessage() (message string, own bool) {
	const hint = "a kernel that reads or writes outside its buffers is the usual cause"
	lines := r.printed(rundir.StderrName)
	if at := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, ownPrefix) }); at >= 0 {
		return strings.ReplaceAll("\n"+strings.Join(lines[at:], "\n"), "\n"+ownPrefix, "\n")[1:], true
	}
	if at := slices.IndexFunc(lines, fatalSignal.MatchString); at >= 0 {
		return "it crashed (" + lines[at] + "); " + hint, false
	}
	if r.exit.Signal != "" && r.exit.Signal != "killed" {
		return strings.TrimSpace(r.lastLines(rundir.StderrName) + "\n" + hint), false
	}
	return r.lastLines(rundir.StderrName), false
}

// workloadCause continues the reason for which a workload's run is incomplete, so that a report can give it.
func (r *run) workloadCause(reason string) string {
	if reason == "" || !r.job.Workload || r.interrupted {
		return ""
	}
	message, _ := r.workloadMessage()
	if first, _, _ := strings.Cut(message, "\n"); first != "" {
		return ": " + first
	}
	return ""
}

// refused removes a run that measured nothing. A job that is skipped fails only if no other is left.
func (r *run) refused(message string) error {
	skips := strings.HasPrefix(message, skipPrefix)
	if err := r.dir.Discard(); err != nil || !skips || len(r.skipped) == len(r.Jobs)-1 {
		return errors.Join(errors.New(strings.TrimPrefix(message, skipPrefix)), err)
	}
	r.skipped[r.job.Dir] = message
	r.Progress(Progress{Dir: r.job.Dir, Skipped: message})
	return nil
}

// noteSkipped lets the report say what a sweep lacks.
func (r *run) noteSkipped() {
	for _, job := range r.Jobs {
		if message, skipped := r.skipped[job.Dir]; skipped {
			r.dir.Note(message)
		}
	}
}
