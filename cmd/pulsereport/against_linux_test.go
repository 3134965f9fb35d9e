package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pulsereport/pulsereport/cmd/pulsereport/apptest"
	"github.com/pulsereport/pulsereport/cmd/pulsereport/internal/record"
)

// inProject runs a script with git in the working directory, and gives what it prints.
func inProject(t *testing.T, script string) string {
	t.Helper()
	apptest.Program(t, "git")
	const tools = `git() { command git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false "$@"; }
		commit() { git add . && git commit -qm "$1"; }
	`
	output, err := exec.CommandContext(t.Context(), "sh", "-ec", tools+script).CombinedOutput()
	if err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	return strings.TrimSpace(string(output))
}

// benchmarkProject is built by build.sh, and its bench.sh then prints the time that the file cost had.
const benchmarkProject = `git init -qb main
	printf 'built\nruns\n' >.gitignore; echo 100 >cost
	printf '#!/bin/sh\ncp cost built\n' >build.sh
	printf '#!/bin/sh\necho "BenchmarkSort-8 100 $(cat built) ns/op"\n' >bench.sh
	chmod +x build.sh bench.sh; commit first
`

func against(t *testing.T, flags string, command ...string) *apptest.Outcome {
	t.Helper()
	return recordInto(t, "runs", append([]string{"-sample", "0", "-format", "json"}, strings.Fields(flags)...), command)
}

func TestAgainstJudgesUncommittedEditsAndStartsAfresh(t *testing.T) {
	t.Chdir(t.TempDir())
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	commit := inProject(t, benchmarkProject+"echo 200 >cost; git rev-parse HEAD")
	against(t, "", "true").WantStatus(0)
	const flags = "-against main -build ./build.sh"
	against(t, flags+" -fail-on-regression", "./bench.sh").WantStatus(1, "clear after 5 runs")
	sides := (&apptest.Outcome{T: t, Dir: "runs/report"}).Summary().Revisions
	if sides[0].Label != "main" || *sides[0].Commit != commit || sides[1].Label != "working-tree" {
		t.Errorf("the sides are %s at %s, and %s", sides[0].Label, *sides[0].Commit, sides[1].Label)
	}
	against(t, flags, "./bench.sh").WantStatus(0)
	inProject(t, "echo 100 >cost")
	against(t, flags+" -fail-on-regression", "./bench.sh").WantStatus(0)
	if runs := record.ManifestsIn("runs/against", "*/run-*/"); len(runs) != 10 {
		t.Errorf("three calls have left the runs %q", runs)
	}
	// The runs that were there before are neither lost nor in the way.
	against(t, "", "true").WantStatus(0, "run-002")
	if left, _ := os.ReadDir(scratch); len(left) > 0 || inProject(t, "git status --porcelain; git worktree list | sed 1d") != "" {
		t.Errorf("%v is left, or the repository has changed", left)
	}
}

func TestAgainstNeverMeasuresTheWorkingTreeOnBothSides(t *testing.T) {
	python, root := apptest.Program(t, "python3"), t.TempDir()
	t.Chdir(root)
	inProject(t, `git init -qb main; printf '.venv\nruns\n__pycache__\n' >.gitignore; mkdir src tools
		echo 'COST = 100' >src/library.py
		echo 'import library; print("BenchmarkSort-8 100", library.COST, "ns/op")' >tools/bench.py
		commit first; echo 'COST = 2000' >src/library.py
		`+python+` -m venv --without-pip .venv; echo "$PWD/src" >"$(echo .venv/lib/*/site-packages)/editable.pth"`)
	const flags = "-against HEAD~0 -fail-on-regression"
	against(t, flags, ".venv/bin/python", "tools/bench.py").WantStatus(1, "gate fail-on-regression failed")
	script := "cd " + root + " && PYTHONPATH='" + root + "/src' " + python + " tools/bench.py"
	against(t, flags, "sh", "-c", script).WantStatus(1, "gate fail-on-regression failed")
	inProject(t, `printf '#!/bin/sh\n%s\n' "`+script+`" >bench.sh; chmod +x bench.sh; git add bench.sh; git commit -qm two`)
	against(t, flags, "./bench.sh").WantStatus(2, "./bench.sh names "+root, "src/library.py")
	// This is what `pip install .` leaves.
	inProject(t, `cd .venv/lib/*/site-packages; mkdir library-1.0.dist-info
		echo '{"url": "file://`+root+`", "dir_info": {}}' >library-1.0.dist-info/direct_url.json`)
	against(t, flags, ".venv/bin/python", "tools/bench.py").WantStatus(2, "library is installed as a copy")
	t.Chdir("tools")
	t.Setenv("PYTHONPATH", filepath.Join(root, "src"))
	against(t, flags, python, filepath.Join(root, "tools", "bench.py")).WantStatus(1, "gate fail-on-regression failed")
}

func TestAgainstRefusesPathsThatLeadToTheChanges(t *testing.T) {
	root := filepath.Join(t.TempDir(), "my project")
	if err := os.Mkdir(root, 0o777); err != nil {
		t.Fatal(err)
	}
	t.Chdir(root)
	inProject(t, benchmarkProject+`mkdir data; touch data/README; ln -s "$PWD/cost" link
		printf 'all:\n\tcp "%s/cost" built\n' "$PWD" >Makefile
		printf '#!/bin/sh\nsh ./inner.sh\n' >outer.sh; printf 'cd "%s"\n' "$PWD" >inner.sh
		printf '# Run this in %s\ncat "%s/data/train" && cp cost built\n' "$PWD" "$PWD" >data.sh
		commit absolute; echo 200 >cost; touch data/train`)
	for build, culprit := range map[string]string{
		"make": "Makefile names", "sh outer.sh": "./inner.sh names", "cp link built": "-build names link",
		"cp '" + root + "/cost' built": "-build names " + root,
	} {
		recordInto(t, "runs", []string{"-against", "main", "-build", build}, []string{"./bench.sh"}).
			WantStatus(2, culprit, "your changes to cost")
	}
	flags := []string{"-against", "main", "-build", "sh data.sh", "-sample", "0", "-format", "json", "-fail-on-regression"}
	recordInto(t, "runs", flags, []string{"./bench.sh"}).WantStatus(1, "gate fail-on-regression failed")
}

func TestAgainstImportsEachRevisionsOwnPackage(t *testing.T) {
	python := apptest.Program(t, "python3")
	t.Chdir(t.TempDir())
	inProject(t, `git init -qb main; mkdir app; echo 'COST = 100' >app/__init__.py
		echo 'import app; print("BenchmarkSort-8 100", app.COST, "ns/op")' >app/__main__.py
		commit first; echo 'COST = 200' >app/untracked.py; echo 'from .untracked import COST' >app/__init__.py`)
	against(t, "-against main -fail-on-regression", python, "-m", "app").WantStatus(1, "gate fail-on-regression failed")
}

func TestBisectLooksPastAnEditableInstall(t *testing.T) {
	python := apptest.Program(t, "python3")
	t.Chdir(t.TempDir())
	slower := inProject(t, `git init -qb main; echo .venv >.gitignore; mkdir src; echo 'COST = 100' >src/library.py
		echo 'import library; print("BenchmarkSort-8 100", library.COST, "ns/op")' >bench.py
		commit first; echo 'COST = 2000' >src/library.py; commit slower; git rev-parse HEAD
		`+python+` -m venv --without-pip .venv; echo "$PWD/src" >"$(echo .venv/lib/*/site-packages)/editable.pth"`)
	own, _ := filepath.Abs(".venv/bin/python")
	o := apptest.Invoke(t, "", "bisect", "-good", "HEAD~1", "-sample", "0", "-format", "json", "--", own, "bench.py")
	apptest.WantText(t, o.WantStatus(0).Stdout, "The first bad commit is "+slower)
}

func TestAgainstSaysWhatFailed(t *testing.T) {
	t.Chdir(t.TempDir())
	against(t, "-against main", "true").WantStatus(2, "needs a git repository")
	inProject(t, benchmarkProject+"cp bench.sh new.sh; touch data")
	against(t, "-against main", "true").WantStatus(0)
	against(t, "-against main -build false", "true").WantStatus(2, "main does not build")
	if _, err := os.Stat("runs/report/summary.json"); err == nil {
		t.Error("the earlier report would pass for that of the call that failed")
	}
	against(t, "-against nowhere", "true").WantStatus(2, `"nowhere" names no commit`)
	against(t, "-against main", "./new.sh").WantStatus(2, "main: cannot start", "only committed files")
	uncommitted, _ := filepath.Abs("new.sh")
	against(t, "-against main", uncommitted).WantStatus(0, "both revisions run the working tree's")
	against(t, "-against main", "cat", "data").WantStatus(1, "exit status 1", "only committed files")
	against(t, "-against main -budget ns/op=+5%", "false").WantStatus(2, "exit status 1")
	against(t, "-against main", "true", ":::", "true").WantStatus(2, "one command")
	inProject(t, "mkdir -p own/against; touch own/against/notes")
	recordInto(t, "own", []string{"-against", "main"}, []string{"true"}).WantStatus(2, "did not write")
}
