// Package git asks git about repositories. It changes none of the user's.
package git

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// Run gives what git prints when it is started in a directory, which is ours if that is empty.
func Run(ctx context.Context, dir string, args ...string) (string, error) {
	return Feed(ctx, dir, "", args...)
}

// Feed is like [Run], with text on git's standard input.
func Feed(ctx context.Context, dir, input string, args ...string) (string, error) {
	var complaint bytes.Buffer
	command := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks", "-C", dir}, args...)...)
	command.Stdin, command.Stderr = strings.NewReader(input), &complaint
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("git: %s",
			cmp.Or(strings.TrimPrefix(strings.TrimSpace(complaint.String()), "fatal: "), err.Error()))
	}
	return strings.TrimSuffix(string(output), "\n"), nil
}

// Ask is for questions that may have no answer, as outside a repository: it then gives nothing.
func Ask(ctx context.Context, dir string, args ...string) string {
	const patience = 10 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	output, _ := Run(ctx, dir, args...)
	return output
}

// Names splits a list of files that git has printed with -z.
func Names(listing string) []string {
	return strings.FieldsFunc(listing, func(r rune) bool { return r == 0 })
}

// A History tells the order of the commits of the repository in Dir, or in the working directory.
type History struct{ Dir string }

// Resolve gives the commit that each name stands for, or nil unless all stand for one.
func (h History) Resolve(names []string) []string {
	if slices.ContainsFunc(names, func(name string) bool { return name == "" || strings.ContainsAny(name, "\n:@") }) {
		return nil
	}
	listing, err := Feed(context.Background(), h.Dir, strings.Join(names, "^{commit}\n")+"^{commit}\n",
		"cat-file", "--batch-check=%(objectname)")
	commits := strings.Split(listing, "\n")
	// For a name that it does not know, git prints that and why.
	if err != nil || strings.Contains(listing, " ") || len(commits) != len(names) {
		return nil
	}
	return commits
}

// Sorted gives the commits with each after its ancestors, and says of each whether the one before is among those.
func (h History) Sorted(commits []string) (sorted []string, follows []bool) {
	ctx := context.Background()
	listing, _ := Feed(ctx, h.Dir, strings.Join(commits, "\n")+"\n", "rev-list", "--date-order", "--reverse", "--stdin")
	wanted := map[string]bool{}
	for _, commit := range commits {
		wanted[commit] = true
	}
	for commit := range strings.FieldsSeq(listing) {
		if !wanted[commit] {
			continue
		}
		descends := true
		if len(sorted) > 0 {
			_, err := Run(ctx, h.Dir, "merge-base", "--is-ancestor", sorted[len(sorted)-1], commit)
			descends = err == nil
		}
		sorted, follows = append(sorted, commit), append(follows, descends)
	}
	return sorted, follows
}
