package bisect

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A Repository is the user's. It is only ever read.
type Repository struct {
	// dir holds the objects and references of all its work trees.
	dir string
	// origin has the settings of that remote, as keys and values in turn.
	origin []string
}

func git(ctx context.Context, args ...string) (string, error) {
	var complaint bytes.Buffer
	command := exec.CommandContext(ctx, "git", args...)
	command.Stderr = &complaint
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("git: %s",
			cmp.Or(strings.TrimPrefix(strings.TrimSpace(complaint.String()), "fatal: "), err.Error()))
	}
	return strings.TrimSuffix(string(output), "\n"), nil
}

// Open finds the repository of the working directory.
func Open(ctx context.Context) (*Repository, error) {
	dir, err := git(ctx, "rev-parse", "--git-common-dir")
	if err != nil {
		return nil, err
	}
	r := &Repository{}
	for _, key := range []string{"remote.origin.url", "remote.origin.promisor", "remote.origin.partialclonefilter"} {
		if value, err := git(ctx, "config", "--get", key); err == nil {
			r.origin = append(r.origin, key, value)
		}
	}
	r.dir, err = filepath.Abs(dir)
	return r, err
}

// Between gives the history from one revision, as git names them, to another.
func (r *Repository) Between(ctx context.Context, good, bad string) (*History, error) {
	var hashes [2]string
	for i, end := range [...]struct{ flag, name string }{{"good", good}, {"bad", bad}} {
		hash, err := git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", end.name)
		if err == nil {
			hashes[i], err = git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", hash+"^{commit}")
		}
		if err != nil || strings.HasPrefix(hashes[i], "^") {
			return nil, fmt.Errorf("-%s: %q names no commit of this repository; a shallow clone may lack it", end.flag,
				end.name)
		}
	}
	listing, err := git(ctx, "rev-list", "--topo-order", "--reverse", "--format=%P%x00%s", hashes[1], "^"+hashes[0], "--")
	if err != nil {
		return nil, err
	}
	// Each commit has a line with its hash, and one as the format says.
	history, lines := &History{Good: hashes[0]}, strings.Split(listing, "\n")
	for i := 0; i+1 < len(lines); i += 2 {
		parents, subject, _ := strings.Cut(lines[i+1], "\x00")
		history.Commits = append(history.Commits, Commit{
			strings.TrimPrefix(lines[i], "commit "), subject, strings.Fields(parents),
		})
	}
	if len(history.Commits) == 0 {
		return nil, fmt.Errorf("-bad %s has no commit that -good %s lacks; the good end is the older one", bad, good)
	}
	return history, nil
}

// Detach clears the variables by which git, in a hook for one, is bound to the user's repository and index.
// Otherwise a checkout or a build in another directory would act on those.
func Detach(ctx context.Context) (restore func(), err error) {
	names, err := git(ctx, "rev-parse", "--local-env-vars")
	cleared := map[string]string{}
	for name := range strings.FieldsSeq(names) {
		if value, isSet := os.LookupEnv(name); isSet && !strings.HasPrefix(name, "GIT_CONFIG_") {
			cleared[name], err = value, errors.Join(err, os.Unsetenv(name))
		}
	}
	return func() {
		for name, value := range cleared {
			_ = os.Setenv(name, value) // it had this value before
		}
	}, err
}

// checkOut makes a work tree in a clone that borrows the repository's objects. Unlike one of `git worktree`,
// it is registered nowhere, so not even a kill leaves a trace in the repository.
func (r *Repository) checkOut(ctx context.Context, commit, dir string) error {
	if _, err := git(ctx, "clone", "--quiet", "--shared", "--no-checkout", "--origin", "origin", "--", r.dir,
		dir); err != nil {
		return err
	}
	// The clone of a shallow repository borrows nothing by itself, and has only the branches.
	alternates := filepath.Join(dir, ".git", "objects", "info", "alternates")
	if err := os.WriteFile(alternates, []byte(filepath.ToSlash(filepath.Join(r.dir, "objects"))+"\n"), 0o666); err != nil {
		return err
	}
	// Submodules, large files and what a partial clone lacks come from where the user's do.
	for i := 0; i < len(r.origin); i += 2 {
		if _, err := git(ctx, "-C", dir, "config", "--", r.origin[i], r.origin[i+1]); err != nil {
			return err
		}
	}
	_, err := git(ctx, "-C", dir, "-c", "core.hooksPath="+os.DevNull, "checkout", "--quiet", "--force", "--detach",
		commit, "--")
	return err
}
