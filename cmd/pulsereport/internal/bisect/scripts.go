package bisect

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/runner/git"
)

var commentLine = regexp.MustCompile(`(?m)^\s*#(?:[^!].*)?$`)

// CheckScripts fails if the commit's side would reach the user's changes by an absolute path, in the build's script
// or in a file that it or the command names. Such paths cannot be redirected like those of the command: nothing
// tells code from data or from a build's output. Paths of what has not changed, such as data, are fine.
func (r Redirection) CheckScripts(ctx context.Context, commit, build string, command []string) error {
	// A list of data may name many more files.
	const mostFiles = 100
	listing, err := git.Run(ctx, r.Root, "diff", "-z", "--name-only", "--no-renames", "--diff-filter=a", commit, "--")
	if err != nil {
		return err
	}
	changed := git.Names(listing)
	type script struct{ name, text string }
	scripts := []script{{"-build", build}, {"the command", strings.Join(r.Command(command), " ")}}
	words, seen := r.wordsOfScript(), map[string]bool{}
	for i := 0; i < len(scripts); i++ {
		for _, word := range words.FindAllString(commentLine.ReplaceAllString(scripts[i].text, ""), -1) {
			if word == "make" {
				word = "Makefile"
			}
			path := word
			if !filepath.IsAbs(word) {
				path = filepath.Join(r.Checkout, r.Subdirectory, word)
			}
			if seen[path] {
				continue
			}
			seen[path] = true
			if edit := r.changeAt(path, changed); edit != "" {
				return fmt.Errorf("%s names %s, which leads into the working tree, so the commit would also run with "+
					"your changes to %s; make that path relative, or name only the directory of the data",
					scripts[i].name, word, edit)
			}
			if text := textOfScript(path); text != "" && len(scripts) < mostFiles {
				scripts = append(scripts, script{word, text})
			}
		}
	}
	return nil
}

// changeAt gives a changed file or submodule that a path is, holds, or lies in.
func (w WorkingTree) changeAt(path string, changed []string) string {
	inner, inside := w.within(path)
	if !inside {
		return ""
	}
	inner = filepath.ToSlash(inner)
	return model.First(changed, func(name string) bool {
		return inner == "." || strings.HasPrefix(name+"/", inner+"/") || strings.HasPrefix(inner, name+"/")
	})
}

// textOfScript is empty for anything but a small text file.
func textOfScript(path string) string {
	const largest = 256 << 10
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 || info.Size() > largest {
		return ""
	}
	text, _ := os.ReadFile(path) // the program will say what it cannot read
	if bytes.IndexByte(text, 0) >= 0 {
		return ""
	}
	return string(text)
}
