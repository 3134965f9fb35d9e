package bisect

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/runner/git"
)

// A WorkingTree is the user's own checkout, and the directory in it where we were started.
type WorkingTree struct{ Root, Subdirectory string }

// Here finds the working tree. It must be called before [Detach].
func Here(ctx context.Context) (WorkingTree, error) {
	root, err := git.Run(ctx, "", "rev-parse", "--show-toplevel")
	return WorkingTree{root, git.Ask(ctx, "", "rev-parse", "--show-prefix")}, err
}

// A Redirection points a program away from the working tree, to the private checkout at Checkout. Otherwise both
// revisions would run the working tree's code, which hides every change. What only the working tree has, such as
// data, stays where it is.
type Redirection struct {
	WorkingTree
	Checkout string
}

// within gives an absolute path relative to the working tree, if it lies there.
func (w WorkingTree) within(path string) (inner string, inside bool) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil || !filepath.IsAbs(path) {
		return "", false
	}
	inner, err = filepath.Rel(w.Root, resolved)
	return inner, err == nil && filepath.IsLocal(inner)
}

func (r Redirection) path(path string) string {
	if inner, inside := r.within(path); inside && holdsSomething(filepath.Join(r.Checkout, inner)) {
		return filepath.Join(r.Checkout, inner)
	}
	return path
}

func (r Redirection) pathList(list string) string {
	entries := filepath.SplitList(list)
	for i := range entries {
		entries[i] = r.path(entries[i])
	}
	return strings.Join(entries, string(os.PathListSeparator))
}

// word redirects an argument: a path or a list of them, an assignment of one, or a script for `sh -c`.
func (r Redirection) word(word string) string {
	if name, value, assigns := strings.Cut(word, "="); assigns {
		word = name + "=" + r.pathList(value)
	} else {
		word = r.pathList(word)
	}
	return r.wordsOfScript().ReplaceAllStringFunc(word, r.path)
}

// wordsOfScript matches what may be a path. The working tree's own may hold any character.
func (w WorkingTree) wordsOfScript() *regexp.Regexp {
	const notInPath = `\s'"=:;,&|<>()` + "`"
	return regexp.MustCompile(regexp.QuoteMeta(w.Root) + `[^` + notInPath + `]*|[^` + notInPath + `]+`)
}

// Command gives the command to run in the checkout's copy of our working directory.
func (r Redirection) Command(command []string) (redirected []string) {
	for _, word := range command {
		redirected = append(redirected, r.word(word))
	}
	found, err := exec.LookPath(command[0])
	if err != nil {
		return redirected
	}
	found, _ = filepath.Abs(found) // an empty path is never redirected
	_, missing := os.Stat(filepath.Join(r.Checkout, r.Subdirectory, command[0]))
	onPath := command[0] == filepath.Base(command[0])
	switch {
	case inEnvironment(found):
		if missing != nil && !onPath {
			redirected[0] = found
		}
	case onPath && r.path(found) != found:
		redirected[0] = r.path(found)
	}
	return redirected
}

// inEnvironment reports whether a program belongs to a virtual or a conda environment, which is not committed and
// holds no code under test.
func inEnvironment(program string) bool {
	return slices.ContainsFunc([]string{"pyvenv.cfg", "conda-meta"}, func(mark string) bool {
		_, err := os.Stat(filepath.Join(program, "..", "..", mark))
		return err == nil
	})
}

// searchPaths are the variables through which a program finds its code.
var searchPaths = []string{"PATH", "PYTHONPATH", "CLASSPATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"}

// Environment gives the variables that must change for a program that runs in dir, as NAME=VALUE. It fails if the
// program would run the working tree's code whatever they are.
func (r Redirection) Environment(ctx context.Context, program, dir string) (env []string, err error) {
	if program != filepath.Base(program) && !filepath.IsAbs(program) {
		program = filepath.Join(dir, program)
	}
	python := pythonOf(ctx, program)
	for _, name := range slices.Sorted(maps.Keys(python.Copies)) {
		if origin := python.Copies[name]; r.path(origin) != origin {
			return nil, fmt.Errorf("the Python package %s is installed as a copy of the working tree, so every revision "+
				"would import the same code; install it with `pip install -e` instead", name)
		}
	}
	for _, name := range searchPaths {
		entries := filepath.SplitList(r.pathList(os.Getenv(name)))
		if name == "PYTHONPATH" {
			for _, path := range python.ImportPaths {
				if own := r.path(path); own != path && !slices.Contains(entries, own) {
					entries = append(entries, own)
				}
			}
		}
		if value := strings.Join(entries, string(os.PathListSeparator)); value != os.Getenv(name) {
			env = append(env, name+"="+value)
		}
	}
	return env, nil
}

// SharedProgram reports whether a redirected command still starts a file of the working tree.
func (r Redirection) SharedProgram(program string) bool {
	found, err := exec.LookPath(program)
	_, inside := r.within(found)
	return err == nil && inside && !inEnvironment(found)
}

// holdsSomething tells a file or a directory from the empty one that is committed in place of data.
func holdsSomething(path string) bool {
	entries, err := os.ReadDir(path)
	if err != nil {
		_, err = os.Stat(path)
		return err == nil
	}
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return !strings.HasPrefix(entry.Name(), ".") })
}
