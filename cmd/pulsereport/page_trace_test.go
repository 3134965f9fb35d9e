package main

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

func TestSearchFindsSourceLinesAndTheEventsOfTheTimeline(t *testing.T) {
	b := openReport(t, mustBuild(t, "-format", "html", "-in", fixture("training/stacks/base.json.gz")))
	wantText(t, b.search("train.py:84"), "function train.py(84): load_batch")
	wantText(t, b.search("no such call"), "Nothing matches")
	wantText(t, b.search("Memcpy HtoD"), "timeline Events in time")
	b.click("#matches button")
	wantText(t, b.shown("#trace-timeline"), "4 events")
}

func TestANarrowLogarithmicAxisKeepsToItsValues(t *testing.T) {
	log := execution("graph", 5_000_000, []kernel{{"short", 2_000}, {"long", 2_000_000}})
	b := openReport(t, mustBuild(t, "-format", "html", "-in",
		writeText(t, t.TempDir(), "profile.json", strings.Repeat(log, 3))))
	b.run(chromedp.EmulateViewport(390, 900))
	b.settle()
	if shown := b.text("distributions"); !strings.Contains(shown, " 1 µs") || strings.Contains(shown, "10 s") {
		t.Errorf("launches of 2 µs to 2 ms are drawn as %s", shown)
	}
}
