package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// clickLabel clicks the first label of a card's chart that has the text, and waits for what that draws.
func (b *tab) clickLabel(id, text string) {
	b.t.Helper()
	const centre = `((r) => [r.x + r.width / 2, r.y + r.height / 2].join(' '))(
		[...document.querySelectorAll('#%s svg text')].find((l) => l.textContent === %q).getBoundingClientRect())`
	var x, y float64
	if _, err := fmt.Sscan(b.eval(centre, id, text), &x, &y); err != nil {
		b.t.Fatal(err)
	}
	b.run(chromedp.MouseClickXY(x, y))
	b.settle()
	b.settle()
}

func TestSunburstKeepsItsZoomInTheAddress(t *testing.T) {
	b := openReport(t, mustBuild(t, "-format", "html", "-in", fixture("unfused")))
	wantText(t, b.text("sunburst"), "logits")
	b.clickLabel("sunburst", "Kernels")
	const faded = `echarts.getInstanceByDom(document.querySelector('#sunburst .chart')).getZr().storage
		.getDisplayList(true).some((mark) => mark.currentStates.includes('blur'))`
	b.clickLabel("sunburst", "ffn_down")
	if wantText(t, b.shown("#panel"), "layer_*.ffn_down"); b.eval(faded) != "false" {
		t.Error("segments fade under the pointer")
	}
	b.run(chromedp.KeyEvent("\x1b"))
	b.reload()
	zoomed := b.text("sunburst")
	wantText(t, zoomed, "Zoomed to layer_* → Kernels.", "ffn_down")
	lacksText(t, zoomed, "logits")
	b.clickLabel("sunburst", "Kernels")
	wantText(t, b.shown("#sunburst"), "Zoomed to layer_*.")
	b.clickLabel("sunburst", "layer_*")
	wantText(t, b.text("sunburst"), "logits")
	b.visit("sunburst?sunburst.zoom=7")
	wantText(t, b.text("sunburst"), "logits")
}

func TestTracesAreToldApartOnScreenAndPaper(t *testing.T) {
	b := openReport(t, mustBuild(t, "-format", "html",
		"-in", fixture("training/stacks/base.json.gz"), "-in", fixture("training/stacks/upcast.json.gz")))
	const cutAtTheEnd = `[...document.querySelectorAll('#largest td:first-child')]
		.some((cell) => cell.scrollWidth > cell.clientWidth)`
	if wantText(t, b.shown("#largest"), "aten::gelu_backward"); b.eval(cutAtTheEnd) != "false" {
		t.Error("a name has lost the end that tells it from the others")
	}
	b.visit(`trace-timeline?trace-timeline.below="base"`)
	b.eval("dispatchEvent(new Event('beforeprint'))")
	wantText(t, b.shown("#trace-timeline"), "Show: upcast · above: base")
}

func TestCaptionsClaimNoSteadyStepThatIsMissing(t *testing.T) {
	o := mustBuild(t, "-in", writeText(t, "", "kernels.csv", "Time (%),Total Time (ns),Instances,Avg (ns),Med (ns),"+
		"Min (ns),Max (ns),StdDev (ns),Name\n100.0,900,3,300.0,250.0,200,450,10.0,scale\n"))
	book := openWorkbook(t, o)
	for _, text := range []string{reportOf(o), o.file("summary.md"), sheetText(t, book, "Families")} {
		wantText(t, text, "the whole run")
		lacksText(t, text, "steady step")
	}

	const log = "bc:  LAUNCH  task g.t - run on  PTX -- G7, size=0, batchSize=0 [event list=0]\nbc:  END\n"
	page := reportOf(mustBuild(t, "-format", "html", "-in", writeText(t, "", "once.log", log)))
	wantText(t, page, "the log has no steady step")
	lacksText(t, page, "One steady step", "Kernel times come from")
}

func TestViewsOfStepsAccountForColdOnes(t *testing.T) {
	b := openReport(t, mustBuild(t, "-format", "html", "-warmup", "3", "-in", fixture("unfused")))
	wantText(t, b.text("steps"), "Diamonds")
	b.choose("#steps [data-control=step-range]", "steady")
	lacksText(t, b.text("steps"), "Diamonds")
	wantText(t, b.text("coverage"), "-warmup dropped them")
	lacksText(t, b.text("coverage"), "Cold steps")
	wantText(t, b.text("step-table"), "Copies Dispatch Compilation Host and other")
	wantText(t, b.text("facts"), "753 ms")
	wantText(t, b.text("cold-start"), "753 ms", "Rest of compilation")
}

func TestAFindingAboutStepsSinglesOutItsRevision(t *testing.T) {
	log := func(name string, spike int) string {
		var log strings.Builder
		for step := range 40 {
			log.WriteString(execution("g", 100_000+step%7*100+step%20/19*spike, nil))
		}
		return writeText(t, "", name, log.String())
	}
	b := openReport(t, mustBuild(t, "-format", "html", "-in", log("spiky.json", 900_000), "-in", log("calm.json", 0)))
	b.click("#first-findings a[href^='#steps']")
	const drawn = `[...new Set(echarts.getInstanceByDom(document.querySelector('#steps .chart')).getOption().series
		.map((line) => line.name))]`
	if names := b.eval(drawn); names != "spiky" {
		t.Errorf("the finding leads to the steps of %s", names)
	}
}

func TestRoundingClaimsNeitherAllNorASignForNothing(t *testing.T) {
	const first, second = "0123456789abcdef0123456789abcdef01234567", "fedcba9876543210fedcba9876543210fedcba98"
	log := func(large, steady int) string {
		step := execution("g", 20_000_000, []kernel{{"large", large}, {"steady", steady}})
		return writeText(t, "", "a.json", strings.Repeat(step, 4))
	}
	o := mustBuild(t, "-in", first+"="+log(10_000_000, 500_000), "-in", second+"="+log(2000, 499_990))
	wantText(t, o.stdout, "−99.98%")
	wantText(t, openReport(t, o).text("task-changes"), "−99.98%")
	book := openWorkbook(t, o)
	wantText(t, sheetText(t, book, "Overview"), "fedcba98: ", "against 01234567\n")
	lacksText(t, sheetText(t, book, "Overview"), first, second)
	changes := sheetText(t, book, "Comparison")
	wantText(t, changes, first, "-99.980%", "|500.0|500.0|0.0|0.0%|")
}
