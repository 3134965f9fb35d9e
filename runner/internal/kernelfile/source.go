package kernelfile

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

var (
	include     = regexp.MustCompile(`^\s*#\s*include\s*"([^"]+)"`)
	conditional = regexp.MustCompile(`^\s*#\s*(else|endif)\b`)
	pragmaOnce  = regexp.MustCompile(`^\s*#\s*pragma\s+once\b`)
)

// source gives a file's text with its headers in place, marked so that the compiler names the user's files and lines.
// Drivers could find the headers too, but then their caches would miss a change in one.
func (t table) source(path string) string {
	if _, read := t.sources[path]; !read && t.err == nil {
		j := joiner{closed: map[string]bool{}}
		if err := j.add(path); err != nil {
			t.fail("source", "source: %w", err)
		}
		t.sources[path] = j.text.String()
	}
	return t.sources[path]
}

type joiner struct {
	text strings.Builder
	// closed are the files that are being added, and those that ask to be added once.
	closed map[string]bool
}

func (j *joiner) add(path string) error {
	const mostBytes = 64 << 20
	if j.closed[path] {
		return nil
	}
	text, err := readText(path)
	if err != nil {
		return err
	}
	if j.text.Len() > mostBytes {
		return fmt.Errorf("%s: the source and its headers exceed %d MiB", path, mostBytes>>20)
	}
	mark := func(line int) { fmt.Fprintf(&j.text, "#line %d %q\n", line, filepath.ToSlash(path)) }
	mark(1)
	j.closed[path] = true
	number, once, included := 0, false, false
	for line := range strings.Lines(text) {
		number++
		header := ""
		if found := include.FindStringSubmatch(line); found != nil {
			header = filepath.Join(filepath.Dir(path), filepath.FromSlash(found[1]))
		}
		switch {
		case header != "" && exists(header):
			if err := j.add(header); err != nil {
				return err
			}
			included = true
			mark(number + 1)
		case pragmaOnce.MatchString(line):
			once = true
			j.text.WriteString("\n")
		default:
			j.text.WriteString(strings.TrimRight(line, "\r\n") + "\n")
			// The mark after a header does not count where a condition leaves it out.
			if included && conditional.MatchString(line) {
				mark(number + 1)
			}
		}
	}
	j.closed[path] = once
	return nil
}

var (
	lineMark = regexp.MustCompile(`^#line (\d+) (".*")\s*$`)
	// driverPlace is what drivers that ignore the marks call a line of the joined text.
	driverPlace = regexp.MustCompile(`(<kernel>|<program source>|program_source|<source>):(\d+)`)
)

// inUsersFiles gives a compiler's log with the files and lines that the marks in the source name.
func inUsersFiles(log, source string) string {
	places, file, number := []string{""}, "defines", 1
	for line := range strings.Lines(source) {
		places, number = append(places, fmt.Sprint(file, ":", number)), number+1
		if mark := lineMark.FindStringSubmatch(line); mark != nil {
			number, _ = strconv.Atoi(mark[1])
			file, _ = strconv.Unquote(mark[2])
		}
	}
	return driverPlace.ReplaceAllStringFunc(log, func(place string) string {
		if line, _ := strconv.Atoi(driverPlace.FindStringSubmatch(place)[2]); line > 0 && line < len(places) {
			return places[line]
		}
		return place
	})
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
