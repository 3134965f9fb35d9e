package record

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pulsereport/pulsereport/cmd/pulsereport/internal/bisect"
	"github.com/pulsereport/pulsereport/cmd/pulsereport/internal/console"
	"github.com/pulsereport/pulsereport/cmd/pulsereport/internal/report"
	"github.com/pulsereport/pulsereport/cmd/pulsereport/internal/scratch"
	"github.com/pulsereport/pulsereport/runner"
	"github.com/urfave/cli/v2"
)

const (
	// againstDir is the subdirectory of -out that each call of -against empties, and againstMark the file that says so.
	againstDir, againstMark = "against", ".pulsereport-against"
	// buildsDir is hidden, so that `build -in` finds only the two sides.
	buildsDir        = ".builds"
	workingTreeLabel = "working-tree"
)

// recordAgainst records a commit in a private checkout and the working tree where it is, in turns.
func (s *sequence) recordAgainst(c *cli.Context) error {
	command, err := commandAgainst(c)
	if err != nil {
		return err
	}
	repository, err := bisect.Open(c.Context)
	if err != nil {
		return fmt.Errorf("-against needs a git repository: %w", err)
	}
	commit, err := repository.Resolve(c.Context, "against", c.String("against"))
	if err != nil {
		return err
	}
	labels, err := labelsAgainst(c, commit)
	if err != nil {
		return err
	}
	dir := filepath.Join(c.String("out"), againstDir)
	for _, label := range labels {
		job := runner.Job{Dir: filepath.Join(dir, label), Command: command}
		s.plan.Jobs, s.inputs = append(s.plan.Jobs, job), append(s.inputs, label+"="+job.Dir)
	}
	if err := s.planChecks(c); err != nil {
		return err
	}
	if err := s.startAfresh(dir); err != nil {
		return err
	}
	// If this call fails, the last one's report must not pass for its own.
	if err := report.RemoveOutputs(filepath.Join(c.String("out"), ReportDir)); err != nil {
		return err
	}
	return UntilInterrupted(c, s.display, func(ctx context.Context) error {
		err := s.buildAndRecord(ctx, repository, commit, c.String("build"))
		if ctx.Err() != nil && !errors.As(err, new(runner.RunFault)) {
			return console.Failure{Err: errors.New("interrupted")}
		}
		return err
	})
}

func (s *sequence) buildAndRecord(ctx context.Context, repository *bisect.Repository, commit, script string) error {
	here, err := bisect.Here(ctx)
	if err != nil {
		return err
	}
	restore, err := bisect.Detach(ctx)
	defer restore()
	if err != nil {
		return err
	}
	tree, err := scratch.New()
	if err != nil {
		return err
	}
	defer tree.Remove()
	root := filepath.Join(tree.Path, "tree")
	if err := repository.CheckOut(ctx, commit, root); err != nil {
		return err
	}
	base := &s.plan.Jobs[0]
	base.WorkDir = filepath.Join(root, here.Subdirectory)
	if _, err := os.Stat(base.WorkDir); err != nil {
		return fmt.Errorf("the directory %[2]s does not exist in %[1]s; start pulsereport in a directory that does",
			filepath.Base(base.Dir), here.Subdirectory)
	}
	redirection := bisect.Redirection{WorkingTree: here, Checkout: root}
	if err := redirection.CheckScripts(ctx, commit, script, base.Command); err != nil {
		return err
	}
	for _, job := range s.plan.Jobs {
		if script == "" {
			break
		}
		label := filepath.Base(job.Dir)
		s.display.Say("Building %s", label)
		job.Dir = filepath.Join(filepath.Dir(job.Dir), buildsDir, label)
		if failure, err := bisect.Build(ctx, script, job); err != nil {
			return err
		} else if failure != "" {
			return fmt.Errorf("%s %s", label, failure)
		}
	}
	base.Command = redirection.Command(base.Command)
	if base.Env, err = redirection.Environment(ctx, base.Command[0], base.WorkDir); err != nil {
		return err
	}
	if redirection.SharedProgram(base.Command[0]) {
		s.display.Say("warning: %s has no %s, so both revisions run the working tree's; if that file is built from "+
			"the code under test, build it for both with -build", filepath.Base(base.Dir), base.Command[0])
	}
	for _, job := range s.plan.Jobs {
		if err := (runner.Plan{Jobs: []runner.Job{job}}).Check(); err != nil {
			return fmt.Errorf("%s: %w\n%s", filepath.Base(job.Dir), err, uncommittedHint)
		}
	}
	if err = s.record(ctx); ctx.Err() == nil && err != nil && strings.HasPrefix(err.Error(), base.Dir) {
		return fmt.Errorf("%w\n%s", err, uncommittedHint)
	}
	return err
}

const uncommittedHint = "the commit runs in a temporary checkout, which has only committed files; create any others " +
	"with -build, or refer to them by their absolute path"

func commandAgainst(c *cli.Context) ([]string, error) {
	switch {
	case c.String("out") == "":
		return nil, errors.New("-out needs the name of a directory")
	case c.IsSet("workload"):
		return nil, errors.New("-against needs a command after --, and cannot be used with -workload")
	}
	if err := checkWorkloadFlags(c); err != nil {
		return nil, err
	}
	commands, err := SplitCommands(c)
	if err != nil {
		return nil, err
	}
	if len(commands) > 1 {
		return nil, fmt.Errorf("-against runs one command on both revisions, so it cannot be used with %s",
			CommandSeparator)
	}
	return commands[0], nil
}

var plainRef = regexp.MustCompile(`^[\pL\pN][\pL\pN._/-]*$`)

// hashLength is that of a whole commit hash.
const hashLength = 40

// labelsAgainst names the commit as the user did, unless that is a whole hash or an expression such as HEAD~2.
func labelsAgainst(c *cli.Context, commit string) ([]string, error) {
	if c.IsSet("label") {
		if len(c.StringSlice("label")) != 2 {
			return nil, errors.New("with -against, give -label twice: for the commit, and then for the working tree")
		}
		return c.StringSlice("label"), checkLabels(c.StringSlice("label"))
	}
	labels := []string{strings.ReplaceAll(c.String("against"), "/", "-"), workingTreeLabel}
	if ref := c.String("against"); !plainRef.MatchString(ref) || len([]rune(ref)) >= hashLength || checkLabels(labels) != nil {
		labels[0] = bisect.Short(commit)
	}
	return labels, nil
}

// startAfresh locks a directory and empties it, unless another program has filled it.
func (s *sequence) startAfresh(dir string) (err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return report.CannotWrite(dir, err)
	}
	if s.unlock, err = scratch.TryLock(dir); errors.Is(err, scratch.ErrHeld) {
		return fmt.Errorf("%s: %w", dir, err)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	_, unmarked := os.Stat(filepath.Join(dir, againstMark))
	for _, entry := range entries {
		// The lock is a file on Windows.
		if strings.HasPrefix(entry.Name(), ".pulsereport") {
			continue
		}
		if unmarked != nil {
			return fmt.Errorf("%s holds files that -against did not write; choose another -out", dir)
		}
		if err := os.RemoveAll(filepath.Join(dir, entry.Name())); err != nil {
			return err
		}
	}
	return report.CannotWrite(dir, os.WriteFile(filepath.Join(dir, againstMark), nil, 0o666))
}
