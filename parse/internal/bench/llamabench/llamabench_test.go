package llamabench

import (
	"regexp"
	"strings"
	"testing"

	"github.com/pulsereport/pulsereport/parse/internal/bench/benchtest"
)

var ofJSON, ofCSV = benchtest.Text(IsJSON, ReadJSON), benchtest.Table(FindCSV, ReadCSV)

func TestPrefillAndDecodeStayApart(t *testing.T) {
	const settings = " model=tiny.gguf device=Acme G7 flash_attn=1 n_threads=8 tensor_split=0 model_path=/models/tiny.gguf"
	const prefill, decode = `
		pp512 | pp | n_prompt=512 n_depth=0` + settings + `
		- avg_ts in "tokens/s", higher: 4096.25±12.5[4087.5 4105]
		- avg_ns in "ns", lower: 125000000`, `
		tg128 @ d256 | tg | n_gen=128 n_depth=256` + settings + `
		- avg_ts in "tokens/s", higher: 200.5[200.5]
		- avg_ns in "ns", lower: 640000000`
	lines := benchtest.Sample(t, "llama-bench.jsonl")
	ofJSON.Run(t, []benchtest.Case{
		{Name: "lines", Input: lines, Want: prefill + decode},
		{Name: "array", Input: "[\n" + strings.Replace(lines, "}\n", "},\n", 1) + "]\n", Want: prefill + decode},
		{Name: "with its log", Input: "init: found 1 device\n" + strings.Replace(lines, "}\n", "}\nloading\n", 1),
			Want: prefill + decode},
		{Name: "a no-break space", Input: strings.Replace(lines, "Acme G7", "Acme\u00a0G7 ", 1), Want: prefill + decode},
		{Name: "start lost", Input: lines[30:], Want: decode + "\ndamaged-record at 1"},
		{Name: "end lost, then a log", Input: strings.Replace(lines, "4105]}", "41", 1) + "done\n",
			Want: decode + "\ndamaged-record at 1"},
	})
	withoutRepeats := regexp.MustCompile(`\[.*\]`).ReplaceAllString(prefill+decode, "")
	ofCSV.Run(t, []benchtest.Case{{Name: "CSV", Input: benchtest.Sample(t, "llama-bench.csv"), Want: withoutRepeats}})
}

func FuzzJSON(f *testing.F) { ofJSON.Fuzz(f, benchtest.Sample(f, "llama-bench.jsonl")) }

func FuzzCSV(f *testing.F) { ofCSV.Fuzz(f, benchtest.Sample(f, "llama-bench.csv")) }
