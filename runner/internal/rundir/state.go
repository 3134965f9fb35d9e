package rundir

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/runner/git"
)

// A Program is the files that tell what a command runs, beyond its commit: those that it names, the code beside those
// scripts and in the directories that it names, and the work tree's uncommitted changes.
type Program struct {
	dir   string
	words []string
	// private is set if dir is a fresh checkout, whose files are its commit's or were built from that.
	private bool
	// uncommitted has the path of each such file, by its name in the work tree.
	uncommitted map[string]string
	seen        map[string]stamp
}

// A stamp is a file as it was last looked at.
type stamp struct {
	size    int64
	changed time.Time
	digest  string
}

// code matches the files that are taken for part of a program where nothing else says so.
var code = regexp.MustCompile(`(?i)\.(?:py|pyx|java|kt|scala|class|jar|c|cc|cpp|cxx|h|hpp|cu|cuh|hip|cl|ptx|so|dll|dylib|` +
	`go|rs|jl|js|mjs|ts|rb|sh|bash|vm|f90|ya?ml|toml|ini|cfg|conf|gin|properties)$`)

// ProgramOf takes a command that starts in workDir, and the work tree of its commit, if any.
func ProgramOf(ctx context.Context, workDir, tree string, command []string) *Program {
	p := &Program{
		dir: cmp.Or(workDir, "."), words: wordsOf(command), private: workDir != "",
		uncommitted: map[string]string{}, seen: map[string]stamp{},
	}
	if tree == "" || p.private {
		return p
	}
	names := func(args ...string) []string { return git.Names(git.Ask(ctx, tree, args...)) }
	untracked := slices.DeleteFunc(names("ls-files", "-z", "--others", "--exclude-standard"), func(name string) bool {
		return !code.MatchString(name) || inRun.MatchString(name)
	})
	for _, name := range append(names("diff", "-z", "--name-only", "HEAD", "--"), untracked[:min(len(untracked), mostFiles)]...) {
		if !inRun.MatchString(name) {
			p.uncommitted["tree\x00"+name] = filepath.Join(tree, name)
		}
	}
	return p
}

// inRun matches what lies in a run directory.
var inRun = regexp.MustCompile(`(?:^|[/\\])run-\d{3,}[/\\]`)

// mostFiles bounds the search for code, beside a data set or an installed library.
const mostFiles = 5000

// withNeighbours adds to the command's words the modules that a Python script can import from its own directory.
func (p *Program) withNeighbours() []string {
	words := slices.Clone(p.words)
	for at, word := range p.words {
		dir := filepath.Dir(word)
		if at > 0 && p.words[at-1] == "-m" {
			dir, _, _ = strings.Cut(word, ".")
			words, dir = append(words, dir), "."
		} else if filepath.Ext(word) != ".py" {
			continue
		}
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(p.dir, dir)
		}
		entries, _ := os.ReadDir(dir) // what cannot be read is no part of the program
		for _, entry := range entries {
			path, _ := filepath.Abs(filepath.Join(dir, entry.Name()))
			isPackage := entry.IsDir() && stampOf(filepath.Join(path, "__init__.py")).size >= 0
			if (isPackage || filepath.Ext(path) == ".py") && !p.private {
				words = append(words, path)
			}
		}
	}
	return words
}

// files gives the path of each file, by a name that stays the same from run to run.
func (p *Program) files() map[string]string {
	files := maps.Clone(p.uncommitted)
	for at, word := range p.withNeighbours() {
		path := word
		if found, err := exec.LookPath(word); at == 0 && word == filepath.Base(word) && err == nil {
			path = found
		} else if !filepath.IsAbs(word) {
			if path = filepath.Join(p.dir, word); p.private || word == "" {
				continue
			}
		}
		visited := 0
		// A path that cannot be read is no part of the program.
		_ = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
			switch visited++; {
			case name == "." && err != nil:
				if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
					files[word] = path
				}
			case visited > mostFiles || err != nil || filepath.Dir(path) == path && filepath.IsAbs(path):
				return fs.SkipAll
			case entry.IsDir() && name != "." && (entry.Name()[0] == '.' || inRun.MatchString(name+"/")):
				return fs.SkipDir
			case entry.Type().IsRegular() && code.MatchString(name):
				files[word+"\x00"+name] = filepath.Join(path, name)
			}
			return nil
		})
	}
	return files
}

// State looks at the files as they are before a run.
func (p *Program) State() model.ProgramState {
	state, now := model.ProgramState{}, map[string]stamp{}
	for name, path := range p.files() {
		now[name] = stampOf(path)
		if before := p.seen[name]; before.digest != "" && before.same(now[name]) {
			now[name] = before
		} else {
			now[name] = now[name].withDigest(path)
		}
		state[short(name)] = now[name].digest
	}
	p.seen = now
	return state
}

// Written blanks, in the state from before a run, the files that were written during it. They are its outputs.
func (p *Program) Written(state model.ProgramState) {
	for name, path := range p.files() {
		if before, known := p.seen[name]; !known || !before.same(stampOf(path)) {
			state[short(name)] = ""
		}
	}
}

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return stamp{size: -1}
	}
	return stamp{size: info.Size(), changed: info.ModTime()}
}

func (s stamp) same(other stamp) bool { return s.size == other.size && s.changed.Equal(other.changed) }

// withDigest goes by size and time for a file so large that reading it would delay the run, such as a model's weights.
func (s stamp) withDigest(path string) stamp {
	const largest = 64 << 20
	s.digest = short(fmt.Sprint(s.size, s.changed.UnixNano()))
	if s.size >= 0 && s.size <= largest {
		if content, err := os.ReadFile(path); err == nil {
			s.digest = short(string(content))
		}
	}
	return s
}

func short(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:6])
}
