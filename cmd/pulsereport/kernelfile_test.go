package main

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/pulsereport/pulsereport/model/store"
)

// One kernel serves every case, since each build takes the driver a while.
const scaleSource = `__kernel void scale(__global const float *x, __global float *y, float factor, int mode) {
    size_t i = get_global_id(0);
    y[i] = mode == 1 && i == 70 ? -1 : factor * x[i];
    while (mode == 2) ((volatile __global float *)y)[i] = 1;
}
`

func kernelFile(t *testing.T, source, rest string) string {
	t.Helper()
	openCLDevices(t)
	dir := t.TempDir()
	writeText(t, dir, "scale.cl", source)
	return writeText(t, dir, "my scale.toml", `source = "scale.cl"
steps = 4
`+rest+`
[buffers]
x = { type = "float", count = 65536, fill = 3 }
y = { type = "float", count = 65536, output = true }
[[variant]]
name = "first"
launches = [{ kernel = "scale", args = ["x", "y", 2, 0], global = [65536], local = [64] }]
`)
}

func withVariant(t *testing.T, path, args, local string) []string {
	t.Helper()
	variant := "[[variant]]\nname = \"second\"\nlaunches = [{ kernel = \"scale\", args = [" + args +
		"], global = [65536], local = " + local + " }]\n"
	if err := appendTo(path, variant); err != nil {
		t.Fatal(err)
	}
	return []string{"-workload", path}
}

func TestKernelFileIsRankedPastARefusedShape(t *testing.T) {
	flags := withVariant(t, kernelFile(t, scaleSource, `bytes = "8 * 65536"`), `"x", "y", 2.0, 0`, "[[65536], [64]]")
	o := recordInto(t, "", append(flags, "-report")).wantStatus(statusOK, "Skipped second-65536", "CL_INVALID_WORK")
	wantText(t, o.stdout, "the outputs agree with variant first", "Variants, the fastest first (measured peaks: ",
		"Of its peak", "step 4")
	book := openWorkbook(t, mustBuild(t, "-format", "xlsx", "-in", o.path("first"), "-in", o.path("second-64")))
	wantText(t, sheetText(t, book, "Overview"), "Variants, the fastest first", "|first|||baseline", "|second-64|")
	summary := summarise(t, "-in", o.path("first"), "-in", o.path("second-64"))
	perStep := asJSON(t, summary.Revisions[1].PerStep)
	kernel, rate := numberIn(t, perStep, "kernel_ns"), numberIn(t, asJSON(t, summary.Revisions[1]), "memory_bytes_per_s")
	if bytes := rate * kernel / 1e9; bytes < 8*65536*0.999 || bytes > 8*65536*1.001 {
		t.Errorf("rate × kernel time is %v bytes", bytes)
	}
}

// numberIn gives the number of a key's first mention after "per_step", or in the whole text.
func numberIn(t *testing.T, text, key string) (number float64) {
	t.Helper()
	text = text[max(0, strings.Index(text, `"per_step"`)):]
	_, rest, _ := strings.Cut(text, `"`+key+`":`)
	if err := json.NewDecoder(strings.NewReader(rest)).Decode(&number); err != nil {
		t.Fatalf("%s in %s: %v", key, text, err)
	}
	return number
}

func TestKernelFileFaults(t *testing.T) {
	for _, c := range []struct {
		args   string
		status int
		want   string
	}{
		{`"x", "y", 2, 1`, 1, "buffer y has -1 at index 70, but variant first has 6; 1 of 65536"},
		{`"x", "y", 2, 0.5`, 2, "scale.toml:12: variant second, launch 1: argument 4 of scale (int mode): 0.5 is no int"},
		{`"x", "y", 2`, 2, "takes 4 arguments, but args has 3"},
	} {
		o := recordInto(t, "", withVariant(t, kernelFile(t, scaleSource, ""), c.args, "[64]")).wantStatus(c.status, c.want)
		if manifestOf(t, o.path("first/run-001")).Incomplete {
			t.Errorf("%s: the earlier run is spoilt", c.args)
		}
	}
	broken := recordInto(t, "", []string{
		"-workload", kernelFile(t, strings.Replace(scaleSource, "factor *", "fctor *", 1), ""),
	})
	if _, err := os.Stat(broken.wantStatus(2, "scale.cl:3:", "fctor").dir); err == nil {
		t.Error("a source that does not compile left a run")
	}
}

func TestAHangingKernelIsEnded(t *testing.T) {
	if strings.Contains(openCLDevices(t), "gpu") {
		t.Skip("skipped: an endless kernel would hold up a GPU")
	}
	flags := withVariant(t, kernelFile(t, scaleSource, "timeout = 0.5"), `"x", "y", 2, 2`, "[64]")
	recordInto(t, "", append(flags, "-variant", "second")).wantStatus(1, "a step of second has not ended after 500ms")
}

func TestSparseStepsGiveWhatEachKindMeasures(t *testing.T) {
	untimed := "{\n    \"g\": {\n        \"TOTAL_TASK_GRAPH_TIME\": \"1000\"\n    }\n}\n\n"
	timed := func(total, ns int) string { return execution("g", total, []kernel{{"k", ns}}, "SPARSE_PROFILING", 1) }
	path := writeText(t, t.TempDir(), "sparse.json",
		timed(9000, 900)+untimed+timed(3000, 600)+timed(3000, 600)+untimed+timed(3000, 600))
	o := mustBuild(t, "-in", path)
	wantText(t, o.stdout, "2 steps without events", "steps 3, 4 and 6")
	for _, summary := range []store.Summary{
		o.summary(), summarise(t, "-in", o.path("metrics.csv")), summarise(t, "-in", o.path("summary.json")),
	} {
		r := asJSON(t, summary.Revisions[0])
		if total, ns := numberIn(t, r, "total_ns"), numberIn(t, r, "kernel_ns"); total != 1000 || ns != 600 ||
			len(summary.Warnings) > 0 {
			t.Errorf("a step takes %v with %v of kernels; warnings: %v", total, ns, warningKinds(summary))
		}
	}
}

func TestProfilesOfAppleSiliconAreWarnedOf(t *testing.T) {
	for device, want := range map[string]bool{"Apple M3 Max": true, "Acme G7": false} {
		log := strings.ReplaceAll(strings.Repeat(execution("g", 5000, []kernel{{"k", 100}}), 3), "Acme G7", device)
		if kinds := warningKinds(summarise(t, "-in", writeText(t, t.TempDir(), "p.json", log))); slices.Contains(kinds,
			"event-ticks") != want {
			t.Errorf("%s: the warnings are %v", device, kinds)
		}
	}
}
