package jfr

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/pulsereport/pulsereport/model"
)

// printed writes an event that starts some seconds into a minute.
func printed(kind string, second int, values string) string {
	return fmt.Sprintf(`{"type": "jdk.%s", "values": {"startTime": "2026-03-14T10:00:%02dZ", %s}}`, kind, second, values)
}

func read(t *testing.T, events ...string) *model.Run {
	t.Helper()
	run, err := readJSON("a.json", strings.NewReader(`{"recording":{"events":[`+strings.Join(events, ",\n")+"]}}"), true)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func folded(trees []model.CallTree) map[string]int {
	stacks := map[string]int{}
	for _, tree := range trees {
		for _, call := range tree {
			path := call.Name
			for at := call.Parent; at != model.None; at = tree[at].Parent {
				path = tree[at].Name + ";" + path
			}
			if call.Samples > 0 {
				stacks[path] = call.Samples
			}
		}
	}
	return stacks
}

const printedStacks = `Picked up JAVA_TOOL_OPTIONS: -Xmx1g
jdk.ExecutionSample {
  sampledThread = "a "b"" (javaThreadId = 1)
  stackTrace = [
    acme.Blur.rows(int[], String) line: 5
    acme.Main.main(String[]) line: 9
  ]
}

jdk.ExecutionSample {
  sampledThread = N/A
  stackTrace = null
}

jdk.NativeMethodSample {
  sampledThread = "io" (osThreadId = 7)
  stackTrace = [
    acme.Queue.finish(long)
    ...
  ]
}
`

func TestBothPrintedFormsGiveWholeStacks(t *testing.T) {
	frame := func(class, method string, hidden bool) string {
		return fmt.Sprintf(`{"method": {"type": {"name": "acme\/%s"}, "name": %q, "hidden": %t}}`, class, method, hidden)
	}
	run := read(t,
		printed("ExecutionSample", 1, `"sampledThread": {"javaName": "a \"b\""}, "stackTrace": {"frames": [`+
			frame("Blur", "rows", false)+","+frame("Main$$Lambda", "run", true)+","+frame("Main", "main", false)+"]}"),
		printed("ExecutionSample", 2, `"sampledThread": null, "stackTrace": null`),
		printed("NativeMethodSample", 3, `"sampledThread": {"osName": "io"}, "stackTrace": {"truncated": true, `+
			`"frames": [`+frame("Queue", "finish", false)+"]}"))
	fromText, err := readPrintedStacks(strings.NewReader(printedStacks))
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]int{
		`a "b";acme.Main.main;acme.Blur.rows`:                            1,
		"io;(outer frames not recorded);acme.Queue.finish;(native code)": 1,
	}
	for form, trees := range map[string][]model.CallTree{"JSON": run.CallTrees, "text": fromText} {
		if got := folded(trees); !maps.Equal(got, want) {
			t.Errorf("%s gives %v, want %v", form, got, want)
		}
	}
}

func TestDoubtfulEventsAreWarnedOf(t *testing.T) {
	timed := func(kind, idField string) func(int, int, string) string {
		return func(second, id int, duration string) string {
			return printed(kind, second, fmt.Sprintf(`%q: %d, "duration": %q`, idField, id, duration))
		}
	}
	safepoint, compiled := timed("SafepointBegin", "safepointId"), timed("Compilation", "compileId")
	pause := timed("GCPhasePause", "gcId")
	const short = "PT0.0002S"
	pauses := []string{pause(2, 2, short), pause(3, 3, short), pause(4, 4, short)}
	for name, c := range map[string]struct {
		events []string
		want   string
		pauses int
	}{
		"all safepoints":       {[]string{safepoint(1, 1, short), safepoint(2, 2, "PT0.5S")}, "", 0},
		"counted in twos":      {[]string{safepoint(1, 2, short), safepoint(2, 4, short), safepoint(3, 6, short)}, "", 0},
		"only long safepoints": {[]string{safepoint(1, 9, "PT0.012S")}, "safepoint are partial", 0},
		"numbers are missing":  {[]string{safepoint(1, 1, short), safepoint(2, 40, short)}, "safepoint are partial", 0},
		"fewer than pauses":    {append([]string{safepoint(1, 1, short)}, pauses...), "safepoint are partial", 3},
		"all compilations":     {[]string{compiled(1, 1, short), compiled(2, 2, "PT2S")}, "", 0},
		"long compilations":    {[]string{compiled(1, 900, "PT1.2S")}, "jit.compilation are partial", 0},
		"a long last pause":    {append([]string{pause(5, 5, "PT2M")}, pauses...), "", 4},
		"a pause of days":      {append([]string{pause(5, 5, "PT100H")}, pauses...), "hours after", 3},
		"pauses in a pause":    {append([]string{pause(1, 1, "PT30S")}, pauses...), "start inside it", 3},
		"a negative pause":     {append([]string{pause(1, 1, "PT-0.1S")}, pauses...), "negative", 3},
		"an unreadable pause":  {append([]string{pause(1, 1, "Forever")}, pauses...), "no readable duration", 3},
	} {
		run, kept := read(t, c.events...), 0
		for _, signal := range run.Signals {
			if signal.Name == "gc.pause" {
				kept = len(signal.Values)
			}
		}
		warned := fmt.Sprint(run.Warnings)
		if len(run.Warnings) != min(len(c.want), 1) || !strings.Contains(warned, c.want) || kept != c.pauses {
			t.Errorf("%s: %d pauses and the warnings %s, want %d and %q", name, kept, warned, c.pauses, c.want)
		}
	}
}

func FuzzPrintedStacks(f *testing.F) {
	f.Add(printedStacks)
	f.Fuzz(func(t *testing.T, input string) {
		trees, _ := readPrintedStacks(strings.NewReader(input))
		for _, tree := range trees {
			for i, call := range tree {
				if int(call.Parent) >= i {
					t.Fatalf("call %d comes before its parent %d", i, call.Parent)
				}
			}
		}
	})
}
