// Command pulsereport says where the time of a GPU program went, what changed
// between revisions, and whether the change is real.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/pulsereport/pulsereport/render"
)

// Exit statuses.
const (
	statusOK = 0
	// statusFailed is a failed gate, or a recorded program that failed.
	statusFailed = 1
	// statusUnusable is bad usage, an unusable input, or a gate that cannot be evaluated.
	statusUnusable = 2
)

// A failure is an error of status 1: pulsereport did its work, and the answer is no.
type failure struct{ error }

func main() { os.Exit(execute(context.Background(), os.Args, os.Stdin, os.Stdout, os.Stderr)) }

func execute(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	err := newApp(stdin, stdout, stderr).RunContext(ctx, args)
	if err == nil {
		return statusOK
	}
	for line := range strings.SplitSeq(err.Error(), "\n") {
		say(stderr, "pulsereport: %s", line)
	}
	if errors.As(err, new(failure)) {
		return statusFailed
	}
	return statusUnusable
}

func newApp(stdin io.Reader, stdout, stderr io.Writer) *cli.App {
	app := &cli.App{
		Name:      "pulsereport",
		Usage:     "where the time of a GPU program went, what changed, and whether the change is real",
		UsageText: "pulsereport COMMAND [options]",
		Description: `Compare two profiles, and open report/report.html:

   pulsereport build -in a.json -in b.json

Record ten runs of a TornadoVM program, or compare two built-in workloads:

   pulsereport run -out runs/pr -repeat 10 -- tornado -m app/com.example.Main
   pulsereport run -out runs -repeat 10 -workload transformer -variant unfused -variant fused -report`,
		Version:   version(),
		Reader:    stdin,
		Writer:    stdout,
		ErrWriter: stderr,
		// Paths and patterns may contain commas.
		DisableSliceFlagSeparator: true,
		Commands: slices.Concat([]*cli.Command{buildCommand()}, recordingCommands(), []*cli.Command{bisectCommand()},
			deviceCommands(), []*cli.Command{versionCommand(), completionCommand()}),
		Action:       unknownCommand,
		OnUsageError: usageError,
		// execute alone turns errors into statuses.
		ExitErrHandler: func(*cli.Context, error) {},
	}
	for _, command := range app.Commands {
		command.OnUsageError, command.Before, command.HideHelpCommand = usageError, refuseRepeats, true
	}
	return app
}

// say writes one line of progress or warning. If that stream is gone there is nobody left to tell.
func say(w io.Writer, format string, args ...any) {
	_, _ = fmt.Fprintln(w, render.Printable(fmt.Sprintf(format, args...)))
}
