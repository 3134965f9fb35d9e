package diagnosis_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pulsereport/pulsereport/cmd/pulsereport/apptest"
	"github.com/pulsereport/pulsereport/model/store/summaryjson"
	"github.com/pulsereport/pulsereport/parse/parsetest"
)

func TestPlantedFaultsAreDiagnosed(t *testing.T) {
	variants := map[string]summaryjson.Revision{}
	for _, name := range []string{"loader", "pageable", "tiny", "sync", "prefetch"} {
		variants[name] = apptest.Summarise(t, "-in", apptest.Training(t, "stacks/"+name+".json.gz")).Revisions[0]
	}
	for _, want := range []struct {
		variant, bound, kind, where, words string
		// The true gains are those of steps without a profiler.
		truth, within float64
	}{
		{"loader", "host", "host-work", "load › load_batch › augment", "sleep", 5.85e6, 0.1},
		{"pageable", "copies", "pageable-copy", "load › load_batch", "pin_memory", 7.93e6, 0.15},
		{"tiny", "launches", "launch-overhead", "forward", "CUDAGraph", 749e3, 0.7},
		{"sync", "kernels", "synchronisation", "forward › Block_0, Block_1", "aten::item", 230e3, 0.7},
	} {
		d := variants[want.variant].Diagnosis
		first := d.Causes[0]
		if want.variant == "sync" {
			// Compiling and overlapping the upload truly gain more.
			first = d.Causes[2]
		}
		if d.Bound != want.bound || first.Kind != want.kind || first.Where != want.where {
			t.Errorf("%s is bound by %s, and first has %+v", want.variant, d.Bound, first)
		}
		apptest.WantText(t, first.Text, want.words)
		apptest.WantNear(t, want.variant+"'s gain", first.GainNS, want.truth, want.within)
	}
	apptest.WantText(t, variants["tiny"].Diagnosis.Causes[0].Text, "About 89% of that time is in this place")
	apptest.LacksText(t, variants["loader"].Diagnosis.Causes[0].Text, "This place holds")
	if prefetch := variants["prefetch"]; firstOutsideKernels(prefetch.Diagnosis).GainNS > 0.05*prefetch.PerStep["total_ns"] {
		t.Errorf("prefetch has %+v", prefetch.Diagnosis.Causes[0])
	}
}

func TestEveryOutputNamesTheCulpritAndTheFirstCause(t *testing.T) {
	base, upcast := parsetest.Fixture("training/stacks/base.json.gz"), parsetest.Fixture("training/stacks/upcast.json.gz")
	o := apptest.MustBuild(t, "-in", base, "-in", upcast)
	summary, book := o.Summary(), apptest.OpenWorkbook(t, o)
	c := summary.Comparisons[0]
	apptest.WantText(t, c.Culprit.Text, "in Block_1 › Feed_1. There, aten::copy_ is new", "runs in float32 instead of bfloat16")
	apptest.WantNear(t, "the culprit's change", c.Culprit.DeltaNS, 1.33e6, 0.05)
	feed := c.Scopes[slices.IndexFunc(c.Scopes, func(s summaryjson.ScopeChange) bool { return s.Name == "Feed_1" })]
	apptest.WantNear(t, "Feed_1's change", feed.DeltaNS, 1.33e6, 0.05)
	apptest.WantNear(t, "its parts", feed.ByLaunchesNS+feed.ByTimeNS, float64(feed.DeltaNS), 1e-9)
	for _, text := range []string{o.Stdout, o.File("summary.md"), o.File("report.html")} {
		apptest.WantText(t, text, "Block_1 › Feed_1", "limited by kernels", "Uploads in load › load_batch (train.py:84)",
			"torch.compile")
	}
	if regexp.MustCompile(`step\.\w`).MatchString(o.Stdout + o.File("summary.md")) {
		t.Errorf("a kernel is shown with its graph:\n%s", o.Stdout)
	}
	apptest.WantText(t, apptest.SheetText(t, book, "Causes"), "upcast|Uploads do not overlap with kernels|load › load_batch|train.py:84|")
	apptest.WantText(t, apptest.SheetText(t, book, "Scope changes"), "|module|Feed_1|")

	stored := apptest.MustBuild(t, "-in", base, "-format", "json")
	again := apptest.Summarise(t, "-in", stored.Path("summary.json"), "-in", upcast)
	if got, want := apptest.AsJSON(t, again.Revisions[0].Diagnosis), apptest.AsJSON(t, summary.Revisions[0].Diagnosis); got != want {
		t.Errorf("the diagnosis reads back as\n%.1000s", got)
	}
	if got := again.Comparisons[0].Culprit; got == nil || *got != *c.Culprit {
		t.Errorf("against a stored summary, the culprit is %+v", got)
	}
}

func TestCulpritsWithoutStacks(t *testing.T) {
	summary := apptest.Summarise(t, "-in", apptest.Training(t, "base"), "-in", apptest.Training(t, "same"), "-in",
		apptest.Training(t, "upcast"))
	flagged := func(c summaryjson.Comparison) (names []string) {
		for _, s := range c.Scopes {
			if s.Verdict == "regression" || s.Verdict == "improvement" {
				names = append(names, s.Name)
			}
		}
		return names
	}
	if same := summary.Comparisons[0]; same.Culprit != nil || flagged(same) != nil {
		t.Errorf("the same code has the culprit %+v and the changes %v", same.Culprit, flagged(same))
	}
	upcast := summary.Comparisons[1]
	apptest.WantText(t, upcast.Culprit.Text, "in aten::copy_", "aten::gelu_backward")
	apptest.WantText(t, strings.Join(flagged(upcast), " "), "aten::copy_", "aten::gelu", "forward", "backward")
}

func TestOtherKernelsAreComparedByScope(t *testing.T) {
	for _, sides := range [][2]string{
		{"public/chrome-trace/bert-h100.json.gz", "public/chrome-trace/bert-mi300.json.gz"},
		{"recorded/training-h200/stacks/base.json.gz", "recorded/training-h200/stacks/compiled.json.gz"},
	} {
		c := apptest.Summarise(t, "-in", parsetest.Shared(t, sides[0]), "-in", parsetest.Shared(t, sides[1])).Comparisons[0]
		if !slices.ContainsFunc(c.Scopes, func(s summaryjson.ScopeChange) bool {
			return s.Name == "aten::addmm" && s.Status == "matched" && s.Ratio > 0
		}) {
			t.Errorf("%s: aten::addmm is not compared", sides[1])
		}
		if c.Regroupings[0].Kind != "replacement" || c.Culprit != nil && strings.Contains(c.Culprit.Where, "Block") {
			t.Errorf("%s has a %s, and the culprit %+v", sides[1], c.Regroupings[0].Kind, c.Culprit)
		}
	}
}

func TestAChangeIsSplitIntoLaunchesAndTheirTime(t *testing.T) {
	o := apptest.MustBuild(t, "-in", parsetest.Fixture("traces/attention-unfused.json.gz"), "-in",
		parsetest.Fixture("traces/attention-fused.json.gz"), "-format", "json")
	apptest.WantText(t, o.Stdout, "aten::mm · nvjet_sm90_hsh_128x128_64x6_2x1_v_bz_NNT", "4 × 13.8 µs → 1 × 13.8 µs")
	first := o.Summary().Comparisons[0].Tasks[0]
	apptest.WantNear(t, "the part of the launches", first.ByLaunchesNS, float64(first.DeltaNS), 0.01)
}

func TestTornadoVMHasOneFigureForItsUploads(t *testing.T) {
	o := apptest.MustBuild(t, "-in", parsetest.Fixture("bytecodes/fused"), "-in", parsetest.Fixture("bytecodes/unfused"),
		"-format", "json,md")
	summary := o.Summary()
	causes := summary.Revisions[1].Diagnosis.Causes
	uploads := causes[slices.IndexFunc(causes, func(c summaryjson.Cause) bool { return c.Kind == "repeated-upload" })]
	apptest.WantText(t, uploads.Text, "4.15 ms of copying", "of dispatch", "FIRST_EXECUTION")
	var told []string
	for _, f := range summary.Findings {
		if f.Revision == "unfused" && f.Cause == uploads.Kind {
			told = append(told, f.Kind)
			apptest.WantText(t, f.Text, "4.15 ms", fmt.Sprintf("which takes %.2f ms", uploads.GainNS/1e6))
		}
	}
	if count := strings.Count(o.File("summary.md"), "FIRST_EXECUTION"); len(told) != 1 || count != 1 {
		t.Errorf("the findings %v tell of the uploads, and the summary does so %d times", told, count)
	}
	apptest.WantText(t, o.Stdout, "qkv_proj → q_proj k_proj v_proj", "slows down host work and launches")
}

func TestAFusionSaysWhichTasksBecameWhich(t *testing.T) {
	o := apptest.MustBuild(t, "-in", parsetest.Fixture("unfused"), "-in", parsetest.Fixture("fused"), "-format", "json")
	apptest.WantText(t, o.Stdout, "q_proj k_proj v_proj → qkv_proj", "ffn_gate ffn_up silu → ffn_gate_up_silu")
	if d := o.Summary().Revisions[0].Diagnosis; d.Bound != "copies" || d.Causes[0].Kind != "repeated-upload" {
		t.Errorf("unfused is bound by %s, and first has %+v", d.Bound, d.Causes[0])
	}
}

func TestAStoredDiagnosisDoesNotExplainOtherRuns(t *testing.T) {
	summaryOf := func(total, runs int) string {
		dir := apptest.RunsOf(t, "x", runs, func(run int) string {
			return strings.Repeat(apptest.Execution("g", total+run, []apptest.Kernel{{Name: "t", Ns: 1e5}}), 20)
		})
		return "x=" + apptest.MustBuild(t, "-format", "json", "-in", dir).Path("summary.json")
	}
	revision := apptest.Summarise(t, "-in", summaryOf(1e6, 5), "-in", summaryOf(9e6, 1)).Revisions[0]
	gain := 0.0
	for _, c := range revision.Diagnosis.Causes {
		gain += float64(c.GainNS)
	}
	if gain < 0.5e6 || gain > 0.91e6 {
		t.Errorf("a step of 1 ms with 0.1 ms of kernels is to gain %.0f ns", gain)
	}
}

func TestSummariesOfUnlikeTracesKeepTheLatestCauses(t *testing.T) {
	var args []string
	for _, name := range []string{"base", "loader"} {
		trace := parsetest.Fixture("training/stacks/" + name + ".json.gz")
		args = append(args, "-in", "x="+apptest.MustBuild(t, "-format", "json", "-in", trace).Path("summary.json"))
	}
	o := apptest.MustBuild(t, append(args, "-format", "json,md")...)
	apptest.WantText(t, o.File("summary.md"), "augment", "summaries of this revision disagree")
}

func TestSlowStepsHaveOneCount(t *testing.T) {
	var log strings.Builder
	for step := range 101 {
		total := 1_000_000 + step%7*1000 + map[int]int{5: 300_000, 15: 3_000_000}[step%20]
		log.WriteString(apptest.Execution("g", total, nil))
	}
	summary := apptest.Summarise(t, "-in", parsetest.Write(t, "", "profile.json", log.String()))
	at := slices.IndexFunc(summary.Findings, func(f summaryjson.Finding) bool { return f.Kind == "outlier-steps" })
	apptest.WantText(t, summary.Findings[at].Text, "10 of 100 steady steps")
}

func TestACauseNamesTheGraphsThatHoldItsGain(t *testing.T) {
	for want, idle := range map[string][]int{
		"alpha":                               {98_000, 2000},
		"alpha, beta":                         {80_000, 20_000},
		"alpha, beta, gamma and other graphs": {40_000, 30_000, 20_000, 10_000},
	} {
		step := ""
		for i, ns := range idle {
			step += apptest.Execution([]string{"alpha", "beta", "gamma", "delta"}[i], ns+1000, []apptest.Kernel{{"k", 1000}})
		}
		c := apptest.Summarise(t, "-in", parsetest.Write(t, "", "a.json", strings.Repeat(step, 4))).Revisions[0].Diagnosis.Causes[0]
		shared := strings.Contains(c.Text, fmt.Sprintf("Of that time, %d%% is in alpha, %d%% in beta", idle[0]/1000, idle[1]/1000))
		if c.Where != want || c.GainNS != 100_000 || shared != (want != "alpha") {
			t.Errorf("want a cause in %s, got %+v", want, c)
		}
	}
}

func TestAColdStepIsBoundByItsCompilation(t *testing.T) {
	log := apptest.Execution("g", 100_000, []apptest.Kernel{{"k", 1000}}, "TOTAL_GRAAL_COMPILE_TIME", 83_000)
	d := apptest.Summarise(t, "-in", parsetest.Write(t, "", "a.json", log)).Revisions[0].Diagnosis
	apptest.WantText(t, d.Text, "limited by compilation, which takes 83% of it")
	if c := d.Causes[0]; d.Bound != "host" || c.Kind != "compilation" || c.Where != "g" || c.GainNS != 83_000 {
		t.Errorf("bound by %s, and first has %+v", d.Bound, c)
	}
}

func firstOutsideKernels(d *summaryjson.Diagnosis) summaryjson.Cause {
	return d.Causes[slices.IndexFunc(d.Causes, func(c summaryjson.Cause) bool { return c.Kind != "fusion" })]
}
