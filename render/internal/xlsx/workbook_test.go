package xlsx_test

import (
	"archive/zip"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pulsereport/pulsereport/cmd/pulsereport/apptest"
	"github.com/pulsereport/pulsereport/parse/parsetest"
)

func TestWorkbookStructure(t *testing.T) {
	o := apptest.MustBuild(t, "-format", "xlsx", "-sheet-rows", "600", "-in", parsetest.Fixture("unfused"), "-in",
		parsetest.Fixture("fused"))
	book := apptest.OpenWorkbook(t, o)
	for _, name := range strings.Split("Summary,Comparison,Largest tasks,Graphs,Tasks,Steps,Compilation,Executions,Inputs", ",") {
		if panes, err := book.GetPanes(name); err != nil || !panes.Freeze {
			t.Errorf("sheet %s has no frozen header: %v", name, err)
		}
	}
	formula, _ := book.GetCellFormula("Summary", "C3")
	cached, _ := book.GetCellValue("Summary", "C3")
	if formula != "B3/$B$2-1" || cached != "-50.6%" {
		t.Errorf("the change is %q, cached as %q", formula, cached)
	}
	if scales, _ := book.GetConditionalFormats("Comparison"); len(scales) == 0 {
		t.Error("the comparison has no colours")
	}
	apptest.WantText(t, apptest.SheetText(t, book, "Executions"), "900 of 1,500 rows are left out here; metrics.csv",
		"Wall time (µs)", "\nfused|")
	archive, err := zip.OpenReader(o.Path("report.xlsx"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = archive.Close() }()
	if !slices.ContainsFunc(archive.File, func(f *zip.File) bool { return f.Name == "xl/charts/chart3.xml" }) {
		t.Error("the workbook has fewer than three charts")
	}
}

func TestWorkbookOpensInLibreOffice(t *testing.T) {
	office := apptest.Program(t, "soffice", "libreoffice")
	o := apptest.HostileBuild(t)
	// The filter's options ask for every sheet, in UTF-8, with values as shown.
	convert := exec.CommandContext(
		t.Context(),
		office,
		"-env:UserInstallation=file://"+t.TempDir(),
		"--headless",
		"--convert-to",
		"csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,true,false,false,-1",
		"--outdir",
		o.Dir,
		o.Path("report.xlsx"),
	)
	if output, err := convert.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	apptest.WantText(t, o.File("report-Tasks.csv"), apptest.HostileNames...)
	apptest.WantText(t, o.File("report-Summary.csv"), "Step time (ms)", "\n=1+1,0.072,0.0%,")
	sheets, _ := filepath.Glob(o.Path("report-*.csv"))
	for _, sheet := range sheets {
		if text := apptest.ReadText(t, sheet); strings.Contains(text, "#DIV") || strings.Contains(text, "#REF") ||
			strings.Contains(text, "Err:") {
			t.Errorf("%s has a formula error:\n%s", sheet, text)
		}
	}
}

func TestWorkbookOpensOnTheAnswer(t *testing.T) {
	o := apptest.TryBuild(t, "-format", "xlsx", "-budget", "kernel_ns=1s", "-budget", "total_ns=+10%", "-in",
		parsetest.Fixture("fused"), "-in", parsetest.Fixture("unfused"))
	book := apptest.OpenWorkbook(t, o.WantStatus(1))
	first := book.GetSheetName(book.GetActiveSheetIndex())
	text := apptest.SheetText(t, book, first)
	rest := text
	for _, part := range []string{
		"unfused takes 2.02× as long as fused", "\nRegression", "1 of 2 gates failed", "\nfailed|total_ns=+10%", "over by",
		"\npassed|kernel_ns=1s",
		"+4.30 ms, worse|Uploads", "Other things to fix",
		"Commit|Date|Device|Runs", "\nBase|fused|", "\nNew|unfused|", "NVIDIA H200 (OPENCL)|10|19.4 ms",
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing or out of order in:\n%s", part, text)
		}
	}
	if layout, err := book.GetPageLayout(first); err != nil || *layout.FitToHeight != 1 || *layout.FitToWidth != 1 {
		t.Errorf("the first sheet is not one page: %v", err)
	}
	colours, _ := book.GetConditionalFormats("Comparison")
	for area, rules := range colours {
		for _, rule := range rules {
			if rule.Type != "formula" || !strings.HasSuffix(rule.Criteria, `"`) {
				t.Errorf("%s is coloured by %s %s, and not by its verdict", area, rule.Type, rule.Criteria)
			}
		}
	}
}

func TestWorkbookKeepsNamesThatLookLikeEscapes(t *testing.T) {
	names := []string{"a_x000D_b", "_x005F_", "c_x000D_x000A_", "<&> é_x"}
	var kernels []apptest.Kernel
	for _, name := range names {
		kernels = append(kernels, apptest.Kernel{name, 100})
	}
	o := apptest.MustBuild(t, "-format", "xlsx", "-in", parsetest.Write(t, "", "a.json", apptest.Execution("g", 900, kernels)))
	tasks := apptest.SheetText(t, apptest.OpenWorkbook(t, o), "Tasks")
	for _, name := range names {
		apptest.WantText(t, tasks, "|g|"+name+"|")
	}
}

func TestWorkbookPrintsTheStartOfALongSheetAndSaysSo(t *testing.T) {
	book := apptest.OpenWorkbook(t, apptest.MustBuild(t, "-format", "xlsx", "-in", parsetest.Fixture("fused")))
	defined := map[string]string{}
	for _, name := range book.GetDefinedName() {
		defined[name.Scope+" "+name.Name] = name.RefersTo
	}
	if area := defined["Executions _xlnm.Print_Area"]; !strings.HasSuffix(area, "$31") {
		t.Errorf("the executions print %q", area)
	}
	if defined["Tasks _xlnm.Print_Area"] != "" || defined["Tasks _xlnm.Print_Titles"] != "'Tasks'!$1:$1" {
		t.Errorf("the tasks do not print whole, under their header: %v", defined)
	}
	texts, err := book.GetHeaderFooter("Executions")
	if err != nil {
		t.Fatal(err)
	}
	apptest.WantText(t, texts.OddHeader, "the first 30 of 750 rows")
	if rows := strings.Count(apptest.SheetText(t, book, "Executions"), "\nfused|"); rows != 750 {
		t.Errorf("the sheet has %d executions", rows)
	}
}

func TestALongSheetKeepsItsCellsInTheirColumns(t *testing.T) {
	rowsOf := func(executions int) []string {
		// Each second execution leaves a cell empty, so that the next needs its name.
		pair := apptest.Execution("g", 900, []apptest.Kernel{{Name: "t", Ns: 500}}, "COPY_IN_TIME", 7, "ALLOCATION_BYTES", 64) +
			apptest.Execution("g", 800, []apptest.Kernel{{Name: "t", Ns: 400}}, "ALLOCATION_BYTES", 64)
		log := parsetest.Write(t, t.TempDir(), "a.json", strings.Repeat(pair, executions/2))
		book := apptest.OpenWorkbook(t, apptest.MustBuild(t, "-format", "xlsx", "-in", log))
		return strings.Split(apptest.SheetText(t, book, "Executions"), "\n")
	}
	if short, long := rowsOf(100), rowsOf(10_002); len(long) < 10_002 || !slices.Equal(short[:50], long[:50]) {
		t.Errorf("%d rows start with\n%q, want\n%q", len(long), long[:50], short[:50])
	}
}

func TestTheOverviewHasWhatStandsBesideTheHeadline(t *testing.T) {
	o := apptest.MustBuild(t, "-format", "xlsx", "-in", parsetest.Fixture("training/stacks/base.json.gz"),
		"-in", parsetest.Fixture("training/stacks/upcast.json.gz"))
	apptest.WantText(t, apptest.SheetText(t, apptest.OpenWorkbook(t, o), "Overview"), "GPU memory: The peak rose from 2.82 GB")
}
