// Package hyperfine reads the JSON of hyperfine. Each timing is a process, and so a run.
package hyperfine

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/parse/internal/bench"
	"github.com/pulsereport/pulsereport/parse/internal/text"
)

var recordStart = regexp.MustCompile(`\{\s*"command"`)

// Matches reports whether the source is the result of --export-json.
func Matches(source *text.Source) bool { return bench.HasKeys(source, "results", "command", "mean") }

// Read gives a benchmark for each command. A timing that ended with another status than 0 is a failure.
func Read(source *text.Source) (*model.Run, error) {
	file := bench.New(source, "hyperfine")
	return file.ReadJSON("hyperfine JSON",
		bench.Document{List: "results", Start: recordStart, Record: func(result bench.Node, line int) error {
			return add(file, result, line)
		}})
}

func add(file *bench.File, result bench.Node, line int) error {
	id, times := identify(result), result.Get("times").Numbers()
	if len(times) == 0 {
		times = []float64{result.Get("mean").Number()}
	}
	statuses, memory := result.Get("exit_codes").Children, result.Get("memory_usage_byte").Numbers()
	for i, time := range times {
		if file.NextProcess(); id.Name != "" && i < len(statuses) && statuses[i].Number() != 0 {
			file.Fail(line, id, "exit status "+cmp.Or(statuses[i].Text, "unknown, as after a signal"))
			continue
		}
		if err := file.Add(line, id, bench.Single("time", bench.Seconds(), time)); err != nil && len(times) == 1 {
			return err
		} else if err != nil {
			file.Run.Warn(model.DamagedRecord, line, "%v; timing %d is left out", err, i+1)
		} else if i < len(memory) {
			file.Amend(line, id, bench.Single("memory", bench.UnitOf("B"), memory[i]))
		}
	}
	if file.Has(id) {
		// These are means over all timings, and so one reading.
		file.Amend(line, id,
			bench.Single("user", bench.Seconds(), result.Get("user").Number()),
			bench.Single("system", bench.Seconds(), result.Get("system").Number()))
	}
	return nil
}

// identify puts the names of the parameters back into the command, so that a scan is one family.
func identify(result bench.Node) model.BenchmarkID {
	command := result.Get("command").Text
	id := model.BenchmarkID{Name: command, Family: command}
	parameters := slices.Clone(result.Get("parameters").Children)
	for _, parameter := range parameters {
		id.Parameters = append(id.Parameters, bench.Argument(parameter.Key, parameter.Text))
		if command != "" && parameter.Text != "" && lastWord(command, parameter.Text) < 0 {
			id.Name += fmt.Sprintf(" %s=%s", parameter.Key, parameter.Text)
		}
	}
	slices.SortStableFunc(parameters, func(a, b bench.Node) int { return len(b.Text) - len(a.Text) })
	for _, parameter := range parameters {
		if at := lastWord(id.Family, parameter.Text); at >= 0 {
			id.Family = id.Family[:at] + "{" + parameter.Key + "}" + id.Family[at+len(parameter.Text):]
		}
	}
	return id
}

// lastWord finds the last place where a value stands that is no part of a longer number, or gives -1.
func lastWord(command, value string) int {
	isDigit := func(at int) bool { return at >= 0 && at < len(command) && '0' <= command[at] && command[at] <= '9' }
	for end := len(command); value != ""; {
		at := strings.LastIndex(command[:end], value)
		if at < 0 || !isDigit(at-1) && !isDigit(at+len(value)) {
			return at
		}
		end = at
	}
	return -1
}
