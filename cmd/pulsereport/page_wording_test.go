package main

import (
	"strings"
	"testing"
)

// explained compares two logs of one graph, and gives the explanation and the culprit's own text.
func explained(t *testing.T, base, changed []kernel) (explanation, culprit string) {
	t.Helper()
	log := func(name string, kernels []kernel) string {
		total := 1000
		for _, k := range kernels {
			total += k.ns
		}
		return writeText(t, "", name, strings.Repeat(execution("g", total, kernels), 4))
	}
	c := summarise(t, "-in", log("a.json", base), "-in", log("b.json", changed)).Comparisons[0]
	if c.Culprit == nil {
		t.Fatalf("no culprit: %s", c.Text)
	}
	return c.Text, c.Culprit.Text
}

func TestAnExplanationNamesATaskOnce(t *testing.T) {
	base := []kernel{{"alpha", 100_000}, {"beta", 100_000}}
	for name, changed := range map[string][]kernel{
		"one task":  {{"alpha", 300_000}, {"beta", 100_000}},
		"two tasks": {{"alpha", 210_000}, {"beta", 190_000}},
	} {
		explanation, culprit := explained(t, base, changed)
		wantText(t, explanation, "g.alpha +", "1 × 100 µs → 1 × ")
		for _, text := range []string{explanation, culprit} {
			if strings.Count(text, "alpha") != 1 || strings.Count(text, "beta") > 1 {
				t.Errorf("%s: %s", name, text)
			}
		}
	}
}

func TestAReplacedKernelIsNoCulpritByItself(t *testing.T) {
	_, culprit := explained(t, []kernel{{"naive", 500_000}}, []kernel{{"tiled", 100_000}})
	wantText(t, culprit, "−400 µs in g: no more naive (−500 µs", "new tiled (+100 µs")
}

func TestATraceWithoutSignalsHasNoChapterOnTheMachine(t *testing.T) {
	page := reportOf(mustBuild(t, "-format", "html", "-in", fixture("training/stacks/base.json.gz")))
	wantText(t, page, `id="trace-timeline"`, "no signals of the machine")
	lacksText(t, page, `id="chapter-machine"`)
}

func TestTasksOfTheSetUpAreNotAmongTheLargestChanges(t *testing.T) {
	log := func(name string, ns int) string {
		return writeText(t, "", name, execution("init", 9000, []kernel{{"fill", 5000}})+
			strings.Repeat(execution("g", ns+1000, []kernel{{"alpha", ns}}), 6))
	}
	text := mustBuild(t, "-format", "md", "-in", log("a.json", 100_000), "-in", log("b.json", 200_000)).file("summary.md")
	_, table, _ := strings.Cut(text, "Largest changes in kernel time")
	wantText(t, table, "g.alpha")
	lacksText(t, table, "init.fill")
}

func TestOneLaunchIsNotToldToBecomeFewer(t *testing.T) {
	log := strings.Repeat(execution("g", 100_000, []kernel{{"alpha", 50_000}}, "TOTAL_DISPATCH_KERNEL_TIME", 49_000), 6)
	text := mustBuild(t, "-format", "md", "-in", writeText(t, "", "a.json", log)).file("summary.md")
	wantText(t, text, "The one launch of a step takes", "Give the launch more work.")
}
