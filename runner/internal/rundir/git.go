package rundir

import (
	"context"
	"os/exec"
	"strings"
	"time"

	"github.com/pulsereport/pulsereport/model/store"
)

// Checkout gives a manifest with the commit of a directory, where there is one. The working directory is "".
func Checkout(ctx context.Context, dir string) (manifest store.Manifest) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	git := func(args ...string) string {
		output, err := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks", "-C", dir}, args...)...).Output()
		if err != nil {
			return ""
		}
		return strings.TrimSpace(string(output))
	}
	if commit := git("rev-parse", "--verify", "HEAD"); commit != "" {
		manifest.GitCommit, manifest.GitModified = &commit, git("status", "--porcelain", "--untracked-files=no") != ""
	}
	return manifest
}
